package masks

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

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
// Half of the others are dull.
func newCloseUp(scene *sample.Marked, rng *rand.Rand) view {
	zoom := 1.15 * spread(0.9, rng)
	frame := image.Pt(scene.Image.Width, scene.Image.Height)
	side := min(int(math.Sqrt(closeUpBlocks)*plugins.BlockSize/zoom), frame.X, frame.Y)
	corner := image.Pt(rng.IntN(frame.X-side+1), rng.IntN(frame.Y-side+1))
	size := image.Pt(1, 1).Mul(max(int(float64(side)*zoom), plugins.BlockSize))

	v := view{frame: size, window: image.Rectangle{Max: size}}
	resizeSmoothly(&v.Image, &scene.Image, image.Rectangle{corner, corner.Add(image.Pt(side, side))}, size)
	v.Labels = slices.Repeat(scene.Labels[:1], size.X*size.Y)
	relight(&v.Image, rng)
	if rng.IntN(2) == 0 {
		v.mirror()
	}
	if rng.IntN(3) == 0 {
		transpose(&v.Image)
	}
	v.greyCloseUp = rng.IntN(3) > 0
	if v.greyCloseUp {
		v.Image = *v.Image.In(plugins.Grey, new(plugins.Image))
	}
	switch {
	case rng.IntN(2) == 0:
	case v.greyCloseUp:
		stretch(&v.Image, rng)
	default:
		dull(&v.Image, rng)
	}
	return v
}

// paste covers the top of v, or a strip from there down, with the same part of
// another scene. Sparse marks seldom touch, so only this shows a class beside others.
func (v *view) paste(other *sample.Marked, rng *rand.Rand) {
	size, whole := image.Pt(v.Image.Width, v.Image.Height), image.Rect(0, 0, other.Image.Width, other.Image.Height)
	var resized plugins.Image
	resizeSmoothly(&resized, other.Image.In(v.Image.Format, new(plugins.Image)), whole, size)
	labels := sample.Resample(other.Labels, whole.Dx(), whole, size)

	left, right, bottom := 0, size.X, size.Y/6+rng.IntN(size.Y/2)
	if rng.IntN(3) > 0 {
		middle := rng.IntN(size.X)
		left, right, bottom = max(middle-size.X/4, 0), min(middle+size.X/4, size.X), size.Y/4+rng.IntN(size.Y*3/4)
	}
	channels := v.Image.Format.Channels()
	v.Labels = slices.Clone(v.Labels)
	edge, roughness := float64(bottom), 4*rng.Float64() // the lower edge wanders like a skyline
	for x := left; x < right; x++ {
		edge += roughness * rng.NormFloat64()
		for y := range min(int(edge), size.Y) {
			i := y*size.X + x
			v.Labels[i] = labels[i]
			copy(v.Image.Pix[i*channels:][:channels], resized.Pix[i*channels:])
		}
	}
}

// vary pastes another scene of the same fold into some views, and dulls most of them.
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
	if rng.IntN(5) < 3 {
		dull(&v.Image, rng)
	}
}
