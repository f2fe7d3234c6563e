package masks

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"streamcode/pipeline"
	"streamcode/plugins"
	"streamcode/train/sample"
)

// A view is a scene as another camera might have seen it.
type view struct {
	sample.Marked
	frame  image.Point     // the size of the scene
	window image.Rectangle // the part of it that the view shows, mirrored if the view is

	greyCloseUp bool
}

// newView returns a view of at most so many blocks. Unless it is to be plain,
// its grid is shifted, and its scale, side and light are changed at random.
func newView(scene *sample.Marked, maxBlocks int, plain bool, a sample.Augmentation, rng *rand.Rand) view {
	frame := image.Pt(scene.Image.Width, scene.Image.Height)
	box, zoom := image.Rectangle{Max: frame}, 1.0
	if !plain {
		maxLogZoom := 0.25
		if a == sample.Full {
			maxLogZoom = 0.6
		}
		spare := frame.Sub(image.Pt(plugins.BlockSize, plugins.BlockSize))
		box.Min = image.Pt(rng.IntN(min(spare.X/4+1, plugins.BlockSize)), rng.IntN(min(spare.Y/4+1, plugins.BlockSize)))
		zoom = spread(maxLogZoom, rng)
	}
	share := float64(maxBlocks) / float64(scene.Image.Grid().Len())
	if a == sample.Full { // a strong zoom must not outweigh the other views
		share = min(share, 2/(zoom*zoom))
	}
	if share < 1 {
		box = markedPart(scene, box, math.Sqrt(share), rng)
	}
	size := image.Pt(max(int(float64(box.Dx())*zoom), plugins.BlockSize), max(int(float64(box.Dy())*zoom), plugins.BlockSize))

	v := view{frame: frame, window: box}
	if a == sample.Full {
		resizeSmoothly(&v.Image, &scene.Image, box, size)
	} else {
		pipeline.Resize(&v.Image, &scene.Image, box, size)
	}
	v.Labels = sample.Resample(scene.Labels, frame.X, box, size)
	if plain {
		return v
	}
	relight(&v.Image, rng)
	if rng.IntN(2) == 0 {
		v.mirror()
	}
	if a == sample.Full && rng.IntN(5) == 0 {
		v.Image = *v.Image.In(plugins.Grey, new(plugins.Image))
	}
	return v
}

// spread returns a random factor whose logarithm is at most maxLog either way.
func spread(maxLog float64, rng *rand.Rand) float64 {
	return math.Exp(maxLog * (2*rng.Float64() - 1))
}

// markedPart returns a random part of box, smaller by a scale, that holds a marked pixel if it finds one.
func markedPart(scene *sample.Marked, box image.Rectangle, scale float64, rng *rand.Rand) image.Rectangle {
	pixel := rng.IntN(len(scene.Labels))
	for try := 0; try < 1000 && scene.Labels[pixel] == sample.NoClass; try++ {
		pixel = rng.IntN(len(scene.Labels))
	}
	side := func(centre, low, high int) (from, to int) {
		length := max(int(float64(high-low)*scale), plugins.BlockSize)
		from = min(max(centre-length/2, low), high-length)
		return from, from + length
	}
	left, right := side(pixel%scene.Image.Width, box.Min.X, box.Max.X)
	top, bottom := side(pixel/scene.Image.Width, box.Min.Y, box.Max.Y)
	return image.Rect(left, top, right, bottom)
}

// relight changes the exposure, contrast and white balance. What is blown out stays so.
func relight(img *plugins.Image, rng *rand.Rand) {
	exposure, gamma := spread(0.5, rng), spread(0.2, rng)
	channels := img.Format.Channels()
	for c := range channels {
		gain := exposure * spread(0.08, rng)
		var levels [256]uint8
		for v := range levels {
			levels[v] = uint8(min(gain*midGrey*math.Pow(float64(v)/midGrey, gamma)+0.5, 255))
		}
		levels[255] = 255
		for i := c; i < len(img.Pix); i += channels {
			img.Pix[i] = levels[img.Pix[i]]
		}
	}
}

func (v *view) mirror() {
	v.window.Min.X, v.window.Max.X = v.frame.X-v.window.Max.X, v.frame.X-v.window.Min.X
	v.Labels = slices.Clone(v.Labels)
	for row := range slices.Chunk(v.Labels, v.Image.Width) {
		slices.Reverse(row)
	}
	for row := range slices.Chunk(v.Image.Pix, v.Image.Stride()) {
		slices.Reverse(row)
		for i := 0; v.Image.Format == plugins.BGR && i < len(row); i += 3 {
			row[i], row[i+2] = row[i+2], row[i]
		}
	}
}

// addLabels adds a weight to the amount of a class for each of its pixels in a box.
func (v *view) addLabels(amounts []float32, box image.Rectangle, weight float32) {
	box = box.Intersect(image.Rect(0, 0, v.Image.Width, v.Image.Height))
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := v.Labels[y*v.Image.Width:][box.Min.X:box.Max.X]
		start := 0
		for x, label := range row {
			if x+1 < len(row) && row[x+1] == label {
				continue
			}
			if label != sample.NoClass {
				amounts[label] += weight * float32(x+1-start)
			}
			start = x + 1
		}
	}
}
