package main

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/plugins"
	"streamcode/train/sample"
)

// A photo is one line of the marks' file.
type photo struct {
	path, group string
	grey        bool // its colours are not to be learned
	marks       []mark
}

// A mark is a box that shows a class.
type mark struct {
	class string
	box   image.Rectangle // in tenths of the picture's sides
}

const tenths = 10

// parseMarks reads the format that the head of models/marks.tsv describes.
func parseMarks(text string) (photos []photo, err error) {
	for i, line := range strings.Split(text, "\n") {
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		p, err := parsePhoto(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		photos = append(photos, p)
	}
	return photos, nil
}

func parsePhoto(line string) (photo, error) {
	fields := strings.Split(line, "\t")
	if len(fields) != 4 || fields[3] == "" {
		return photo{}, errors.New("it needs a picture, marks, a group and a credit, with tabs between them")
	}
	words, grey := strings.CutPrefix(fields[1], "grey ")
	p := photo{path: fields[0], group: cmp.Or(fields[2], fields[0]), grey: grey}
	class := ""
	for word := range strings.FieldsSeq(words) {
		if !strings.Contains(word, ",") {
			class = word
			continue
		}
		var x, y, width, height int
		_, err := fmt.Sscanf(word, "%d,%d,%d,%d", &x, &y, &width, &height)
		box := image.Rectangle{image.Pt(x, y), image.Pt(x+width, y+height)}
		if err != nil || class == "" || box.Empty() || !box.In(image.Rect(0, 0, tenths, tenths)) {
			return p, fmt.Errorf("%q is not a box of a class within the picture", word)
		}
		p.marks = append(p.marks, mark{class, box})
	}
	return p, nil
}

// classesOf returns the classes that are marked in some photos, sorted.
func classesOf(photos ...photo) (classes []string) {
	for _, p := range photos {
		for _, m := range p.marks {
			classes = append(classes, m.class)
		}
	}
	slices.Sort(classes)
	return slices.Compact(classes)
}

// dataset returns the photos in a folder as scenes. All of them must be there.
func dataset(photos []photo, folder string) (sample.Dataset, error) {
	data := sample.Dataset{Classes: classesOf(photos...)}
	for _, p := range photos {
		path := filepath.Join(folder, p.path)
		if _, err := os.Stat(path); err != nil {
			return data, err
		}
		scene := sample.Scene{Name: p.path, Load: func() (sample.Marked, error) { return p.load(path, data.Classes) }}
		data.Scenes = append(data.Scenes, scene)
		for _, name := range classesOf(p) {
			class := slices.Index(data.Classes, name)
			load := func() ([]sample.Picture, error) {
				marked, err := scene.Load()
				return []sample.Picture{marked.Picture(class)}, err
			}
			data.Items = append(data.Items, sample.Item{Name: p.path, Group: p.group, Class: class, Load: load})
		}
	}
	return data, nil
}

// load reads the photo from a path, and paints its marks. A later one covers an earlier.
func (p photo) load(path string, classes []string) (sample.Marked, error) {
	var f pipeline.Frame
	if err := media.ReadPicture(path, media.Options{Colour: true}, &f); err != nil {
		return sample.Marked{}, err
	}
	if p.grey {
		f.Image = *f.Image.In(plugins.Grey, new(plugins.Image))
	}
	labels := slices.Repeat([]int16{sample.NoClass}, tenths*tenths)
	for _, m := range p.marks {
		for y := m.box.Min.Y; y < m.box.Max.Y; y++ {
			for x := m.box.Min.X; x < m.box.Max.X; x++ {
				labels[y*tenths+x] = int16(slices.Index(classes, m.class))
			}
		}
	}
	size := image.Pt(f.Image.Width, f.Image.Height)
	return sample.Marked{Image: f.Image, Labels: sample.Resample(labels, tenths, image.Rect(0, 0, tenths, tenths), size)}, nil
}
