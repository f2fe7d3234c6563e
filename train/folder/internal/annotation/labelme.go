package annotation

import (
	"errors"
	"fmt"
	"image"
	"math"
)

// The sizes at which LabelMe's own exports draw lines and points, in pixels.
const (
	lineWidth   = 10
	pointRadius = 5
)

type labelMeShape struct {
	Label  string       `json:"label"`
	Type   string       `json:"shape_type"`
	Points [][2]float64 `json:"points"`
	Mask   []byte       `json:"mask"` // a PNG of the box between the points
}

func (f *file) labelMe() (*Document, error) {
	d := &Drawing{Picture: slashed(f.ImagePath), Size: image.Pt(int(f.ImageWidth), int(f.ImageHeight))}
	for i, s := range f.Shapes {
		if err := checkLabel(s.Label); err != nil {
			return nil, fmt.Errorf("shape %d %w", i+1, err)
		}
		d.shapes = append(d.shapes, shape{className(s.Label), s.paint})
	}
	return &Document{Drawings: []*Drawing{d}, Upright: true, Embedded: f.ImageData}, nil
}

// paint draws as LabelMe's exports do: a point stands for the pixel that it lies
// in, and an outline belongs to its shape.
func (s labelMeShape) paint(b brush) error {
	points := make([]point, len(s.Points))
	for i, p := range s.Points {
		points[i] = point{math.Floor(p[0]) + 0.5, math.Floor(p[1]) + 0.5}
	}
	if len(points) == 0 {
		return nil
	}
	low, high := points[0], points[0]
	for _, p := range points {
		low, high = point{min(low.x, p.x), min(low.y, p.y)}, point{max(high.x, p.x), max(high.y, p.y)}
	}
	switch s.Type {
	case "", "polygon", "oriented_rectangle", "rotation":
		b.polygon(points...)
		for i, p := range points {
			b.dot(int(math.Floor(p.x)), int(math.Floor(p.y)))
			b.line(p, points[(i+1)%len(points)], 0.9) // too thin to reach a pixel beside a diagonal
		}
	case "rectangle":
		b.rectangle(low, point{high.x + 0.5, high.y + 0.5})
	case "circle":
		b.disc(points[0], math.Hypot(high.x-low.x, high.y-low.y)+0.5)
	case "line", "linestrip":
		for i, p := range points[1:] {
			b.line(points[i], p, lineWidth)
			if i > 0 {
				b.disc(points[i], lineWidth/2)
			}
		}
	case "point", "points":
		for _, p := range points {
			b.disc(p, pointRadius+0.5)
		}
	case "mask":
		return b.stamp(s.Mask, image.Pt(int(math.Floor(low.x)), int(math.Floor(low.y))))
	default:
		return fmt.Errorf("its shape %q is of the unknown type %q", s.Label, s.Type)
	}
	return nil
}

// stamp paints the pixels that are not black in a mask's file, from a corner on.
func (b brush) stamp(data []byte, corner image.Point) error {
	mask, err := Decode(data)
	if err != nil {
		return errors.New("a shape of the type mask is damaged")
	}
	marked := mask.Marked()
	for i, index := range mask.Pix {
		if marked[index] != 0 {
			b.dot(corner.X+i%mask.Size.X, corner.Y+i/mask.Size.X)
		}
	}
	return nil
}
