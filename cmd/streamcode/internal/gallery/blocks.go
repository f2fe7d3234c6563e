package gallery

import (
	"cmp"
	"context"
	"errors"
	"image"
	"image/draw"
	"slices"
	"sync"

	"streamcode/internal/parallel"
	"streamcode/internal/plot"
	"streamcode/pipeline"
	"streamcode/plugins"
	"streamcode/riemann"
	"streamcode/train"
)

// tileSide is the side, in blocks, of an atom's picture.
const tileSide = 2

// A match is a block that is near to an atom.
type match struct {
	squared              float32
	item, picture, block int
	pixels               *image.RGBA
}

// compare breaks ties by place, so that the order of work does not matter.
func compare(a, b match) int {
	return cmp.Or(cmp.Compare(a.squared, b.squared), a.item-b.item, a.picture-b.picture, a.block-b.block)
}

// A search keeps the nearest blocks to each atom, nearest first.
type search struct {
	labeller *pipeline.Labeller
	ruler    *riemann.Ruler
	mu       sync.Mutex
	nearest  [][]match
}

// Blocks draws each atom of l's model as the four blocks of data that are
// nearest to it, under the class of the nearest. Distances are the coder's: in
// the model's chart if it has one. An item that cannot be used goes to skipped.
func Blocks(ctx context.Context, l *pipeline.Labeller, data train.Dataset, skipped func(train.Item, error)) (image.Image, error) {
	m := l.Model()
	d := m.Dictionary()
	if m.Codebook.Chart != nil {
		flat := m.Codebook.Chart.AtomCoordinates(d)
		d = riemann.Dictionary{Manifold: riemann.Euclidean(len(flat) / d.Len()), Atoms: riemann.Convert[float64](flat)}
	}
	s := &search{labeller: l, ruler: riemann.NewRuler(d), nearest: make([][]match, d.Len())}
	err := parallel.For(ctx, len(data.Items), func(i int) error {
		pictures, err := data.Items[i].Load()
		for k := 0; k < len(pictures) && err == nil; k++ {
			err = s.visit(&pictures[k], match{item: i, picture: k})
		}
		if err != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			skipped(data.Items[i], err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	shelves := make([]plot.Shelf, len(data.Classes))
	for _, blocks := range s.nearest {
		if len(blocks) == 0 {
			return nil, errors.New("no picture could be used")
		}
		class := data.Items[blocks[0].item].Class
		shelves[class] = plot.Shelf{Name: data.Classes[class], Pictures: append(shelves[class].Pictures, join(blocks))}
	}
	return plot.Gallery(slices.DeleteFunc(shelves, func(s plot.Shelf) bool { return s.Pictures == nil }), tileSide*plugins.BlockSize), nil
}

// visit offers each block of a picture to each atom.
func (s *search) visit(p *train.Picture, at match) error {
	var r pipeline.Result
	if err := s.labeller.Process(&r, &pipeline.Frame{Image: p.Image, Preprocessed: true}); err != nil {
		return err
	}
	points, samples, shown := r.Points, s.labeller.Model().Descriptor.Samples(), p.Shown()
	if s.labeller.Model().Codebook.Chart != nil {
		points = r.Prediction.Codes.Coordinates
	}
	size := len(points) / len(shown) / samples
	var distances []float32
	for i := range len(points) / size {
		at.block, at.pixels = i/samples, nil
		if !shown[at.block] {
			continue
		}
		distances = s.ruler.Squared(distances, points[i*size:][:size])
		s.mu.Lock()
		for j, kept := range s.nearest {
			at.squared = distances[j]
			if len(kept) == tileSide*tileSide && compare(at, kept[len(kept)-1]) > 0 {
				continue
			}
			if at.pixels == nil {
				at.pixels = square(p.Image.Block(at.block), plugins.BlockSize, p.Image.Stride(), p.Image.Format.Channels())
			}
			place, _ := slices.BinarySearchFunc(kept, at, compare)
			s.nearest[j] = slices.Insert(kept, place, at)[:min(len(kept)+1, tileSide*tileSide)]
		}
		s.mu.Unlock()
	}
	return nil
}

// join lays blocks out in a square, row by row.
func join(blocks []match) image.Image {
	img := image.NewRGBA(image.Rect(0, 0, tileSide*plugins.BlockSize, tileSide*plugins.BlockSize))
	for i, b := range blocks {
		draw.Draw(img, b.pixels.Rect.Add(image.Pt(i%tileSide, i/tileSide).Mul(plugins.BlockSize)), b.pixels, image.Point{}, draw.Src)
	}
	return img
}
