package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"streamcode/evaluate"
	"streamcode/internal/output"
	"streamcode/internal/quote"
	"streamcode/models"
	"streamcode/pipeline/media"
	"streamcode/points"
	"streamcode/train"
	"streamcode/train/folder"
)

type trainFlags struct {
	extractorFlags
	recipe                   recipeFlags
	bits, maxSide            int
	out, preset, description string
	points                   pointFlags
	framing                  framingFlags
	tolerance                toleranceFlags
	defects                  string
	coder, from              string
	forget, reduceVideo      bool
	blockThreshold           float64
	credits                  []string
}

func (a *app) trainCommand() *cobra.Command {
	var f trainFlags
	cmd := &cobra.Command{
		Use:   "train FOLDER|ARRAY.npy --out FILE",
		Short: "Teach a model your own surfaces",
		Long: `Train teaches a model from FOLDER, which has a folder of pictures or short videos
for each class. One picture a class is enough, and one class makes a defect
detector. FOLDER may also hold train/ and val/, or pictures that are marked pixel by
pixel: images/, masks/ and classes.txt, or an export of LabelMe, COCO, VOC or CVAT.
In its place, a .npy array of matrices, histograms, vectors or fields takes --labels.

--from continues from a model. It keeps the extractors, chart and atoms, moves the
atoms a little, and adds atoms for each new class. The classifier is taught anew, from
FOLDER and the old atoms. A model holds no pictures, so FOLDER needs some of every class
that it knows, best the old ones too; otherwise train refuses, unless you pass --forget.`,
		Example: `  streamcode train surfaces/ --out surfaces.model
  streamcode train surfaces/ --out surfaces.model --preset fast --augment
  streamcode train more-surfaces/ --from surfaces.model --out more.model
  streamcode train covariances.npy --labels y.npy --out eeg.model`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.forget && f.from == "" {
				return usagef("--forget needs --from")
			}
			if err := f.points.check(cmd, args[0]); err != nil {
				return err
			}
			return a.train(args[0], &f)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.out, "out", "o", "", "the model `FILE` to write")
	flags.StringVar(&f.preset, "preset", train.Presets[0].Name, "accurate, fast or paper")
	flags.StringVar(&f.coder, "coder", "", "code patches, or the points of --extractor, by kmeans, kmeans-triangle or lasso")
	flags.IntVar(&f.maxSide, "max-side", 0, "reduce pictures and video to this many `PIXELS` a side, now and whenever the model is used")
	flags.BoolVar(&f.reduceVideo, "reduce-video", true, "if false, --max-side leaves videos and cameras at their own size")
	flags.Float64Var(&f.blockThreshold, "block-threshold", 1, "below 1, the model calls more blocks unknown, but hardly more frames")
	flags.StringVar(&f.description, "description", "", "`TEXT` for the model's card")
	flags.StringArrayVar(&f.credits, "credit", nil, "a source of the pictures, for the model's card; may be repeated")
	flags.StringVar(&f.from, "from", "", "continue from the model in `FILE`")
	flags.BoolVar(&f.forget, "forget", false, "with --from, drop the model's classes that have no examples")
	flags.StringVar(&f.defects, "defects", "", "improve a detector from the marked defects in `FOLDER`, which has a folder for each kind")
	f.framing.register(cmd)
	f.tolerance.register(cmd)
	f.recipe.register(cmd)
	f.register(cmd)
	f.points.register(cmd)
	settledByModel := []string{"preset", "coder", "extractor", "network", "whiten", "atoms", "max-side", "reduce-video", "scale", "kind"}
	for _, name := range settledByModel {
		cmd.MarkFlagsMutuallyExclusive("from", name)
	}
	registerBits(cmd, &f.bits)
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}

func (a *app) train(root string, f *trainFlags) error {
	start := time.Now()
	// The model of --from is no input, so that its successor may replace it.
	guard := a.guard(root, f.points.labels, f.defects, f.recipe.networkPath())
	if err := cmp.Or(checkBits(f.bits), guard.Check(output.Model, f.out)); err != nil {
		return usageError{err}
	}
	if f.maxSide < 0 || !(f.blockThreshold >= 0.1 && f.blockThreshold <= 1) {
		return usagef("--max-side cannot be negative, and --block-threshold is 0.1 to 1")
	}
	options, err := f.options(a)
	if err != nil {
		return err
	}
	if options.Preprocessing, err = f.framing.apply(options.Preprocessing); err != nil {
		return err
	}
	if options.Tolerance, err = f.tolerance.apply(options.Tolerance); err != nil {
		return err
	}
	options.Progress = a.console.Progress
	options.SetAside = func(name, reason string) { a.log.Warn().Msgf("set aside %s: %s", quote.Printable(name), reason) }
	teach := a.trainPictures
	if points.IsArray(root) {
		teach = a.trainPoints
	}
	m, err := teach(root, f, options)
	switch {
	case errors.Is(err, train.ErrLostClass):
		return fmt.Errorf("%w: add some, or pass --forget to drop them", err)
	case errors.Is(err, models.ErrNoDetector):
		return usageError{err}
	case err != nil:
		return err
	}
	m = m.WithBlockThreshold(f.blockThreshold)
	f.describe(&m.Card)
	if options.From != nil {
		a.log.Info().Msgf("the held-out data are new to the classifier, but may have shaped the chart and atoms of %s", f.from)
		if lost := options.Lost(m.Classes); len(lost) > 0 {
			a.log.Warn().Msgf("forgot the classes %q", lost)
		}
	}
	if err := saveModel(guard, m, f.out); err != nil {
		return err
	}
	a.log.Info().Msgf("wrote %s in %.1f s: %d classes, %d atoms", f.out, time.Since(start).Seconds(), len(m.Classes), m.Dictionary().Len())
	return a.printScores(m)
}

// describe adds the flags' description and credits to a card.
func (f *trainFlags) describe(card *models.Card) {
	card.Description = cmp.Or(f.description, card.Description)
	for _, credit := range f.credits {
		if !slices.Contains(card.Credits, credit) {
			card.Credits = append(card.Credits, credit)
		}
	}
}

func (a *app) printScores(m *models.Model) error {
	if m.Detector != nil {
		if err := a.printDetector(m); err != nil {
			return err
		}
	}
	if m.Card.HeldOut == nil {
		return nil
	}
	_, err := fmt.Fprintf(a.stdout, "Held-out score: %s\n", strings.Join(m.Card.HeldOut.Lines(), "\n  "))
	return err
}

// options returns those of a preset or, with --from, of that model.
func (f *trainFlags) options(a *app) (train.Options, error) {
	preset, err := findPreset(f.preset, f.coder)
	if err != nil {
		return train.Options{}, err
	}
	recipe, err := f.recipe.recipe(a, &f.extractorFlags)
	if err != nil {
		return train.Options{}, err
	}
	if f.from == "" {
		o := recipe(preset)
		o.Preprocessing = sizeLimit(f.maxSide, f.reduceVideo)
		return o, nil
	}
	from, err := models.Load(f.from)
	if err != nil {
		return train.Options{}, err
	}
	o := recipe(train.Resume(from).Preset)
	o.From, o.Forget, o.Preprocessing = from, f.forget, from.Preprocessing
	return o, nil
}

func (a *app) trainPoints(path string, f *trainFlags, o train.Options) (*models.Model, error) {
	set, err := f.points.read(a, path, o.From)
	if err != nil {
		return nil, err
	}
	return train.Points(a.ctx, set, o)
}

func (a *app) trainPictures(root string, f *trainFlags, o train.Options) (*models.Model, error) {
	if o.From != nil && points.IsModel(o.From) {
		return nil, errPointModel
	}
	training, validation := folder.Parts(root)
	reading := media.Options{Colour: true, Bits: f.bits, Preprocessing: o.Preprocessing}
	data, err := a.readTraining(training, reading)
	if err != nil {
		return nil, err
	}
	if f.defects != "" {
		if o.Defects, err = a.readDefects(f.defects, reading); err != nil {
			return nil, err
		}
	}
	m, err := train.Train(a.ctx, data, o)
	if err != nil || validation == "" {
		return m, err
	}
	reading.Colour, reading.Preprocessing = m.Descriptor.Colour(), m.Preprocessing
	if data, err = a.readFolder(validation, reading); err == nil {
		err = evaluate.Validate(a.ctx, m, a.counted("validating", data), o)
	}
	if err != nil {
		a.fail(validation, err)
	}
	return m, nil
}
