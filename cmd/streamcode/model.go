package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"strings"

	"github.com/spf13/cobra"

	"streamcode/cmd/streamcode/internal/gallery"
	"streamcode/internal/output"
	"streamcode/models"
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
			m, err := loadModel(optional(args))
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
	f := modelFlags{threshold: 1, maxSide: -1} // it has no flags for these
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
			f.path = optional(args)
			guard := a.guard(f.path, data)
			if err := checkOutput(guard, output.Atoms, out); err != nil {
				return err
			}
			img, err := a.drawAtoms(&f, data)
			if err != nil {
				return err
			}
			if err := writePNG(guard, output.Atoms, out, img); err != nil {
				return err
			}
			a.log.Info().Msgf("wrote %s", out)
			return nil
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

func (a *app) modelSetCommand() *cobra.Command {
	var f toleranceFlags
	var out string
	cmd := &cobra.Command{
		Use:     "set FILE",
		Short:   "Change what a detector rejects, without training it again",
		Example: "  streamcode model set belt.model --false-rejects 0.005 --pixel-size 0.2 --min-area 1.5",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			m, err := models.Load(args[0])
			if err != nil {
				return err
			}
			if m, err = f.adjust(m); err != nil {
				return err
			}
			if err := saveModel(a.guard(), m, cmp.Or(out, args[0])); err != nil {
				return err
			}
			return a.printDetector(m)
		},
	}
	f.register(cmd)
	cmd.Flags().StringVarP(&out, "out", "o", "", "write the model to this `FILE` (default: in place)")
	cmd.MarkFlagsOneRequired("false-rejects", "pixel-size", "min-area")
	return cmd
}

// printDetector tells what a detector is set to, and whether its data support that.
func (a *app) printDetector(m *models.Model) error {
	if caveat := m.Caveat(); caveat != "" {
		a.log.Warn().Msg(caveat)
	}
	_, err := fmt.Fprintf(a.stdout, "Detector: %s\n", strings.Join(m.DetectorLines(), "\n  "))
	return err
}

// optional returns a command's only argument, or "" if it has none.
func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}
