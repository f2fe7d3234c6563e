package main

import (
	"bytes"
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"streamcode/evaluate"
	"streamcode/internal/output"
	"streamcode/pipeline/media"
	"streamcode/points"
	"streamcode/train"
	"streamcode/train/folder"
)

type evalFlags struct {
	modelFlags
	recipe                           recipeFlags
	split, method, format, confusion string
	report                           string
	points                           pointFlags
	repeats, folds                   int
}

func (a *app) evalCommand() *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:   "eval FOLDER|ARRAY.npy",
		Short: "Score a model on a test folder, or a method over repeated splits",
		Long: `Eval scores a model on FOLDER, which is laid out as for train. For a class that
the model was not taught, the right answer is unknown. Pictures that are marked
pixel by pixel are scored by each class's intersection over union (IoU), and its mean.

For a detector, FOLDER has a folder of good parts and one for each kind of defect, or is
laid out as MVTec's data sets are. It gets AUROC, PRO, the share caught and false rejects.

With --split, it trains on a part of FOLDER and scores on the rest, forcing the best class.
A .npy array of matrices, histograms, vectors or fields takes --labels, and is split unless
there is a --model.`,
		Example: `  streamcode eval test/ --model surfaces.model --confusion confusion.png
  streamcode eval marked/ --model terrain.model --report worst.html
  streamcode eval surfaces/ --split pictures --folds 5
  streamcode eval surfaces/ --split blocks --repeats 10 --method all
  streamcode eval covariances.npy --labels y.npy --folds 5 --method all`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd, args[0]); err != nil {
				return err
			}
			return a.eval(args[0], &f)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.split, "split", "", "split FOLDER by blocks or pictures")
	flags.StringVar(&f.method, "method", train.Presets[0].Name,
		"what to train: accurate, fast, paper, svm, ksvd-svm, gknn, kmeans, kmeans-triangle, lasso; several with commas; or all")
	flags.IntVar(&f.repeats, "repeats", 1, "how many times to split at random")
	flags.IntVar(&f.folds, "folds", 1, "above 1, cross-validate; otherwise half trains and half tests")
	flags.StringVarP(&f.format, "format", "f", "table", "table, jsonl or csv")
	flags.StringVar(&f.confusion, "confusion", "", "draw the (first method's) confusion matrix to a PNG `FILE`")
	flags.StringVar(&f.report, "report", "", "write a page with the worst marked pictures, or a detector's errors, to `FILE.html`")
	f.register(cmd)
	f.recipe.register(cmd)
	f.points.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("model", "split")
	cmd.MarkFlagsMutuallyExclusive("threshold", "split")
	cmd.MarkFlagsMutuallyExclusive("report", "split")
	cmd.MarkFlagsMutuallyExclusive("report", "labels")
	return cmd
}

func (f *evalFlags) check(cmd *cobra.Command, root string) error {
	for _, name := range []string{"method", "repeats", "folds", "extractor", "network", "augment", "whiten", "atoms", "kind"} {
		switch changed := cmd.Flags().Changed(name); {
		case changed && f.path != "":
			return usagef("--%s needs --split, or an array, and no --model", name)
		case changed && f.split == "" && !points.IsArray(root):
			return usagef("--%s needs --split", name)
		}
	}
	switch {
	case evaluate.Writers[f.format] == nil:
		return usagef("--format is table, jsonl or csv, not %q", f.format)
	case f.split != "" && f.split != "blocks" && f.split != "pictures":
		return usagef("--split is blocks or pictures, not %q", f.split)
	case f.repeats < 1 || f.folds < 1:
		return usagef("--repeats and --folds are at least 1")
	case f.confusion != "" && extension(f.confusion) != ".png":
		return usagef("--confusion names a PNG file")
	}
	return cmp.Or(checkReportName(f.report), f.points.check(cmd, root))
}

func (a *app) eval(root string, f *evalFlags) error {
	guard := a.guard(root, f.path, f.points.labels)
	if err := cmp.Or(checkOutput(guard, output.Confusion, f.confusion), checkOutput(guard, output.EvalReport, f.report)); err != nil {
		return err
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
	reports, err := report(root, f)
	if err != nil {
		return err
	}
	a.console.Clear()
	if err := evaluate.Writers[f.format](a.stdout, reports); err != nil {
		return err
	}
	if f.confusion == "" {
		return nil
	}
	return writePNG(guard, output.Confusion, f.confusion, reports[0].DrawConfusion())
}

func (a *app) evalModel(root string, f *evalFlags) ([]*evaluate.Report, error) {
	labeller, err := f.labeller(a, framingFlags{})
	if err != nil {
		return nil, err
	}
	if parts := a.partsToInspect(root, labeller, f); parts != nil {
		return a.evalDetector(root, labeller, parts, f)
	}
	if training, validation := folder.Parts(root); training != root {
		return nil, usagef("%s is split into parts: name the one to score, such as %s", root, cmp.Or(validation, training))
	}
	m, start := labeller.Model(), time.Now()
	data, err := a.readFolder(root, f.reading(labeller))
	if err != nil {
		return nil, err
	}
	if data.Scenes != nil {
		f.needsMasks = true
		if labeller, err = f.labeller(a, framingFlags{}); err != nil {
			return nil, err
		}
	} else if f.report != "" {
		return nil, usagef("--report needs pictures that are marked pixel by pixel, or a detector and pictures of parts")
	}
	score, err := evaluate.Measure(a.ctx, labeller, m.Classes, a.counted("scoring", data), a.failItem)
	if err != nil {
		return nil, err
	}
	reports := []*evaluate.Report{evaluate.NewReport(cmp.Or(m.Preset, "model"), score, time.Since(start))}
	if f.report == "" {
		return reports, nil
	}
	var page bytes.Buffer
	if err := evaluate.WriteScenesPage(a.ctx, &page, root, labeller, data, score); err != nil {
		return nil, err
	}
	return reports, a.guard(root, f.path).WriteFile(output.EvalReport, f.report, page.Bytes())
}

func (a *app) evalPointModel(path string, f *evalFlags) ([]*evaluate.Report, error) {
	m, threshold, err := f.load()
	if err != nil {
		return nil, err
	}
	set, err := f.points.read(a, path, m)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	score, err := evaluate.MeasurePoints(a.ctx, m, threshold, set)
	if err != nil {
		return nil, err
	}
	return []*evaluate.Report{evaluate.NewReport(cmp.Or(m.Preset, "model"), score, time.Since(start))}, nil
}

func (a *app) evalMethods(root string, f *evalFlags) ([]*evaluate.Report, error) {
	if err := checkBits(f.bits); err != nil {
		return nil, err
	}
	methods, err := chooseMethods(a, f, evaluate.PictureMethods)
	if err != nil {
		return nil, err
	}
	reading := media.Options{Colour: true, Bits: f.bits, Preprocessing: sizeLimit(max(f.maxSide, 0), true)}
	training, _ := folder.Parts(root)
	data, err := a.readTraining(training, reading)
	if err == nil && f.split == "blocks" {
		data, err = evaluate.Tiles(a.ctx, data, a.failItem)
	}
	if err != nil {
		return nil, err
	}
	return evaluate.ComparePictures(a.ctx, methods, data, f.plan(a))
}

func (a *app) evalPointMethods(path string, f *evalFlags) ([]*evaluate.Report, error) {
	methods, err := chooseMethods(a, f, evaluate.PointMethods)
	if err != nil {
		return nil, err
	}
	set, err := f.points.read(a, path, nil)
	if err != nil {
		return nil, err
	}
	return evaluate.ComparePoints(a.ctx, methods, set, f.plan(a))
}

// chooseMethods returns those that --method names.
func chooseMethods[Data any](a *app, f *evalFlags, all func(evaluate.Recipe) []evaluate.Method[Data]) ([]evaluate.Method[Data], error) {
	recipe, err := f.recipe.recipe(a, &f.extractorFlags)
	if err != nil {
		return nil, err
	}
	methods, err := evaluate.Choose(all(recipe), f.method)
	if err != nil {
		return nil, usageError{err}
	}
	return methods, nil
}

func (f *evalFlags) plan(a *app) evaluate.Plan {
	return evaluate.Plan{Repeats: f.repeats, Folds: f.folds, Seed: f.recipe.seed, Progress: a.console.Progress}
}
