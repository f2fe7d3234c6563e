package pipeline

import (
	"slices"

	"gonum.org/v1/gonum/floats/scalar"

	"streamcode/models"
	"streamcode/plugins"
)

// probe returns an even spread of the numbers that an extractor gives for probePicture.
func probe(e plugins.Extractor) ([]float32, error) {
	spec, img := e.Spec(), probePicture()
	points := make([]float32, img.Grid().Len()*spec.BlockLen())
	if err := e.Extract(points, img.In(spec.Pixels, new(plugins.Image))); err != nil {
		return nil, err
	}
	answer := make([]float32, models.ProbeLen)
	for i := range answer {
		answer[i] = points[i*len(points)/len(answer)]
	}
	return answer, nil
}

// sameAnswer compares two probes, allowing for the rounding of another processor.
func sameAnswer(a, b []float32) bool {
	largest := float64(max(slices.Max(b), -slices.Min(b)))
	return slices.EqualFunc(a, b, func(x, y float32) bool {
		return scalar.EqualWithinAbsOrRel(float64(x), float64(y), 1e-4*largest, 0.01)
	})
}

// probePicture has three blocks, of fine, coarse and slanting patterns.
// Models store the answers to it, so it must never change.
func probePicture() (img plugins.Image) {
	img.Reset(plugins.BGR, 3*plugins.BlockSize, plugins.BlockSize)
	for i := range img.Pix {
		x, y, channel := i/3%img.Width, i/img.Stride(), i%3
		patterns := [...]int{(x*x*7 + y*y*13 + x*y*5) % 97, (x/3*29 + y/5*47) % 101, (x + 2*y) % 11 * 9}
		img.Pix[i] = uint8(40 + 25*channel + patterns[x/plugins.BlockSize] + (x*y+channel*x)%23)
	}
	return img
}
