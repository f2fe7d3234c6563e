package main

import (
	"bytes"
	"cmp"
	"context"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"streamcode/evaluate"
	"streamcode/internal/plot"
	"streamcode/models"
	"streamcode/pipeline/media"
	"streamcode/plugins"
	"streamcode/points"
	"streamcode/riemann"
	"streamcode/train"
	"streamcode/train/folder"
)

type evalFlags struct {
	modelFlags
	recipe                           recipeFlags
	split, method, format, confusion string
	points                           pointFlags
	repeats, folds                   int
}

func (a *app) evalCommand() *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:   "eval FOLDER|ARRAY.npy",
		Short: "Score a model on a test folder, or a method over repeated splits",
		Long: `Eval scores a model on FOLDER, which is laid out as for train. For a class that
the model was not taught, the right answer is unknown.

With --split, it trains on a part of FOLDER and scores on the rest, forcing the best class.
A .npy array of matrices, histograms, vectors or fields takes --labels, and is split unless
there is a --model.`,
		Example: `  streamcode eval test/ --model surfaces.model --confusion confusion.png
  streamcode eval surfaces/ --split pictures --folds 5
  streamcode eval surfaces/ --split blocks --repeats 10 --method all
  streamcode eval covariances.npy --labels y.npy --folds 5 --method all`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, name := range []string{"method", "repeats", "folds", "extractor", "augment", "whiten", "atoms", "kind"} {
				switch changed := cmd.Flags().Changed(name); {
				case changed && f.path != "":
					return usagef("--%s needs --split, or an array, and no --model", name)
				case changed && f.split == "" && !points.IsArray(args[0]):
					return usagef("--%s needs --split", name)
				}
			}
			if err := f.points.check(cmd, args[0]); err != nil {
				return err
			}
			return a.eval(cmd.Context(), args[0], &f)
		},
	}
	f.register(cmd)
	f.recipe.register(cmd)
	f.points.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.split, "split", "", "split FOLDER by blocks or pictures")
	flags.StringVar(&f.method, "method", train.Presets[0].Name,
		"what to train: accurate, fast, paper, svm, ksvd-svm, gknn, kmeans, kmeans-triangle, lasso; several with commas; or all")
	flags.IntVar(&f.repeats, "repeats", 1, "how many times to split at random")
	flags.IntVar(&f.folds, "folds", 1, "above 1, cross-validate; otherwise half trains and half tests")
	flags.StringVarP(&f.format, "format", "f", "table", "table, jsonl or csv")
	flags.StringVar(&f.confusion, "confusion", "", "draw the (first method's) confusion matrix to a PNG `FILE`")
	cmd.MarkFlagsMutuallyExclusive("model", "split")
	cmd.MarkFlagsMutuallyExclusive("threshold", "split")
	return cmd
}

func (a *app) eval(ctx context.Context, root string, f *evalFlags) error {
	write := evaluate.Writers[f.format]
	switch {
	case write == nil:
		return usagef("--format is table, jsonl or csv, not %q", f.format)
	case f.split != "" && f.split != "blocks" && f.split != "pictures":
		return usagef("--split is blocks or pictures, not %q", f.split)
	case f.repeats < 1 || f.folds < 1:
		return usagef("--repeats and --folds are at least 1")
	case f.confusion != "" && !isPNG(f.confusion):
		return usagef("--confusion names a PNG file")
	}
	if _, err := os.Stat(filepath.Dir(f.confusion)); err != nil {
		return usagef("--confusion: %w", err)
	}
	report := a.evalModel
	switch {
	case points.IsArray(root) && f.path != "":
		report = a.evalPointModel
	case points.IsArray(root):
		report = a.evalPointMethods
	case f.split != "":
		report = a.evalMethods
	}
	reports, err := report(ctx, root, f)
	if err != nil {
		return err
	}
	if err := write(a.stdout, reports); err != nil || f.confusion == "" {
		return err
	}
	return saveConfusion(f.confusion, reports[0])
}

func (a *app) evalModel(ctx context.Context, root string, f *evalFlags) ([]*evaluate.Report, error) {
	labeller, release, err := f.labeller(ctx, a)
	if err != nil {
		return nil, err
	}
	defer release()
	if training, _ := folder.Parts(root); training != root {
		return nil, usagef("%s is split into parts: name the one to score", root)
	}
	m := labeller.Model()
	return timedReport(m, func() (*evaluate.Score, error) { return a.measure(ctx, labeller, root, f.reading(m)) })
}

func timedReport(m *models.Model, measure func() (*evaluate.Score, error)) ([]*evaluate.Report, error) {
	start := time.Now()
	score, err := measure()
	if err != nil {
		return nil, err
	}
	report := evaluate.NewReport(cmp.Or(m.Preset, "model"), score)
	report.TestSeconds = time.Since(start).Round(10 * time.Millisecond).Seconds()
	return []*evaluate.Report{report}, nil
}

func (a *app) evalMethods(ctx context.Context, root string, f *evalFlags) ([]*evaluate.Report, error) {
	find, release, err := f.finder(ctx, a)
	if err != nil {
		return nil, err
	}
	defer release()
	if len(f.recipe.extractors) == 0 {
		f.recipe.extractors = f.novel
	}
	methods, err := f.methods(find)
	if err = cmp.Or(err, checkBits(f.bits)); err != nil {
		return nil, err
	}
	training, _ := folder.Parts(root)
	data, err := a.readFolder(ctx, training, media.Options{Bits: f.bits, MaxSide: max(f.maxSide, 0)})
	if err == nil && f.split == "blocks" {
		data, err = evaluate.Tiles(data, a.failItem)
	}
	if err != nil {
		return nil, err
	}
	splits, err := evaluate.Splits(data, f.repeats, f.folds, f.recipe.seed)
	if err != nil {
		return nil, err
	}
	bar := a.progress("evaluating", len(methods)*len(splits))
	reports := make([]*evaluate.Report, len(methods))
	for i, method := range methods {
		if reports[i], err = method.Run(ctx, splits, f.recipe.seed, a.failItem, func() { _ = bar.Add(1) }); err != nil {
			return nil, err
		}
	}
	return reports, nil
}

// methods returns those that --method names. The baselines take the paper's descriptor.
func (f *evalFlags) methods(find plugins.Finder) ([]evaluate.Method, error) {
	presets := []train.Preset{train.Paper}
	for _, rule := range riemann.FlatRules {
		presets = append(presets, train.Flat(rule))
	}
	var all []evaluate.Method
	for _, preset := range append(presets, train.Fast, train.Accurate) {
		options, err := f.recipe.options(preset)
		if err != nil {
			return nil, err
		}
		options.Find = find
		if preset.Name == train.Paper.Name {
			all = evaluate.BaselineMethods(options)
		}
		all = append(all, evaluate.PresetMethod(options))
	}
	return chooseMethods(f.method, all, func(m evaluate.Method) string { return m.Name })
}

// chooseMethods returns the methods in a list with commas.
func chooseMethods[M any](list string, all []M, nameOf func(M) string) ([]M, error) {
	if list == "all" {
		return all, nil
	}
	var names []string
	for _, m := range all {
		names = append(names, nameOf(m))
	}
	var chosen []M
	for name := range strings.SplitSeq(list, ",") {
		i := slices.Index(names, name)
		if i < 0 {
			return nil, usagef("there is no method %q; choose from %s, or all", name, strings.Join(names, ", "))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

func saveConfusion(path string, r *evaluate.Report) error {
	var classes []string
	for _, c := range r.Classes {
		classes = append(classes, c.Class)
	}
	return savePNG(path, plot.Confusion(classes, r.Confusion.Trimmed()))
}

func isPNG(path string) bool { return strings.EqualFold(filepath.Ext(path), ".png") }

func savePNG(path string, img image.Image) error {
	var file bytes.Buffer
	if err := png.Encode(&file, img); err != nil {
		return err
	}
	return renameio.WriteFile(path, file.Bytes(), 0o666)
}
