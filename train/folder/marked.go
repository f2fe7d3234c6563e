package folder

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"streamcode/internal/parallel"
	"streamcode/train/folder/internal/annotation"
	"streamcode/train/sample"
)

// readMarked makes a scene of each picture, and an item of each class in it. Only
// the annotations are decoded, to see which classes those are.
func (r *reader) readMarked(set *markedSet) (sample.Dataset, error) {
	if err := r.keepIf(set, (*markedPicture).survey); err != nil {
		return sample.Dataset{}, err
	}
	censuses := make([]*annotation.Census, len(set.pictures))
	for i, p := range set.pictures {
		censuses[i] = p.census
	}
	reading, err := annotation.Interpret(censuses, set.legend)
	if err != nil {
		return sample.Dataset{}, fmt.Errorf("%s: %w", set.root, err)
	}
	r.notes = append(r.notes, reading.Notes...)
	if err := r.keepIf(set, func(p *markedPicture) error { return p.findClasses(reading) }); err != nil {
		return sample.Dataset{}, err
	}

	var data sample.Dataset
	data.Classes, data.Absent = set.classes(reading)
	switch {
	case data.Classes == nil:
		return data, fmt.Errorf("no annotation in %s shows a class; the value 255 means none", set.root)
	case len(data.Classes) > math.MaxInt16:
		return data, fmt.Errorf("%s has %d classes, which is too many", set.root, len(data.Classes))
	}
	recent := new(recentScenes)
	for _, p := range set.pictures {
		if len(p.classes) == 0 {
			continue
		}
		scene := sample.Scene{Name: p.path, Load: func() (sample.Marked, error) { return p.load(r.options, reading, data.Classes) }}
		data.Scenes = append(data.Scenes, scene)
		for _, name := range p.classes {
			data.Items = append(data.Items, recent.item(scene, slices.Index(data.Classes, name)))
		}
	}
	return data, nil
}

// keepIf takes a step with each picture, on all cores, and skips those for which it fails.
func (r *reader) keepIf(set *markedSet, step func(*markedPicture) error) error {
	failures := make([]error, len(set.pictures))
	err := parallel.For(r.ctx, len(set.pictures), func(i int) error {
		failures[i] = step(set.pictures[i])
		return nil
	})
	if err != nil {
		return err
	}
	var kept []*markedPicture
	for i, p := range set.pictures {
		if failures[i] != nil {
			r.skipped(p.path, failures[i])
		} else {
			kept = append(kept, p)
		}
	}
	if kept == nil {
		return fmt.Errorf("no picture in %s can be used with its annotation", set.root)
	}
	set.pictures = kept
	return nil
}

// classes returns those that show, in the order in which they are listed or else
// by name, and those that are listed but do not show.
func (set *markedSet) classes(reading *annotation.Reading) (present, absent []string) {
	shown, seen := map[string]bool{}, map[string]bool{"": true}
	for _, p := range set.pictures {
		for _, name := range p.classes {
			shown[name] = true
		}
	}
	for _, name := range slices.Concat(reading.Names, set.declared, slices.Sorted(maps.Keys(shown))) {
		switch {
		case seen[name]:
		case shown[name]:
			present = append(present, name)
		default:
			absent = append(absent, name)
		}
		seen[name] = true
	}
	return present, absent
}
