package anomaly

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"streamcode/internal/linalg"
	"streamcode/internal/plane"
	"streamcode/internal/simd"
)

// At each level of the pyramid, a Gaussian describes the 4×4 patches of good
// pictures. A patch's surprise is its squared Mahalanobis distance from that.
const patchSide = 4

type patchOffsets = [simd.PatchDim + 1]int32

// patchTaps names the pixels of a patch, row by row.
var patchTaps = func() (taps []plane.Tap) {
	for i := range patchSide * patchSide {
		taps = append(taps, plane.Tap{X: i%patchSide - 1, Y: i/patchSide - 1})
	}
	return taps
}()

// surprise sets dst to the surprise of each cell's patch at one level. A mirrored weave
// is a surprise in itself, so a patch that juts out of the picture gives way to its neighbour.
func (s *Scanner) surprise(dst *plane.Plane, level int, gaussian []float32) {
	kernel := func(row, window []float32, offsets []int32) {
		simd.Surprise(row, window, (*patchOffsets)(offsets), gaussian)
	}
	switch {
	case level == cellLevel:
		s.work.Slide(dst, &s.levels[level], patchTaps, kernel)
		dst.ExtendInterior(1, 2)
	case level > cellLevel:
		s.work.Slide(&s.blurred, &s.levels[level], patchTaps, kernel)
		s.blurred.ExtendInterior(1, 2)
		s.enlarge(dst, &s.blurred)
	default:
		s.work.SlideHalved(dst, &s.levels[level], patchTaps, kernel)
		dst.ExtendInterior(1, 1)
	}
}

// Patches holds a sample of patches for each level, as differences from their last pixel.
type Patches [numLevels][]float32

// PatchesWanted is the number of patches that LearnPatches needs from all pictures together.
const PatchesWanted = 12000

// SamplePatches draws count patches at each level of p, from where it counts.
func (s *Scanner) SamplePatches(p *Picture, count int, rng *rand.Rand) (sample Patches) {
	s.load(p, false)
	for level := range s.levels {
		image := &s.levels[level]
		for range count {
			cell := s.probes[rng.IntN(len(s.probes))]
			left, top := patchStart(cell.X, level, image.Width, rng), patchStart(cell.Y, level, image.Height, rng)
			last := image.Row(top + patchSide - 1)[left+patchSide-1]
			for i := range simd.PatchDim {
				sample[level] = append(sample[level], image.Row(top + i/patchSide)[left+i%patchSide]-last)
			}
		}
	}
	return sample
}

// patchStart returns the first column or row of a random patch on a cell, at a level with that many.
func patchStart(cell, level, side int, rng *rand.Rand) int {
	centre := (2*cell + rng.IntN(2)) >> level
	return min(max(centre-1, 0), side-patchSide)
}

// LearnPatches returns the Gaussians of some samples, for Model.Patches.
func LearnPatches(samples []Patches) (gaussians []float32) {
	for level := range numLevels {
		var patches []float32
		for _, sample := range samples {
			patches = append(patches, sample[level]...)
		}
		gaussians = append(gaussians, fitGaussian(patches)...)
	}
	return gaussians
}

// fitGaussian returns the Gaussian of some patches, as simd.Surprise takes it.
func fitGaussian(patches []float32) []float32 {
	const dim, pixelNoise = simd.PatchDim, 2e-5 // a variance, which keeps a flat patch from being certain
	count := float64(len(patches) / dim)
	mean := mat.NewVecDense(dim, nil)
	for i, v := range patches {
		mean.RawVector().Data[i%dim] += float64(v) / count
	}
	centred := make([]float32, len(patches))
	for i, v := range patches {
		centred[i] = v - float32(mean.AtVec(i%dim))
	}
	covariance := linalg.Scatter(centred, dim)
	noise := max(pixelNoise, 1e-5*mat.Trace(covariance)) // and above the rounding errors, so that there is a factor
	for i := range dim {
		covariance.SetSym(i, i, covariance.At(i, i)+noise)
	}
	var cholesky mat.Cholesky
	var factor, whitening mat.TriDense
	cholesky.Factorize(covariance)
	cholesky.LTo(&factor)
	_ = whitening.InverseTri(&factor) // the noise bounds the condition number
	var shift mat.VecDense
	shift.MulVec(&whitening, mean)

	var gaussian []float32
	for i := range dim {
		gaussian = append(gaussian, float32(-shift.AtVec(i)))
	}
	for i := range dim {
		for j := range i + 1 {
			gaussian = append(gaussian, float32(whitening.At(i, j)))
		}
	}
	return gaussian
}
