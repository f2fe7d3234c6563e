package train

import (
	"image"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"streamcode/models"
	"streamcode/plugins"
)

const (
	// A piece's budget goes to views of at most viewSide×viewSide blocks, of
	// which one in cleanEvery is not distorted.
	viewSide   = 7
	cleanEvery = 3
	// maxLooks limits how often each pixel is seen, unless the sample would be small.
	maxLooks = 12
)

// A kind says what was done to a view.
type kind int

const (
	clean kind = iota
	distorted
	rescaled // for the frame classifier only, as blocks lose accuracy by it
)

// views yields about budget blocks of a piece, as pictures of several
// kinds. Views are whole images so that any extractor can describe them.
func (p piece) views(least, budget int, a Augmentation, rng *rand.Rand) iter.Seq2[Picture, kind] {
	return func(yield func(Picture, kind) bool) {
		blocks := 0
		for _, w := range p.windows {
			blocks += plugins.Grid{Width: w.bounds.Dx(), Height: w.bounds.Dy()}.Len()
		}
		if a == Plain && blocks <= budget {
			for _, w := range p.windows {
				if !yield(undistorted.view(w, w.bounds, rng), clean) {
					return
				}
			}
			return
		}
		budget = min(budget, max(maxLooks*blocks, least))
		side := min(max(int(math.Sqrt(float64(budget)/cleanEvery)), 1), viewSide)
		first := rng.IntN(len(p.windows))
		for i := 0; budget > 0; i++ {
			w := p.windows[(first+i*7919)%len(p.windows)] // a prime stride spreads the views over a video
			room := w.bounds.Size()
			if i > 0 { // mostly leave room for the grid to shift
				room = room.Sub(image.Pt(rng.IntN(3), rng.IntN(3)).Mul(plugins.BlockSize / 4))
			}
			size := image.Pt(min(max(room.X/plugins.BlockSize, 1), side), min(max(room.Y/plugins.BlockSize, 1), side))
			budget -= size.X * size.Y
			box, d, k := w.place(size.Mul(plugins.BlockSize), rng), undistorted, clean
			switch {
			case a == Plain || i%cleanEvery == 0:
			case a == Camera && p.whole && size.X*size.Y >= models.MinPool && i%cleanEvery == 2:
				d, k = rescaling(rng), rescaled
			default:
				d, k = a.draw(rng), distorted
			}
			if k == clean && i > 0 && w.bounds.Size() == image.Pt(plugins.BlockSize, plugins.BlockSize) { // a tile that was seen already, so shift it a little
				box = box.Add(image.Pt(rng.IntN(9)-4, rng.IntN(9)-4))
			}
			if !yield(d.view(w, box, rng), k) {
				return
			}
		}
	}
}

// place returns a random box of the given size in w, about a pixel that shows the class if it finds one.
func (w window) place(size image.Point, rng *rand.Rand) image.Rectangle {
	var centre image.Point
	for range 1000 {
		centre = w.bounds.Min.Add(image.Pt(rng.IntN(w.bounds.Dx()), rng.IntN(w.bounds.Dy())))
		if w.picture.Mask == nil || w.picture.Mask[w.pixel(centre.X, centre.Y)] != 0 {
			break
		}
	}
	jitter := image.Pt(rng.IntN(plugins.BlockSize), rng.IntN(plugins.BlockSize)).Sub(image.Pt(plugins.BlockSize/2, plugins.BlockSize/2))
	if w.picture.Mask != nil && size.X*size.Y == plugins.BlockSize*plugins.BlockSize {
		jitter = jitter.Div(4)
	}
	return around(centre.Add(jitter), size, w.bounds)
}

// Shown reports, for each block of p, whether it shows the class. Where the mask
// fills some blocks, only those count; a mark that fills none, such as a
// scratch, counts in the blocks that hold most of it.
func (p *Picture) Shown() []bool {
	const full = plugins.BlockSize * plugins.BlockSize * 97 / 100
	grid := p.Image.Grid()
	shown := slices.Repeat([]bool{true}, grid.Len())
	if p.Mask == nil {
		return shown
	}
	covered := make([]int, grid.Len())
	for i := range covered {
		box := grid.Bounds(i)
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for _, m := range p.Mask[y*grid.Width:][box.Min.X:box.Max.X] {
				covered[i] += int(min(m, 1))
			}
		}
	}
	enough := full
	if most := slices.Max(covered); most < full {
		enough = max(most*6/10, 1)
	}
	for i := range shown {
		shown[i] = covered[i] >= enough
	}
	return shown
}
