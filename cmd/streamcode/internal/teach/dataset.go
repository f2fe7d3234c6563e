package teach

import (
	"image"

	"streamcode/models"
	"streamcode/plugins"
	"streamcode/train"
)

// A Class is a name with the amount that is painted so.
type Class struct {
	Name   string `json:"name"`
	Blocks int    `json:"blocks"`
	Pixels int    `json:"pixels"`

	value uint8 // in masks
}

// classesOf lists what is painted, in the order of the names.
func classesOf(examples []*Example, names []string) []Class {
	classes := []Class{}
	for value, name := range names[:min(len(names), unlabelled)] {
		c := Class{Name: name, value: uint8(value)}
		for _, e := range examples {
			c.Blocks += int(e.blocks[value])
			c.Pixels += int(e.pixels[value])
		}
		if c.Pixels > 0 {
			classes = append(classes, c)
		}
	}
	return classes
}

// dataset returns an item for each class in each example. It has no scenes, as
// learning masks from them takes too long to follow a brush.
func dataset(classes []Class, examples []*Example) (data train.Dataset) {
	for _, c := range classes {
		data.Classes = append(data.Classes, c.Name)
	}
	detector := models.IsDetector(data.Classes) // which learns what is usual at each place of the whole frame
	for _, e := range examples {
		for index, c := range classes {
			if e.pixels[c.value] > 0 {
				load := func() ([]train.Picture, error) {
					p, err := e.picture(c.value, detector)
					return []train.Picture{p}, err
				}
				data.Items = append(data.Items, train.Item{Name: e.ID, Class: index, Load: load})
			}
		}
	}
	return data
}

// picture returns e with the mask of one class. Unless it is to be whole, it is
// the part around that class, which spares training a search of the whole frame.
func (e *Example) picture(value uint8, whole bool) (p train.Picture, err error) {
	mask := e.mask()
	box := mask.Rect
	if !whole {
		box = e.extent(value).Inset(-plugins.BlockSize).Intersect(mask.Rect)
	}
	if p.Image, err = e.image.read(box); err != nil {
		return p, err
	}
	p.Mask = make([]uint8, box.Dx()*box.Dy())
	for y := range box.Dy() {
		for x, v := range mask.Pix[mask.PixOffset(box.Min.X, box.Min.Y+y):][:box.Dx()] {
			if v == value {
				p.Mask[y*box.Dx()+x] = 1
			}
		}
	}
	return p, nil
}

// extent returns the box around the pixels that have a value.
func (e *Example) extent(value uint8) (box image.Rectangle) {
	width, start := e.Grid.Width, 0
	for _, run := range e.Runs {
		last := start + int(run.Length) - 1
		part := image.Rect(start%width, start/width, last%width+1, last/width+1)
		if part.Dy() > 1 {
			part.Min.X, part.Max.X = 0, width
		}
		if run.Value == value {
			box = box.Union(part)
		}
		start = last + 1
	}
	return box
}
