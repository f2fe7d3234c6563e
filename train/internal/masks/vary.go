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

// These are the further changes of a view under full augmentation.

// closeUpBlocks is the size of a view of a close-up, which has no layout to keep.
const closeUpBlocks = 64

// isCloseUp reports whether a scene is to be viewed as a close-up, as one surface fills it.
func (t *trainer) isCloseUp(scene *sample.Marked) bool {
	first := scene.Labels[0]
	if t.Augmentation != sample.Full || t.Rejects && int(first) == t.classes-1 {
		return false
	}
	return !slices.ContainsFunc(scene.Labels, func(label int16) bool { return label != first })
}

// newCloseUp returns a part of a scene of one class as a frame of its own, at
// any scale. Most such views are grey, and half of those have the contrast of a print.
func newCloseUp(scene *sample.Marked, rng *rand.Rand) view {
	zoom := 1.1 * spread(0.7, rng)
	frame := image.Pt(scene.Image.Width, scene.Image.Height)
	side := min(int(math.Sqrt(closeUpBlocks)*plugins.BlockSize/zoom), frame.X, frame.Y)
	corner := image.Pt(rng.IntN(frame.X-side+1), rng.IntN(frame.Y-side+1))
	size := image.Pt(1, 1).Mul(max(int(float64(side)*zoom), plugins.BlockSize))

	v := view{frame: size, window: image.Rectangle{Max: size}}
	pipeline.Resize(&v.Image, &scene.Image, image.Rectangle{corner, corner.Add(image.Pt(side, side))}, size)
	v.Labels = slices.Repeat(scene.Labels[:1], size.X*size.Y)
	relight(&v.Image, rng)
	if rng.IntN(2) == 0 {
		v.mirror()
	}
	if rng.IntN(3) == 0 {
		transpose(&v.Image)
	}
	if rng.IntN(3) > 0 {
		v.Image = *v.Image.In(plugins.Grey, new(plugins.Image))
		if rng.IntN(2) == 0 {
			stretch(&v.Image, rng)
		}
	}
	return v
}

// transpose mirrors a square image in its diagonal.
func transpose(img *plugins.Image) {
	channels := img.Format.Channels()
	for y := range img.Height {
		for x := range y {
			a, b := (y*img.Width+x)*channels, (x*img.Width+y)*channels
			for c := range channels {
				img.Pix[a+c], img.Pix[b+c] = img.Pix[b+c], img.Pix[a+c]
			}
		}
	}
}

// stretch gives a grey image a random mean level, and more contrast if it has little.
func stretch(img *plugins.Image, rng *rand.Rand) {
	const mostGain = 5
	var sum, squares float64
	for _, v := range img.Pix {
		sum += float64(v)
		squares += float64(v) * float64(v)
	}
	mean := sum / float64(len(img.Pix))
	deviation := math.Sqrt(max(squares/float64(len(img.Pix))-mean*mean, 1))
	gain, level := min(max(35*spread(0.55, rng)/deviation, 1), mostGain), 115*spread(0.35, rng)
	for i, v := range img.Pix {
		img.Pix[i] = uint8(min(max(level+gain*(float64(v)-mean), 0), 255))
	}
}

// dull gives a view the look of a poor camera or a grey day: weak colours, a
// cast, haze, deep shadows, and perhaps blur.
func dull(img *plugins.Image, rng *rand.Rand) {
	if rng.IntN(2) == 0 {
		whole, factor := image.Rect(0, 0, img.Width, img.Height), 0.5+0.3*rng.Float64()
		var small plugins.Image
		pipeline.Resize(&small, img, whole, image.Pt(int(float64(img.Width)*factor), int(float64(img.Height)*factor)))
		pipeline.Resize(img, &small, image.Rect(0, 0, small.Width, small.Height), whole.Max)
	}
	const midGrey = 110
	haze, gamma, saturation := 25*rng.Float64(), 1.1*spread(0.25, rng), 80+rng.IntN(200) // the last in 256ths
	grey, channels := slices.Clone(img.In(plugins.Grey, new(plugins.Image)).Pix), img.Format.Channels()
	for c := range channels {
		gain := spread(0.05, rng)
		var levels [256]uint8
		for v := range levels {
			levels[v] = uint8(min(gain*(haze+(midGrey-haze)*math.Pow(float64(v)/midGrey, gamma)), 255))
		}
		for i, g := range grey {
			v := &img.Pix[i*channels+c]
			*v = levels[min(max(int(g)+(int(*v)-int(g))*saturation/256, 0), 255)]
		}
	}
}

// paste covers the top of v, or a strip from there down, with the same part of
// another scene. Sparse marks seldom touch, so only this shows a class beside others.
func (v *view) paste(other *sample.Marked, rng *rand.Rand) {
	size, whole := image.Pt(v.Image.Width, v.Image.Height), image.Rect(0, 0, other.Image.Width, other.Image.Height)
	var resized plugins.Image
	pipeline.Resize(&resized, other.Image.In(v.Image.Format, new(plugins.Image)), whole, size)
	labels := sample.Resample(other.Labels, whole.Dx(), whole, size)

	left, right, bottom := 0, size.X, size.Y*2/5+rng.IntN(size.Y*3/10)
	if rng.IntN(3) > 0 {
		middle := rng.IntN(size.X)
		left, right, bottom = max(middle-size.X/4, 0), min(middle+size.X/4, size.X), size.Y/2+rng.IntN(size.Y/2)
	}
	channels := v.Image.Format.Channels()
	v.Labels = slices.Clone(v.Labels)
	for y := range bottom {
		from, to := y*size.X+left, y*size.X+right
		copy(v.Labels[from:to], labels[from:to])
		copy(v.Image.Pix[from*channels:to*channels], resized.Pix[from*channels:])
	}
}

// vary pastes another scene of the same fold into some views, and dulls half of them.
func (t *trainer) vary(v *view, fold int, rng *rand.Rand) {
	for range 2 {
		other := t.Scenes[rng.IntN(len(t.Scenes))]
		if other.Fold != fold {
			continue
		}
		if scene, ok := other.Reload(); ok {
			v.paste(&scene, rng)
		}
		break
	}
	if rng.IntN(2) == 0 {
		dull(&v.Image, rng)
	}
}
