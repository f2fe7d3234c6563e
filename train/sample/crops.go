package sample

import (
	"image"
	"iter"
	"math"
	"math/rand/v2"

	"streamcode/models"
	"streamcode/plugins"
)

const (
	// A part's budget goes to crops of at most cropSide×cropSide blocks, of
	// which one in cleanEvery is not distorted.
	cropSide   = 7
	cleanEvery = 3
	// maxRepeats limits how often each pixel is used, unless the sample would be small.
	maxRepeats = 12
)

// A Kind says how a crop was augmented.
type Kind int

// The kinds.
const (
	Clean Kind = iota
	Distorted
	Rescaled // for the frame classifier only, as blocks lose accuracy by it
)

// crops yields about budget blocks of a part, and no fewer than least if the
// budget allows. Crops are whole images, so that any extractor can describe them.
func (p part) crops(least, budget, leastSide int, a Augmentation, rng *rand.Rand) iter.Seq2[Picture, Kind] {
	return func(yield func(Picture, Kind) bool) {
		blocks := 0
		for _, w := range p.windows {
			blocks += plugins.Grid{Width: w.bounds.Dx(), Height: w.bounds.Dy()}.Len()
		}
		if a == Plain && blocks <= budget {
			for _, w := range p.windows {
				if !yield(undistorted.apply(w, w.bounds, rng), Clean) {
					return
				}
			}
			return
		}
		budget = min(budget, max(maxRepeats*blocks, least))
		side := min(max(int(math.Sqrt(float64(budget)/cleanEvery)), leastSide), cropSide)
		first := rng.IntN(len(p.windows))
		for i := 0; budget > 0; i++ {
			w := p.windows[(first+i*7919)%len(p.windows)] // a prime stride spreads the crops over a video
			room := w.bounds.Size()
			if i > 0 { // mostly leave room for the grid to shift
				room = room.Sub(image.Pt(rng.IntN(3), rng.IntN(3)).Mul(plugins.BlockSize / 4))
			}
			size := room.Div(plugins.BlockSize)
			size.X, size.Y = min(max(size.X, 1), side), min(max(size.Y, 1), side)
			budget -= size.X * size.Y
			box := w.place(size.Mul(plugins.BlockSize), rng)
			d, kind := undistorted, Clean
			switch {
			case a == Plain || i%cleanEvery == 0:
			case a == Camera && p.whole && size.X*size.Y >= models.MinPool && i%cleanEvery == 2:
				d, kind = rescaling(rng), Rescaled
			default:
				d, kind = a.draw(rng), Distorted
			}
			singleBlock := w.bounds.Size() == image.Pt(plugins.BlockSize, plugins.BlockSize)
			if kind == Clean && i > 0 && singleBlock { // it was used already, so shift it a little
				box = box.Add(image.Pt(rng.IntN(9)-4, rng.IntN(9)-4))
			}
			if !yield(d.apply(w, box, rng), kind) {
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
