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
	err      error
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

// load returns the picture with the label of each pixel, which labels gives by class.
func (p *markedPicture) load(o media.Options, reading *annotation.Reading, labels map[string]int16) (sample.Marked, error) {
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
		label, known := labels[name]
		if !known {
			label = sample.NoClass
		}
		table[i] = label
	}
	marked := sample.Marked{Image: f.Image}
	marked.Labels, err = lookUp(m, p.mark, table, &f, sample.NoClass)
	return marked, err
}

// readMarked makes a scene of each picture, and an item of each class in it. Only
// the annotations are decoded, to see which classes those are.
func (r *reader) readMarked(set *markedSet) (sample.Dataset, error) {
	var data sample.Dataset
	err := parallel.For(r.ctx, len(set.pictures), func(i int) error {
		set.pictures[i].err = set.pictures[i].survey()
		return nil
	})
	if err != nil {
		return data, err
	}
	var censuses []*annotation.Census
	for _, p := range set.pictures {
		if p.err != nil {
			r.skipped(p.path, p.err)
		} else {
			censuses = append(censuses, p.census)
		}
	}
	if censuses == nil {
		return data, fmt.Errorf("no picture in %s could be read with its annotation", set.root)
	}
	reading, err := annotation.Interpret(censuses, set.legend)
	if err != nil {
		return data, fmt.Errorf("%s: %w", set.root, err)
	}
	r.notes = append(r.notes, reading.Notes...)

	shown, all := map[*markedPicture][]string{}, map[string]bool{}
	for _, p := range set.pictures {
		if p.err != nil {
			continue
		}
		classes, err := p.classes(reading)
		if err != nil {
			r.skipped(p.path, err)
		}
		shown[p] = classes
		for _, name := range classes {
			all[name] = true
		}
	}
	if len(all) == 0 {
		return data, fmt.Errorf("no picture in %s has an annotation that can be used and shows a class; the value 255 means none", set.root)
	}
	labels := map[string]int16{}
	for _, name := range slices.Concat(reading.Names, set.declared, slices.Sorted(maps.Keys(all))) {
		switch _, listed := labels[name]; {
		case name == "" || listed || slices.Contains(data.Absent, name):
		case all[name]:
			labels[name], data.Classes = int16(len(data.Classes)), append(data.Classes, name)
		default:
			data.Absent = append(data.Absent, name)
		}
	}
	if len(data.Classes) > math.MaxInt16 {
		return data, fmt.Errorf("%s has %d classes, which is too many", set.root, len(data.Classes))
	}

	recent := new(recentScenes)
	for _, p := range set.pictures {
		if len(shown[p]) == 0 {
			continue
		}
		scene := sample.Scene{Name: p.path, Load: func() (sample.Marked, error) { return p.load(r.options, reading, labels) }}
		data.Scenes = append(data.Scenes, scene)
		for _, name := range shown[p] {
			data.Items = append(data.Items, recent.item(scene, int(labels[name])))
		}
	}
	return data, nil
}

// classes returns those that show in p, in sorted order.
func (p *markedPicture) classes(reading *annotation.Reading) ([]string, error) {
	p.upright = p.upright || reading.Ours(p.census)
	if _, err := turnOf(p.census.Size, p.mark, p.upright, p.geometry); err != nil {
		return nil, err
	}
	byValue, err := reading.Classes(p.census)
	var classes []string
	for i, name := range byValue {
		if name != "" && p.census.Values[i].Pixels > 0 {
			classes = append(classes, name)
		}
	}
	p.census = nil
	slices.Sort(classes)
	return slices.Compact(classes), inMark(p.mark, err)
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
