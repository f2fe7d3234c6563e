package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"streamcode/evaluate"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/train"
	"streamcode/train/folder"
)

type trainFlags struct {
	extractorFlags
	recipe                   recipeFlags
	reading                  media.Options
	out, preset, description string
	credits                  []string
}

func (a *app) trainCommand() *cobra.Command {
	var f trainFlags
	cmd := &cobra.Command{
		Use:   "train FOLDER --out FILE",
		Short: "Teach a model your own surfaces",
		Long: `Train teaches a model from FOLDER, which has a folder of pictures or short videos
for each class. One picture a class is enough, and one class makes a defect
detector. FOLDER may also hold train/ and val/, or images/, masks/ and classes.txt.`,
		Example: `  streamcode train surfaces/ --out surfaces.model
  streamcode train surfaces/ --out surfaces.model --preset fast --augment`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.train(cmd.Context(), args[0], &f) },
	}
	f.register(cmd)
	f.recipe.register(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&f.out, "out", "o", "", "the model `FILE` to write")
	flags.StringVar(&f.preset, "preset", train.Presets[0].Name, "accurate, fast or paper")
	flags.StringVar(&f.recipe.coder, "coder", "", "code patches, or the points of --extractor, by kmeans, kmeans-triangle or lasso")
	flags.IntVar(&f.reading.MaxSide, "max-side", 0, "reduce pictures to this many `PIXELS` a side, now and whenever the model is used")
	flags.StringVar(&f.description, "description", "", "`TEXT` for the model's card")
	flags.StringArrayVar(&f.credits, "credit", nil, "a source of the pictures, for the model's card; may be repeated")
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
	if f.reading.MaxSide < 0 {
		return usagef("--max-side cannot be negative")
	}
	options, err := f.recipe.options(preset)
	if err != nil {
		return err
	}
	find, release, err := f.finder(ctx, a)
	if err != nil {
		return err
	}
	defer release()
	options.Find, options.Skipped, options.Progress = find, a.failItem, a.stages()

	training, validation := folder.Parts(root)
	data, err := folder.Read(training, f.reading, a.fail)
	if err != nil {
		return err
	}
	m, err := train.Train(ctx, data, options)
	if err != nil {
		return err
	}
	m.MaxSide, m.Card.Description, m.Card.Credits = f.reading.MaxSide, f.description, f.credits
	if validation != "" {
		if err := a.validate(ctx, m, validation, f.reading, pipeline.Options{Threshold: pipeline.NoUnknown, Find: find}); err != nil {
			a.fail(validation, err)
		}
	}
	if err := m.Save(f.out); err != nil {
		return err
	}
	a.log.Info().Msgf("wrote %s in %.1f s: %d classes, %d atoms", f.out, time.Since(start).Seconds(), len(m.Classes), m.Dictionary().Len())
	_, err = fmt.Fprintf(a.stdout, "Held-out score: %s\n", strings.Join(m.Card.HeldOut.Lines(), "\n  "))
	return err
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
func (a *app) validate(ctx context.Context, m *models.Model, root string, reading media.Options, o pipeline.Options) error {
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
	data, err := folder.Read(root, reading, a.fail)
	if err != nil {
		return nil, err
	}
	return evaluate.Measure(ctx, l, l.Model().Classes, data, a.failItem)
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
