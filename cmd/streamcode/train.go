package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"streamcode/evaluate"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/plugins"
	"streamcode/points"
	"streamcode/train"
	"streamcode/train/folder"
)

type trainFlags struct {
	extractorFlags
	recipe                   recipeFlags
	reading                  media.Options
	out, preset, description string
	points                   pointFlags
	from                     string
	forget                   bool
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
detector. FOLDER may also hold train/ and val/, or images/, masks/ and classes.txt.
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
			return a.train(cmd.Context(), args[0], &f)
		},
	}
	f.register(cmd)
	f.recipe.register(cmd)
	f.points.register(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&f.out, "out", "o", "", "the model `FILE` to write")
	flags.StringVar(&f.preset, "preset", train.Presets[0].Name, "accurate, fast or paper")
	flags.StringVar(&f.recipe.coder, "coder", "", "code patches, or the points of --extractor, by kmeans, kmeans-triangle or lasso")
	flags.IntVar(&f.reading.MaxSide, "max-side", 0, "reduce pictures to this many `PIXELS` a side, now and whenever the model is used")
	flags.Float64Var(&f.blockThreshold, "block-threshold", 1, "below 1, the model calls more blocks unknown, but hardly more frames")
	flags.StringVar(&f.description, "description", "", "`TEXT` for the model's card")
	flags.StringArrayVar(&f.credits, "credit", nil, "a source of the pictures, for the model's card; may be repeated")
	flags.StringVar(&f.from, "from", "", "continue from the model in `FILE`")
	flags.BoolVar(&f.forget, "forget", false, "with --from, drop the model's classes that have no examples")
	for _, name := range []string{"preset", "coder", "extractor", "whiten", "atoms", "max-side", "kind"} { // which the model has settled
		cmd.MarkFlagsMutuallyExclusive("from", name)
	}
	registerBits(cmd, &f.reading.Bits)
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}

func (a *app) train(ctx context.Context, root string, f *trainFlags) error {
	start := time.Now()
	preset, err := findPreset(f.preset)
	if err = errors.Join(err, checkBits(f.reading.Bits), checkModelOut(f.out)); err != nil {
		return err
	}
	if f.reading.MaxSide < 0 || !(f.blockThreshold >= 0.1 && f.blockThreshold <= 1) {
		return usagef("--max-side cannot be negative, and --block-threshold is 0.1 to 1")
	}
	options, err := f.options(preset)
	if err != nil {
		return err
	}
	options.Skipped, options.Progress = a.failItem, a.stages()
	teach := a.trainPictures
	if points.IsArray(root) {
		teach = a.trainPoints
	}
	m, err := teach(ctx, root, f, options)
	if errors.Is(err, train.ErrLostClass) {
		return fmt.Errorf("%w: add some, or pass --forget to drop them", err)
	} else if err != nil {
		return err
	}
	m = m.WithBlockThreshold(f.blockThreshold)
	m.Card.Description, m.Card.Credits = f.description, f.credits
	if options.From != nil {
		a.log.Info().Msgf("the held-out score flatters if %s was trained on some of the same data", f.from)
		if lost := options.Lost(m.Classes); len(lost) > 0 {
			a.log.Warn().Msgf("forgot the classes %q", lost)
		}
	}
	if err := m.Save(f.out); err != nil {
		return err
	}
	a.log.Info().Msgf("wrote %s in %.1f s: %d classes, %d atoms", f.out, time.Since(start).Seconds(), len(m.Classes), m.Dictionary().Len())
	_, err = fmt.Fprintf(a.stdout, "Held-out score: %s\n", strings.Join(m.Card.HeldOut.Lines(), "\n  "))
	return err
}

// options returns those of a preset or, with --from, of that model, whose card and size f then inherits.
func (f *trainFlags) options(preset train.Preset) (train.Options, error) {
	if f.from == "" {
		return f.recipe.options(preset)
	}
	from, err := models.Load(f.from)
	if err != nil {
		return train.Options{}, err
	}
	o := train.Resume(from)
	if o.Seed, o.Forget = f.recipe.seed, f.forget; f.recipe.augment {
		o.Augmentation = train.Full
	}
	f.reading.MaxSide, f.description = from.MaxSide, cmp.Or(f.description, from.Card.Description)
	f.credits = slices.Concat(from.Card.Credits, slices.DeleteFunc(f.credits, func(c string) bool { return slices.Contains(from.Card.Credits, c) }))
	return o, nil
}

func (a *app) trainPictures(ctx context.Context, root string, f *trainFlags, o train.Options) (*models.Model, error) {
	if o.From != nil && points.IsModel(o.From) {
		return nil, errPointModel
	}
	find, release, err := f.finder(ctx, a)
	if err != nil {
		return nil, err
	}
	defer release()
	o.Find = find
	if o.From == nil && len(f.recipe.extractors) == 0 {
		if o, err = withExtractors(o, f.novel); err != nil {
			return nil, err
		}
	}

	training, validation := folder.Parts(root)
	data, err := a.readFolder(ctx, training, f.reading)
	if err != nil {
		return nil, err
	}
	m, err := train.Train(ctx, data, o)
	if err != nil {
		return nil, err
	}
	m.MaxSide = f.reading.MaxSide
	if validation != "" {
		if err := a.validate(ctx, m, validation, f.reading, find); err != nil {
			a.fail(validation, err)
		}
	}
	return m, nil
}

// checkModelOut refuses, before any work is done, a path that cannot be written or holds something else.
func checkModelOut(path string) error {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return usagef("--out: %w", err)
	}
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		if _, err := models.Load(path); errors.Is(err, models.ErrForeign) {
			return usagef("--out: %s exists and is not a model, so it is left alone", path)
		}
	}
	return nil
}

// validate replaces m's held-out score by its score on a folder.
func (a *app) validate(ctx context.Context, m *models.Model, root string, reading media.Options, find plugins.Finder) error {
	o := pipeline.Options{Find: find}
	if len(m.Classes) > 1 { // a defect detector has only unknown to say
		o.Threshold = pipeline.NoUnknown
	}
	labeller, err := pipeline.NewLabeller(m, o)
	if err != nil {
		return err
	}
	score, err := a.measure(ctx, labeller, root, reading)
	if err == nil {
		m.Card.HeldOut = train.Summarise("validation pictures", score.Classes, score.Pictures, score.Blocks)
	}
	return err
}

func (a *app) measure(ctx context.Context, l *pipeline.Labeller, root string, reading media.Options) (*evaluate.Score, error) {
	data, err := a.readFolder(ctx, root, reading)
	if err != nil {
		return nil, err
	}
	return evaluate.Measure(ctx, l, l.Model().Classes, data, a.failItem)
}

// readFolder lists labelled data, and warns of classes that have none.
func (a *app) readFolder(ctx context.Context, root string, reading media.Options) (train.Dataset, error) {
	data, err := folder.Read(ctx, root, reading, a.fail)
	if len(data.Absent) > 0 {
		a.log.Warn().Msgf("left out the classes %q: %s has no picture of them, or no mask with their number", data.Absent, root)
	}
	return data, err
}

func (a *app) failItem(item train.Item, err error) { a.fail(item.Name, err) }

// stages shows a progress bar for each stage of training.
func (a *app) stages() func(stage string, done, total int) {
	var bar *progressbar.ProgressBar
	return func(stage string, done, total int) {
		if done == 0 {
			bar = a.progress(stage, total)
		}
		_ = bar.Set(done) // a broken standard error is no reason to stop
	}
}
