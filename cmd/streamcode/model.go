package main

import (
	"encoding/json"
	"fmt"
	"image"

	"github.com/spf13/cobra"

	"streamcode/cmd/streamcode/internal/gallery"
	"streamcode/internal/output"
	"streamcode/train/folder"
)

func (a *app) modelCommand() *cobra.Command {
	return group("model", "Look inside a model, or adjust a detector",
		a.modelShowCommand(),
		a.modelAtomsCommand(),
		a.modelSetCommand(),
	)
}

func (a *app) modelShowCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "show [FILE]",
		Short: "Print what a model knows, how it was trained and what it scores",
		Long:  "Show prints the card of the model in FILE, or of the embedded model.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			m, err := loadModel(append(args, "")[0])
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(a.stdout).Encode(m)
			}
			_, err = fmt.Fprint(a.stdout, m)
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the manifest as JSON")
	return cmd
}

func (a *app) modelAtomsCommand() *cobra.Command {
	var f modelFlags
	var data, out string
	cmd := &cobra.Command{
		Use:   "atoms [FILE]",
		Short: "Draw a model's atoms as a gallery",
		Long: `Atoms draws the dictionary of the model in FILE, or of the embedded model.
Patch atoms are drawn as filters. Any other atom is drawn as the four blocks
nearest to it among the pictures of --data, grouped by class.`,
		Example: "  streamcode model atoms surfaces.model --data surfaces/ --out atoms.png",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if extension(out) != ".png" {
				return usagef("--out names a PNG file")
			}
			f.path, f.threshold, f.maxSide = append(args, "")[0], 1, -1
			guard := a.guard(f.path, data)
			if err := checkOutput(guard, output.Atoms, out); err != nil {
				return err
			}
			img, err := a.drawAtoms(&f, data)
			if err == nil {
				err = writePNG(guard, output.Atoms, out, img)
			}
			if err == nil {
				a.log.Info().Msgf("wrote %s", out)
			}
			return err
		},
	}
	f.extractorFlags.register(cmd)
	registerBits(cmd, &f.bits)
	cmd.Flags().StringVar(&data, "data", "", "the training `FOLDER`, whose blocks stand for the atoms")
	cmd.Flags().StringVarP(&out, "out", "o", "atoms.png", "the `PNG` file to write")
	return cmd
}

func (a *app) drawAtoms(f *modelFlags, root string) (image.Image, error) {
	labeller, err := f.labeller(a, framingFlags{})
	if err != nil {
		return nil, err
	}
	m := labeller.Model()
	if gallery.OfPatches(m) {
		return gallery.Filters(m), nil
	}
	if root == "" {
		return nil, usagef("this model's atoms are not pictures: name a folder with --data, and its nearest blocks will stand for them")
	}
	training, _ := folder.Parts(root)
	reading := f.reading(labeller)
	reading.Colour = true // for the gallery, whatever the model sees
	data, err := a.readFolder(training, reading)
	if err != nil {
		return nil, err
	}
	data.Scenes = nil // the search goes by items
	data = a.counted("searching", data)
	return gallery.Blocks(a.ctx, labeller, data, a.failItem)
}
