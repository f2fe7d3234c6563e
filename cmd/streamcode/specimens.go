package main

import (
	"bytes"
	"errors"
	"slices"
	"sync"

	"streamcode/evaluate"
	"streamcode/internal/output"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/train"
	"streamcode/train/folder"
	"streamcode/train/sample"
)

// readDefects lists the flawed parts in a folder that has a folder for each kind.
func (a *app) readDefects(root string, reading media.Options) (defects []train.Defect, _ error) {
	specimens, err := folder.ReadSpecimens(a.ctx, root, reading, a.fail)
	for _, s := range specimens {
		if folder.IsGood(s.Kind) {
			continue
		}
		defects = append(defects, train.Defect{Name: s.Name, Kind: s.Kind, Load: func() (train.Picture, error) {
			marked, err := s.Load()
			if err != nil || marked.Labels == nil {
				return train.Picture{Image: marked.Image}, err
			}
			return marked.Picture(1), nil
		}})
	}
	if err == nil && defects == nil {
		err = usagef("--defects: %s holds only good parts", root)
	}
	return defects, err
}

// partsToInspect returns the parts in a folder, if l is a detector and the folder
// holds pictures of parts. Anything else is scored as for any model.
func (a *app) partsToInspect(root string, l *pipeline.Labeller, f *evalFlags) (parts []evaluate.Part) {
	classes := l.Model().Classes
	training, _ := folder.Parts(root)
	isSplit := training != root
	if !models.IsDetector(classes) || isSplit && !folder.Inspection(root) {
		return nil
	}
	var failures []func()
	hasVideo := false
	specimens, err := folder.ReadSpecimens(a.ctx, root, f.reading(l), func(path string, err error) {
		hasVideo = hasVideo || errors.Is(err, folder.ErrVideo)
		failures = append(failures, func() { a.fail(path, err) })
	})
	if err != nil || hasVideo && !folder.Inspection(root) {
		return nil
	}
	for _, report := range failures {
		report()
	}
	for _, s := range specimens {
		good := folder.IsGood(s.Kind) || s.Kind == classes[0]
		parts = append(parts, evaluate.Part{Name: s.Name, Kind: s.Kind, Good: good, Load: s.Load})
	}
	return parts
}

func (a *app) evalDetector(root string, l *pipeline.Labeller, parts []evaluate.Part, f *evalFlags) ([]*evaluate.Report, error) {
	step, counted := a.console.Start("scoring", len(parts)), slices.Clone(parts)
	for i, part := range parts {
		stepOnce := sync.OnceFunc(step) // the page loads some again
		counted[i].Load = func() (sample.Marked, error) {
			defer stepOnce()
			return part.Load()
		}
	}
	report, err := evaluate.Inspect(a.ctx, l, counted, a.fail)
	if err != nil {
		return nil, err
	}
	if f.report != "" {
		var page bytes.Buffer
		if err := report.WritePage(a.ctx, &page, root, l); err != nil {
			return nil, err
		}
		err = a.guard(root, f.path).WriteFile(output.EvalReport, f.report, page.Bytes())
	}
	return []*evaluate.Report{report}, err
}
