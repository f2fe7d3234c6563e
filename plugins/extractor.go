// Package plugins defines the contract between streamcode and its feature
// extractors.
//
// An extractor turns every 32×32 block of a frame into points on a manifold.
// It takes a whole frame and fills a flat buffer, so the same contract serves
// in process and across a process boundary.
//
// The built-in extractors are the packages covariance, sqrtdensity and patches.
// Package kit serves an extractor as a program of its own, package host runs
// such programs, and package protocol holds what the two agree on.
package plugins

import (
	"errors"
	"fmt"
)

// An Extractor describes blocks by points on a manifold.
// Its methods may be called from several goroutines at once.
type Extractor interface {
	// Spec declares the extractor and its output. It never changes.
	Spec() Spec

	// Extract writes Spec().BlockLen() numbers for each block of img.Grid()
	// to dst, which has exactly that length. img has the declared pixel format
	// and is at least one block wide and high. Extract must give the same
	// numbers for the same pixels, and must neither change img nor keep it.
	Extract(dst []float32, img *Image) error
}

// A Factory makes an extractor. Settings that are left out take their
// defaults; an unknown or invalid setting is an error.
type Factory func(Settings) (Extractor, error)

// A Finder makes the extractor of a given name.
type Finder func(name string, settings Settings) (Extractor, error)

// Manifold names the space in which an extractor's points lie.
type Manifold string

// The manifolds, and how a point of a given Spec.Size is laid out.
const (
	SPD       Manifold = "spd"       // a symmetric positive definite matrix: Size×Size numbers, row by row
	Sphere    Manifold = "sphere"    // Size numbers whose squares sum to 1
	Euclidean Manifold = "euclidean" // any Size numbers
)

// Spec declares an extractor. A model records the Spec of each extractor that
// it was trained with, and runs only with extractors that declare the same.
type Spec struct {
	Name     string      `json:"name"`
	Version  string      `json:"version"`            // changes whenever the output does
	Settings Settings    `json:"settings,omitempty"` // in force, defaults included
	Pixels   PixelFormat `json:"pixels"`             // what Extract is to be given
	Manifold Manifold    `json:"manifold"`
	Size     int         `json:"size"`   // a matrix's side or a vector's length
	Points   int         `json:"points"` // points a block

	// Pooled says that a block's points are samples of one kind, such as its
	// patches: each is coded alone and the codes are averaged. Otherwise they
	// are different views, such as its scales, and are coded together.
	Pooled bool `json:"pooled,omitempty"`
}

// Limits on a Spec.
const (
	MaxMatrixSize = 64      // side of an SPD matrix
	MaxBlockLen   = 1 << 14 // numbers a block
)

// PointLen returns the count of numbers in one point.
func (s Spec) PointLen() int {
	if s.Manifold == SPD {
		return s.Size * s.Size
	}
	return s.Size
}

// BlockLen returns the count of numbers that describe one block.
func (s Spec) BlockLen() int { return s.Points * s.PointLen() }

// Validate reports the first thing that is wrong with s.
func (s Spec) Validate() error {
	switch {
	case s.Name == "" || s.Version == "":
		return errors.New("it needs a name and a version")
	case s.Pixels != Grey && s.Pixels != BGR:
		return fmt.Errorf("its pixel format %q is neither %s nor %s", s.Pixels, Grey, BGR)
	case s.Manifold != SPD && s.Manifold != Sphere && s.Manifold != Euclidean:
		return fmt.Errorf("its manifold %q is none of %s, %s and %s", s.Manifold, SPD, Sphere, Euclidean)
	case s.Size < 1 || s.Points < 1:
		return fmt.Errorf("its size (%d) and points a block (%d) must be positive", s.Size, s.Points)
	case s.Manifold == SPD && s.Size > MaxMatrixSize:
		return fmt.Errorf("its matrices are %d×%[1]d, and the limit is %d×%[2]d", s.Size, MaxMatrixSize)
	case s.Size > MaxBlockLen || s.Points > MaxBlockLen || s.BlockLen() > MaxBlockLen:
		return fmt.Errorf("it gives more than the limit of %d numbers a block", MaxBlockLen)
	}
	return nil
}
