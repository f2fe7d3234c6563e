// Package covariance describes a block by region covariances: the matrix
// FFᵀ/n + σI of features F over its n inner pixels, at one or more scales.
//
// Its settings are:
//
//	features  a list of 1, I (brightness, 0 to 1), C (I less its mean), the
//	          differences Ix, Iy, Iu, Iv and Ixx, Iyy, Iuu, Ivv (u and v are the
//	          diagonals), Ixy, edge (|Ix|+|Iy|), spot (Ixx+Iyy) and saddle
//	          (Ixx−Iyy); or, for colour, of 1, G (green), GC (G less its mean),
//	          RG and BG (red and blue less green). |Ix| is the absolute value.
//	scales    a list of the reductions 1, 2 and 4; each gives one matrix.
//	relative  true divides the features by the block's brightness.
//	sigma     σ, which keeps the matrices of flat blocks definite.
//
// The defaults give the descriptor of Xie, Ho and Vemuri.
package covariance

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"streamcode/internal/simd"
	"streamcode/plugins"
	"streamcode/plugins/internal/pyramid"
)

// Name is the extractor's name.
const Name = "covariance"

var defaults = plugins.Settings{"features": "I,|Ix|,|Iy|,|Ixx|,|Iyy|", "scales": "1", "relative": "false", "sigma": "1e-6"}

const (
	// loading is the share by which the diagonal is raised, so that a matrix
	// stays definite in float32 where two features are equal.
	loading = 1e-5
	// darkness is added to a block's brightness before dividing by it.
	darkness = 8
)

type extractor struct {
	spec                plugins.Spec
	features            []feature
	entries             []entry           // row by row
	fused               simd.FusedFilters // for all features but a leading 1, if there is one
	levels              []pyramid.Level
	deepest             pyramid.Level
	masks               [pyramid.Levels]*simd.Mask
	relative, needsMean bool
	sigma               float32
	scratches           sync.Pool
}

// New is the extractor's [plugins.Factory].
func New(settings plugins.Settings) (plugins.Extractor, error) {
	settings, err := settings.WithDefaults(defaults)
	if err != nil {
		return nil, err
	}
	features, colour, err := parseFeatures(settings["features"])
	if err != nil {
		return nil, err
	}
	e := &extractor{features: features, entries: entriesOf(features), fused: simd.Fused[strings.TrimPrefix(settings["features"], "1,")]}
	for scale := range strings.SplitSeq(settings["scales"], ",") {
		level, err := pyramid.ParseScale(scale)
		if err != nil {
			return nil, err
		}
		e.levels = append(e.levels, level)
		e.deepest = max(e.deepest, level)
		e.masks[level] = simd.InteriorMask(level.Side(), 1)
	}
	if e.relative, err = strconv.ParseBool(settings["relative"]); err != nil {
		return nil, fmt.Errorf("relative is true or false, not %q", settings["relative"])
	}
	e.needsMean = e.relative || slices.ContainsFunc(features, func(f feature) bool { return f.centred })
	sigma, err := strconv.ParseFloat(settings["sigma"], 32)
	if err != nil || !(sigma >= 1e-12 && sigma <= 1) {
		return nil, fmt.Errorf("sigma is a number from 1e-12 to 1, not %q", settings["sigma"])
	}
	e.sigma = float32(sigma)
	e.scratches.New = func() any { return e.newScratch() }
	e.spec = plugins.Spec{
		Name: Name, Version: "1", Settings: settings, Pixels: plugins.Grey,
		Manifold: plugins.SPD, Size: len(features), Points: len(e.levels),
	}
	if colour {
		e.spec.Pixels = plugins.BGR
	}
	return e, e.spec.Validate()
}

func (e *extractor) Spec() plugins.Spec { return e.spec }

// Blockwise tells the pipeline that it may hand a frame over in parts.
func (*extractor) Blockwise() {}

// scratch is the working memory for one frame.
type scratch struct {
	*planes
	stencil simd.Stencil
	mean    float32
	runs    [pyramid.Levels][]int16
	sums    []int32
}

// planes holds no pointers, so that the allocator aligns it for the kernels.
type planes struct {
	channels [3]pyramid.Pyramid
	terms    [2][simd.Side * simd.Side]int16
}

func (e *extractor) newScratch() *scratch {
	n := len(e.features)
	s := &scratch{planes: new(planes), sums: make([]int32, simd.Triangle(n)+simd.Lanes)}
	for _, level := range e.levels {
		_, length := level.Inner(1)
		s.runs[level] = make([]int16, n*length)
		for i := range e.features { // the constant ones stay as they are from now on
			s.compute(s.runs[level][i*length:][:length], &e.features[i], level, e.masks[level])
		}
	}
	return s
}

func (e *extractor) Extract(dst []float32, img *plugins.Image) error {
	n, channels := len(e.features), img.Format.Channels()
	s := e.scratches.Get().(*scratch)
	defer e.scratches.Put(s)
	for block := range img.Grid().Len() {
		for c := range channels {
			s.channels[c].Load(img, block, c, e.deepest)
		}
		if e.needsMean {
			s.mean = s.channels[channels/2].Mean(e.deepest) // grey or green
		}
		for _, level := range e.levels {
			e.sumProducts(s, level)
			e.matrix(dst[:n*n], s, level)
			dst = dst[n*n:]
		}
	}
	return nil
}

// sumProducts sets s.sums to the products of the features at a level, summed over its pixels.
func (e *extractor) sumProducts(s *scratch, level pyramid.Level) {
	from, length := level.Inner(1)
	runs := s.runs[level]
	if e.fused != nil {
		if e.features[0].constant {
			runs = runs[length:]
		}
		e.fused(runs, s.channels[grey][:], from, length, level.Side(), s.meanAt(level), e.masks[level])
	} else {
		for i := range e.features {
			if f := &e.features[i]; !f.constant {
				s.compute(runs[i*length:][:length], f, level, e.masks[level])
			}
		}
	}
	simd.Moments(s.sums, s.runs[level], len(e.features), length)
}

// An entry of a matrix is one of the packed sums, whose two features include so many constants.
type entry struct{ sum, constants uint16 }

func entriesOf(features []feature) (entries []entry) {
	for i, a := range features {
		for j, b := range features {
			e := entry{sum: uint16(simd.Triangle(max(i, j)) + min(i, j))}
			if a.constant {
				e.constants++
			}
			if b.constant {
				e.constants++
			}
			entries = append(entries, e)
		}
	}
	return entries
}

// matrix makes a matrix of s.sums.
func (e *extractor) matrix(dst []float32, s *scratch, level pyramid.Level) {
	perPixel, white := 1/float32(level.Side()-2), float32(255)
	if e.relative {
		white = 2 * (s.mean + darkness)
	}
	scale := perPixel / (float32(level.Unit()) * white)
	scales := [...]float32{scale * scale, scale * perPixel, perPixel * perPixel} // by the number of constants
	sums := s.sums
	for i, entry := range e.entries[:len(dst)] {
		dst[i] = float32(sums[entry.sum]) * scales[entry.constants]
	}
	for i := 0; i < len(dst); i += len(e.features) + 1 {
		dst[i] = dst[i]*(1+loading) + e.sigma
	}
}

func (s *scratch) meanAt(level pyramid.Level) int16 { return int16(s.mean*float32(level.Unit()) + 0.5) }

// compute sets dst to a feature of the level's inner rows.
func (s *scratch) compute(dst []int16, f *feature, level pyramid.Level, mask *simd.Mask) {
	from, _ := level.Inner(1)
	var runs [3][]int16
	for i, t := range &f.taps {
		runs[i] = s.channels[t.channel][from+t.offset.Y*level.Side()+t.offset.X:]
	}
	for i := range f.terms {
		runs[i] = s.terms[i][:len(dst)]
		s.compute(runs[i], &f.terms[i], level, mask)
	}
	s.stencil = f.stencil
	if f.centred {
		s.stencil.Offset = -s.meanAt(level)
	}
	simd.Filter(dst, runs[0], runs[1], runs[2], &s.stencil, mask)
}
