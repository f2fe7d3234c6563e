package annotation

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
)

// An id is a number in COCO itself, and a string in some tools.
type id string

func (i *id) UnmarshalJSON(data []byte) error {
	*i = id(bytes.TrimSuffix(bytes.Trim(data, `"`), []byte(".0")))
	return nil
}

type cocoImage struct {
	ID       id      `json:"id"`
	FileName string  `json:"file_name"`
	Width    float64 `json:"width"`
	Height   float64 `json:"height"`
}

type cocoCategory struct {
	ID     id     `json:"id"`
	Name   string `json:"name"`
	Parent string `json:"supercategory"`
}

type cocoAnnotation struct {
	Image        id           `json:"image_id"`
	Category     id           `json:"category_id"`
	Box          [4]float64   `json:"bbox"`
	Segmentation segmentation `json:"segmentation"`
}

// A segmentation is polygons, or runs down the columns, of which every second is marked.
type segmentation struct {
	polygons [][]point
	runs     []int
	size     image.Point // that the runs fill
	area     float64
}

// ErrBoxes says that a COCO file has no outlines.
var ErrBoxes = errors.New("it has boxes but no outlines: export the polygons or masks, as for instance segmentation")

func (f *file) coco() (*Document, error) {
	if !slices.ContainsFunc(f.Annotations, func(a cocoAnnotation) bool { return a.Segmentation.exists() }) {
		return nil, ErrBoxes
	}
	doc, names, drawings := new(Document), map[id]string{}, map[id]*Drawing{}
	for _, c := range f.Categories {
		if err := checkLabel(c.Name); err != nil {
			return nil, fmt.Errorf("category %q %w", c.ID, err)
		}
		names[c.ID] = className(c.Name)
		if !slices.ContainsFunc(f.Categories, func(child cocoCategory) bool { return child.Parent == c.Name && child.ID != c.ID }) {
			doc.Classes = append(doc.Classes, names[c.ID])
		}
	}
	for _, img := range f.Images {
		if drawings[img.ID] != nil {
			return nil, fmt.Errorf("two of its images have the id %q", img.ID)
		}
		drawings[img.ID] = &Drawing{Picture: slashed(img.FileName), Size: image.Pt(int(img.Width), int(img.Height))}
		doc.Drawings = append(doc.Drawings, drawings[img.ID])
	}

	// COCO has no order of depth, and a polygon cannot have a hole, so the smaller lies on top.
	slices.SortStableFunc(f.Annotations, func(a, b cocoAnnotation) int { return cmp.Compare(b.area(), a.area()) })
	for _, a := range f.Annotations {
		name, declared := names[a.Category]
		switch d := drawings[a.Image]; {
		case d == nil:
			return nil, fmt.Errorf("an annotation has the image_id %q, which is not among its images", a.Image)
		case !declared:
			return nil, fmt.Errorf("an annotation has the category_id %q, which is not among its categories", a.Category)
		case a.Segmentation.exists():
			d.shapes = append(d.shapes, shape{name, a.Segmentation.paint})
		default: // something in the box is no background, but there is no telling what
			d.shapes = append(d.shapes, shape{"", a.paintBox})
		}
	}
	return doc, nil
}

func (a cocoAnnotation) area() float64 { return cmp.Or(a.Segmentation.area, a.Box[2]*a.Box[3]) }

func (a cocoAnnotation) paintBox(b brush) error {
	b.rectangle(point{a.Box[0], a.Box[1]}, point{a.Box[0] + a.Box[2], a.Box[1] + a.Box[3]})
	return nil
}

func (s *segmentation) exists() bool { return s.polygons != nil || s.runs != nil }

func (s *segmentation) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		return s.unmarshalRuns(data)
	}
	var polygons [][]float64
	if json.Unmarshal(data, &polygons) != nil { // some tools do not put a single polygon in a list
		polygons = [][]float64{nil}
		if err := json.Unmarshal(data, &polygons[0]); err != nil {
			return err
		}
	}
	for _, xy := range polygons {
		var corners []point
		for i := 0; i+1 < len(xy); i += 2 {
			corners = append(corners, point{xy[i], xy[i+1]})
		}
		if len(corners) >= 3 {
			s.polygons, s.area = append(s.polygons, corners), s.area+areaOf(corners)
		}
	}
	return nil
}

// areaOf applies the shoelace formula.
func areaOf(corners []point) float64 {
	var twice float64
	for i, p := range corners {
		q := corners[(i+1)%len(corners)]
		twice += p.x*q.y - q.x*p.y
	}
	return math.Abs(twice) / 2
}

func (s *segmentation) unmarshalRuns(data []byte) error {
	var rle struct {
		Counts json.RawMessage `json:"counts"`
		Size   [2]int          `json:"size"` // height and width
	}
	if err := json.Unmarshal(data, &rle); err != nil || rle.Counts == nil {
		return err
	}
	s.size = image.Pt(rle.Size[1], rle.Size[0])
	var packed string
	if json.Unmarshal(rle.Counts, &packed) == nil {
		s.runs = unpackRuns(packed)
	} else if err := json.Unmarshal(rle.Counts, &s.runs); err != nil {
		return err
	}
	for i := 1; i < len(s.runs); i += 2 {
		s.area += float64(s.runs[i])
	}
	return nil
}

// unpackRuns reads COCO's compressed counts. A number is signed, and has five
// bits in each character from '0' on, lowest first; the sixth bit says that more
// follow. From the fourth on, it is the difference from the run two before.
func unpackRuns(packed string) (runs []int) {
	const digit, sign, more = 0x1f, 0x10, 0x20
	number, shift := 0, 0
	for _, c := range []byte(packed) {
		c -= '0'
		number |= int(c&digit) << shift
		shift += 5
		if c&more != 0 {
			continue
		}
		if c&sign != 0 {
			number -= 1 << shift
		}
		if len(runs) >= 3 {
			number += runs[len(runs)-2]
		}
		runs, number, shift = append(runs, number), 0, 0
	}
	return runs
}

func (s segmentation) paint(b brush) error {
	for _, corners := range s.polygons {
		b.polygon(corners...)
	}
	if s.runs == nil {
		return nil
	}
	if size := b.raster.Size; s.size != size {
		return fmt.Errorf("its run lengths are for %d×%d pixels, and its image has %d×%d", s.size.X, s.size.Y, size.X, size.Y)
	}
	at := 0
	for i, length := range s.runs {
		if length < 0 || length > len(b.raster.Pix)-at {
			return errors.New("its run lengths are damaged")
		}
		for k := at; i%2 == 1 && k < at+length; k++ {
			b.dot(k/s.size.Y, k%s.size.Y)
		}
		at += length
	}
	return nil
}
