package folder

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"sync"

	"streamcode/internal/parallel"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/train/folder/internal/annotation"
	"streamcode/train/sample"
)

// A markedPicture is a picture with its annotation.
type markedPicture struct {
	path, mark string              // mark is the file of the mask or of the drawing
	drawing    *annotation.Drawing // nil for a mask
	upright    bool                // the annotation is known to be of the picture as it is shown
	embedded   bool                // the picture is inside LabelMe's file

	// What a first reading finds.
	geometry media.Geometry
	census   *annotation.Census
	classes  []string
}

func (p *markedPicture) readFile() ([]byte, error) {
	if !p.embedded {
		return media.ReadPictureFile(p.path)
	}
	document, err := annotation.ReadDocument(p.mark)
	if err != nil {
		return nil, err
	}
	return document.Embedded, nil
}

func (p *markedPicture) raster() (m *annotation.Raster, upright bool, err error) {
	if p.drawing == nil {
		return readMask(p.mark)
	}
	drawing := *p.drawing
	drawing.Size = cmp.Or(drawing.Size, p.geometry.Upright())
	if size := drawing.Size; size != p.geometry.Upright() && size != p.geometry.Stored {
		return nil, false, errSize(p.geometry.Upright(), p.mark, size)
	}
	m, err = drawing.Draw()
	return m, p.upright, inMark(p.mark, err)
}

// survey reads the annotation, and the header of the picture.
func (p *markedPicture) survey() error {
	data, err := p.readFile()
	if err != nil {
		return err
	}
	if p.geometry, err = media.Measure(data); err != nil {
		return err
	}
	m, upright, err := p.raster()
	if err != nil {
		return err
	}
	p.census, p.upright = m.Summary(), upright || isSymmetric(m, p.geometry)
	return nil
}

// load returns the picture with the label of each pixel: an index into all the classes.
func (p *markedPicture) load(o media.Options, reading *annotation.Reading, all []string) (sample.Marked, error) {
	var f pipeline.Frame
	data, err := p.readFile()
	if err == nil {
		err = decodePicture(data, o, &f)
	}
	if err != nil {
		return sample.Marked{}, err
	}
	m, _, err := p.raster()
	if err == nil {
		m, err = align(m, p.mark, p.upright, p.geometry)
	}
	if err != nil {
		return sample.Marked{}, err
	}
	classes, err := reading.Classes(&m.Census)
	if err != nil {
		return sample.Marked{}, inMark(p.mark, err)
	}
	table := make([]int16, len(classes))
	for i, name := range classes {
		table[i] = int16(slices.Index(all, name)) // which is sample.NoClass for none
	}
	marked := sample.Marked{Image: f.Image}
	marked.Labels, err = lookUp(m, p.mark, table, &f, sample.NoClass)
	return marked, err
}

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

// findClasses checks that the annotation fits the picture, and notes which classes show in it.
func (p *markedPicture) findClasses(reading *annotation.Reading) error {
	p.upright = p.upright || reading.Ours(p.census)
	if _, err := turnOf(p.census.Size, p.mark, p.upright, p.geometry); err != nil {
		return err
	}
	byValue, err := reading.Classes(p.census)
	for i, name := range byValue {
		if name != "" && p.census.Values[i].Pixels > 0 {
			p.classes = append(p.classes, name)
		}
	}
	slices.Sort(p.classes)
	p.classes, p.census = slices.Compact(p.classes), nil
	return inMark(p.mark, err)
}

// recentScenes keeps the scenes that were loaded last, so that the items of one
// picture decode it only once if they are loaded together.
type recentScenes struct {
	mu     sync.Mutex
	scenes []sample.Scene
}

func (c *recentScenes) item(scene sample.Scene, class int) sample.Item {
	return sample.Item{Name: scene.Name, Class: class, Load: func() ([]sample.Picture, error) {
		marked, err := c.shared(scene).Load()
		if err != nil {
			return nil, err
		}
		return []sample.Picture{marked.Picture(class)}, nil
	}}
}

func (c *recentScenes) shared(scene sample.Scene) sample.Scene {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.scenes, func(s sample.Scene) bool { return s.Name == scene.Name }); i >= 0 {
		return c.scenes[i]
	}
	if len(c.scenes) >= runtime.GOMAXPROCS(0) {
		c.scenes = slices.Delete(c.scenes, 0, 1)
	}
	scene.Load = sync.OnceValues(scene.Load)
	c.scenes = append(c.scenes, scene)
	return scene
}
