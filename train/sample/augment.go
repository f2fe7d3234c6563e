package sample

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"sync"

	"streamcode/plugins"
)

// Augmentation says which changes a model is taught to ignore.
type Augmentation int

const (
	// Plain shows the model the pictures as they are.
	Plain Augmentation = iota
	// Camera adds changes of exposure, noise, compression, small turns and grey copies.
	Camera
	// Full also adds any rotation, mirroring, scale, colour casts and motion blur.
	Full
)

// A distortion is one way in which a camera might have seen a picture.
type distortion struct {
	across, down [2]float64 // where a step of one pixel leads in the picture
	smear        [2]float64 // the motion during the exposure, in pixels
	gains        [3]float32
	noise        float32 // a standard deviation
	quality      int     // of JPEG compression; 0 for none
	grey         bool
}

var undistorted = distortion{across: [2]float64{1, 0}, down: [2]float64{0, 1}, gains: [3]float32{1, 1, 1}}

// draw returns a random distortion.
func (a Augmentation) draw(rng *rand.Rand) distortion {
	between := func(low, high float64) float64 { return low + (high-low)*rng.Float64() }
	sometimes := func(chance float64) bool { return rng.Float64() < chance }
	d := undistorted
	angle, zoom, mirror := 0.0, 1.0, 1.0
	if sometimes(0.6) {
		angle = between(-14, 14) * math.Pi / 180
	}
	gain := math.Exp(between(math.Log(0.6), math.Log(1.3)))
	for c := range d.gains {
		d.gains[c] = float32(gain)
	}
	if sometimes(0.7) {
		d.noise = float32(between(0, 4.5))
	}
	if sometimes(0.6) {
		d.quality = int(between(40, 95))
	}
	d.grey = sometimes(0.2)
	if a == Full {
		angle, zoom = between(-math.Pi, math.Pi), math.Exp(between(-0.4, 0.4))
		if sometimes(0.5) {
			mirror = -1
		}
		if sometimes(0.3) {
			sin, cos := math.Sincos(between(0, math.Pi))
			length := between(1, 5)
			d.smear = [2]float64{length * cos, length * sin}
		}
		for c := range d.gains {
			d.gains[c] *= float32(between(0.94, 1.06))
		}
	}
	sin, cos := math.Sincos(angle)
	d.across, d.down = [2]float64{mirror * zoom * cos, mirror * zoom * sin}, [2]float64{-zoom * sin, zoom * cos}
	return d
}

// rescaling returns the distortion of a camera that is nearer or farther.
func rescaling(rng *rand.Rand) distortion {
	d, zoom := undistorted, math.Exp(rng.Float64()-0.5)
	d.across[0], d.down[1] = zoom, zoom
	return d
}

// apply returns what the distortion makes of the part box of w. Its mask leaves
// out what lies beyond w, where the mirroring makes seams.
func (d *distortion) apply(w window, box image.Rectangle, rng *rand.Rand) Picture {
	src := &w.picture.Image
	out := Picture{Mask: make([]uint8, box.Dx()*box.Dy())}
	out.Image.Reset(src.Format, box.Dx(), box.Dy())
	channels, noise := src.Format.Channels(), gaussians()
	taps := 1 + int(math.Ceil(math.Hypot(d.smear[0], d.smear[1])))
	halfX, halfY := float64(box.Dx()-1)/2, float64(box.Dy()-1)/2
	// lineAt returns where row y runs in the picture at a moment of the exposure.
	lineAt := func(y int, moment float64) line {
		dx, dy := moment*d.smear[0]-halfX, moment*d.smear[1]+float64(y)-halfY
		return line{
			x: fixed(float64(box.Min.X) + halfX + dx*d.across[0] + dy*d.down[0]), dx: fixed(d.across[0]),
			y: fixed(float64(box.Min.Y) + halfY + dx*d.across[1] + dy*d.down[1]), dy: fixed(d.across[1]),
		}
	}
	sums := make([]float32, out.Image.Stride())
	for y := range box.Dy() {
		clear(sums)
		for tap := range taps {
			w.addLine(sums, lineAt(y, (float64(tap)+0.5)/float64(taps)-0.5))
		}
		row, start := out.Image.Pix[y*len(sums):][:len(sums)], rng.UintN(uint(len(noise)))
		for c := range channels {
			gain := d.gains[c] / float32(taps)
			for x, i := start, c; i < len(row); x, i = x+1, i+channels {
				row[i] = uint8(min(max(int32(gain*sums[i]+d.noise*noise[x%uint(len(noise))]+0.5), 0), 255))
			}
		}
		w.maskLine(out.Mask[y*box.Dx():][:box.Dx()], lineAt(y, 0))
	}
	if d.grey {
		out.Image = *out.Image.In(plugins.Grey, new(plugins.Image))
	}
	if d.quality > 0 {
		Compress(&out.Image, d.quality)
	}
	return out
}

// gaussians is a stretch of noise. Each row of a crop starts at a random place in it.
var gaussians = sync.OnceValue(func() *[1 << 14]float32 {
	rng, noise := rand.New(rand.NewPCG(0, 0)), new([1 << 14]float32)
	for i := range noise {
		noise[i] = float32(rng.NormFloat64())
	}
	return noise
})

// Compress gives img's brightness the artefacts of JPEG compression.
func Compress(img *plugins.Image, quality int) {
	luma := img.In(plugins.Grey, new(plugins.Image))
	var file bytes.Buffer
	before := &image.Gray{Pix: luma.Pix, Stride: luma.Width, Rect: image.Rect(0, 0, luma.Width, luma.Height)}
	_ = jpeg.Encode(&file, before, &jpeg.Options{Quality: quality}) // a small picture into memory cannot fail
	decoded, _ := jpeg.Decode(&file)
	after, channels := decoded.(*image.Gray), img.Format.Channels()
	for y := range img.Height {
		row := img.Pix[y*img.Stride():]
		for x, v := range after.Pix[y*after.Stride:][:img.Width] {
			change := int(v) - int(before.Pix[y*img.Width+x])
			for i := x * channels; i < (x+1)*channels; i++ {
				row[i] = uint8(min(max(int(row[i])+change, 0), 255))
			}
		}
	}
}
