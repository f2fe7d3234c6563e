package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"streamcode/cmd/streamcode/internal/address"
	"streamcode/cmd/streamcode/internal/similar"
	"streamcode/internal/output"
	"streamcode/internal/quote"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/points"
)

type similarFlags struct {
	extractorFlags
	model, format, report string
	top, bits             int
	framing               framingFlags // of the query
}

func (a *app) similarCommand() *cobra.Command {
	var f similarFlags
	cmd := &cobra.Command{
		Use:   "similar PICTURE FOLDER",
		Short: "Find the pictures whose texture is most like that of a picture",
		Long: `Similar prints the pictures under FOLDER that are nearest in texture to PICTURE, best first.
It needs no training. It keeps an index in your cache folder, so that a later search reads
only the pictures that are new or changed.`,
		Example: `  streamcode similar swatch.jpg fabrics/ --top 20 --report matches.html
  streamcode similar room.jpg tiles/ --crop 800,1200,600,400 --format csv`,
		Args: cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error { return a.similar(args[0], args[1], &f) },
	}
	flags := cmd.Flags()
	flags.IntVar(&f.top, "top", 10, "print the best `N` pictures")
	flags.StringVarP(&f.format, "format", "f", "table", "table, jsonl or csv")
	flags.StringVar(&f.report, "report", "", "write a contact sheet to `FILE.html`")
	f.framing.register(cmd)
	flags.Lookup("crop").Usage = "search for the part `X,Y,WIDTH,HEIGHT` of PICTURE"
	flags.Lookup("scale").Usage = "resize PICTURE by this `FACTOR`, after any crop"
	flags.StringVarP(&f.model, "model", "m", "", "describe pictures as the model in `FILE` does (default: the embedded one)")
	registerBits(cmd, &f.bits)
	f.register(cmd)
	return cmd
}

func (f *similarFlags) check(guard *output.Guard) error {
	switch {
	case similar.Writers[f.format] == nil:
		return usagef("--format is table, jsonl or csv, not %q", f.format)
	case f.top < 1:
		return usagef("--top must be positive")
	}
	return cmp.Or(checkBits(f.bits), checkReportName(f.report), checkOutput(guard, output.Matches, f.report))
}

func (a *app) similar(picture, root string, f *similarFlags) error {
	if address.IsURL(picture) || address.IsURL(root) {
		return usagef("similar reads a picture file and a folder")
	}
	guard := a.guard(picture, root, f.model)
	if err := f.check(guard); err != nil {
		return err
	}
	m, err := loadModel(f.model)
	if err != nil {
		return err
	}
	framing, err := f.framing.apply(m.Preprocessing)
	if err != nil {
		return err
	}
	folder, err := f.folder(a, root, m)
	if err != nil {
		return err
	}

	var query pipeline.Frame
	var signature similar.Signature
	err = f.reader(m, framing)(picture, &query)
	if err == nil {
		signature, err = folder.Signer.Sign(&query)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", quote.Printable(picture), err)
	}
	pictures, err := folder.Pictures(a.ctx)
	if err != nil {
		return err
	}
	if err := folder.Index.Err(); err != nil {
		a.log.Warn().Msgf("the index was not saved, so the next search is no faster: %v", err)
	}
	matches := similar.Nearest(signature, pictures, f.top)
	a.console.Clear()
	if err := similar.Writers[f.format](a.stdout, matches); err != nil {
		return err
	}
	if f.report == "" {
		return nil
	}

	report := similar.Report{Query: picture, Matches: matches, Total: len(pictures)}
	if report.Thumbnail, err = thumbnail(picture, f.bits, framing.Crop); err != nil {
		return err
	}
	page, err := folder.Sheet(a.ctx, report, f.report, thumbnailer(f.bits))
	if err != nil {
		return err
	}
	return guard.WriteFile(output.Matches, f.report, page)
}

// folder prepares to search root, with the extractors of m.
func (f *similarFlags) folder(a *app, root string, m *models.Model) (*similar.Folder, error) {
	if points.IsModel(m) {
		return nil, errPointModel
	}
	find, _, err := f.finder(a)
	if err != nil {
		return nil, err
	}
	signer, errSigner := similar.NewSigner(m, find)
	fingerprint, errFingerprint := m.Fingerprint()
	if err := cmp.Or(errSigner, errFingerprint); err != nil {
		return nil, err
	}
	return &similar.Folder{
		Path: root, Index: similar.OpenIndex(root, fmt.Sprint(fingerprint, " --bits ", f.bits)), Signer: signer,
		Read: f.reader(m, m.Preprocessing), Progress: a.console.Start, Fail: a.fail,
	}, nil
}

// reader returns the function that decodes a picture for m, and preprocesses it as p says.
func (f *similarFlags) reader(m *models.Model, p models.Preprocessing) func(string, *pipeline.Frame) error {
	options := media.Options{Colour: m.Descriptor.Colour(), Bits: f.bits, Preprocessing: p}
	return func(path string, frame *pipeline.Frame) error {
		if err := media.ReadPicture(path, options, frame); err != nil {
			return err
		}
		return frame.Preprocess(p)
	}
}
