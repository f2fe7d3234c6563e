package annotation

import (
	"image"
	"math"
	"slices"
)

// A Drawing is the shapes on one picture.
type Drawing struct {
	Picture string      // its path, as the tool saved it
	Size    image.Point // zero if the tool did not say
	shapes  []shape     // later ones lie on top
}

// A shape with no label marks pixels of no class.
type shape struct {
	label string
	paint func(brush) error
}

// Empty reports whether d has no shapes.
func (d *Drawing) Empty() bool { return len(d.shapes) == 0 }

// Draw returns the raster of d.
func (d *Drawing) Draw() (*Raster, error) {
	r, err := newRaster(d.Size)
	if err != nil {
		return nil, err
	}
	r.Drawn, r.Values = true, []Value{{}}
	indices := map[string]uint16{}
	for _, s := range d.shapes {
		if indices[s.label] == 0 {
			if len(r.Values) > math.MaxUint16 {
				return nil, errTooManyLabels
			}
			indices[s.label], r.Values = uint16(len(r.Values)), append(r.Values, Value{Label: s.label})
		}
		if err := s.paint(brush{r, indices[s.label]}); err != nil {
			return nil, err
		}
	}
	r.count()
	return r, nil
}

// A point lies in the plane in which pixel (x, y) reaches from (x, y) to (x+1, y+1).
type point struct{ x, y float64 }

// A brush paints one value on the pixels whose centres lie in a figure.
type brush struct {
	raster *Raster
	index  uint16
}

// between returns the pixels of a row or column of n whose centres lie in [from, to).
func between(from, to float64, n int) (first, end int) {
	clamp := func(v float64) int { return int(min(max(math.Ceil(v-0.5), 0), float64(n))) }
	if !(from < to) {
		return 0, 0
	}
	return clamp(from), clamp(to)
}

func (b brush) span(y int, from, to float64) {
	first, end := between(from, to, b.raster.Size.X)
	row := b.raster.Pix[y*b.raster.Size.X:][first:end]
	for x := range row {
		row[x] = b.index
	}
}

func (b brush) dot(x, y int) {
	if image.Pt(x, y).In(image.Rectangle{Max: b.raster.Size}) {
		b.raster.Pix[y*b.raster.Size.X+x] = b.index
	}
}

// polygon fills by the even-odd rule.
func (b brush) polygon(corners ...point) {
	crossings := map[int][]float64{} // by row
	for i, p := range corners {
		q := corners[(i+1)%len(corners)]
		first, end := between(min(p.y, q.y), max(p.y, q.y), b.raster.Size.Y)
		for y := first; y < end; y++ {
			crossings[y] = append(crossings[y], p.x+(float64(y)+0.5-p.y)/(q.y-p.y)*(q.x-p.x))
		}
	}
	for y, xs := range crossings {
		slices.Sort(xs)
		for i := 0; i+1 < len(xs); i += 2 {
			b.span(y, xs[i], xs[i+1])
		}
	}
}

func (b brush) rectangle(low, high point) {
	b.polygon(low, point{high.x, low.y}, high, point{low.x, high.y})
}

func (b brush) disc(centre point, radius float64) {
	first, end := between(centre.y-radius, centre.y+radius, b.raster.Size.Y)
	for y := first; y < end; y++ {
		dy := float64(y) + 0.5 - centre.y
		half := math.Sqrt(radius*radius - dy*dy)
		b.span(y, centre.x-half, centre.x+half)
	}
}

// line paints a stroke with square ends.
func (b brush) line(p, q point, width float64) {
	length := math.Hypot(q.x-p.x, q.y-p.y)
	if length == 0 {
		return
	}
	dx, dy := (p.y-q.y)/length*width/2, (q.x-p.x)/length*width/2
	b.polygon(point{p.x + dx, p.y + dy}, point{q.x + dx, q.y + dy}, point{q.x - dx, q.y - dy}, point{p.x - dx, p.y - dy})
}
