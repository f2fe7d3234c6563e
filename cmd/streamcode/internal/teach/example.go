package teach

import (
	"image"
	"slices"

	"streamcode/plugins"
	"streamcode/train"
)

// An Example is a frozen frame, and the class painted on each of its blocks.
// Its slices never change, so copies of it may be read while teaching goes on.
type Example struct {
	ID     string
	Image  plugins.Image
	Labels []string // row by row; "" where nothing is painted
}

func (e *Example) painted() bool { return slices.Max(e.Labels) != "" }

// cell returns the pixels of block i that no earlier block covers.
func cell(g plugins.Grid, i int) image.Rectangle {
	corner := image.Pt(i%g.Cols(), i/g.Cols()).Mul(plugins.BlockSize)
	return image.Rectangle{Min: corner, Max: g.Bounds(i).Max}
}

// mask draws the labels within a box, each as its value.
func (e *Example) mask(box image.Rectangle, value func(class string) uint8) *image.Gray {
	m := image.NewGray(box)
	for i, class := range e.Labels {
		part := cell(e.Image.Grid(), i).Intersect(box)
		row := slices.Repeat([]uint8{value(class)}, part.Dx())
		for y := part.Min.Y; y < part.Max.Y; y++ {
			copy(m.Pix[m.PixOffset(part.Min.X, y):], row)
		}
	}
	return m
}

// picture returns the part of e around a class, as training would otherwise
// spend its time on searching whole frames.
func (e *Example) picture(class string) train.Picture {
	var box image.Rectangle
	for i, label := range e.Labels {
		if label == class {
			box = box.Union(e.Image.Grid().Bounds(i))
		}
	}
	box = box.Inset(-plugins.BlockSize).Intersect(image.Rect(0, 0, e.Image.Width, e.Image.Height))

	var p train.Picture
	p.Image.Reset(e.Image.Format, box.Dx(), box.Dy())
	for y := range box.Dy() {
		from := (box.Min.Y+y)*e.Image.Stride() + box.Min.X*e.Image.Format.Channels()
		copy(p.Image.Pix[y*p.Image.Stride():][:p.Image.Stride()], e.Image.Pix[from:])
	}
	p.Mask = e.mask(box, func(label string) uint8 {
		if label == class {
			return 1
		}
		return 0
	}).Pix
	return p
}

// dataset returns an item for each class in each example.
func dataset(classes []Class, examples []Example) (data train.Dataset) {
	for _, c := range classes {
		data.Classes = append(data.Classes, c.Name)
	}
	for _, e := range examples {
		for class, name := range data.Classes {
			if slices.Contains(e.Labels, name) {
				load := func() ([]train.Picture, error) { return []train.Picture{e.picture(name)}, nil }
				data.Items = append(data.Items, train.Item{Name: e.ID, Class: class, Load: load})
			}
		}
	}
	return data
}
