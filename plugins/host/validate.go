package host

import (
	"bytes"
	"fmt"
	"math"

	"streamcode/internal/simd"
	"streamcode/plugins"
	"streamcode/plugins/protocol"
)

const (
	unwritten = 0x7fc5c0de // the bits of a NaN that no arithmetic gives
	tolerance = 1e-4       // of symmetry and of unit length, relative
	largest   = 1e18       // its square is still a float32
)

// validate reports the first of the points that does not lie on spec's manifold.
func validate(spec plugins.Spec, points []float32) error {
	at, fault := checkNumbers(points)
	switch {
	case fault != "":
	case spec.Manifold == plugins.SPD:
		at, fault = checkMatrices(points, spec.Size)
	case spec.Manifold == plugins.Sphere:
		at, fault = checkLengths(points, spec.Size)
	}
	if fault != "" {
		return fmt.Errorf("it gave %s for block %d", fault, at/spec.BlockLen())
	}
	return nil
}

// Each check returns what is wrong, if anything, and the index of a number there.

func checkNumbers(x []float32) (at int, fault string) {
	// A modest sum of squares clears all whole vectors at once.
	if whole := simd.Vecs(x); len(whole) > 0 {
		var squares [1]simd.Vec
		simd.Dots(squares[:], whole, 0, whole)
		if squares[0].Sum() < largest*largest {
			at = len(whole) * simd.Lanes
		}
	}
	for ; at < len(x); at++ {
		if math.Float32bits(x[at]) == unwritten {
			return at, "too few numbers"
		}
		if !(math.Abs(float64(x[at])) <= largest) {
			return at, fmt.Sprint(x[at])
		}
	}
	return 0, ""
}

func checkLengths(x []float32, n int) (at int, fault string) {
	for ; at < len(x); at += n {
		var squares float64
		for _, v := range x[at:][:n] {
			squares += float64(v) * float64(v)
		}
		if length := math.Sqrt(squares); math.Abs(length-1) > tolerance {
			return at, fmt.Sprintf("a vector of length %.5g, which is off the unit sphere,", length)
		}
	}
	return 0, ""
}

func checkMatrices(x []float32, n int) (at int, fault string) {
	spd, size := simd.NewSPD(n), n*n
	batch, g, w := make([]simd.Vec, size), make([]simd.Vec, simd.Triangle(n)), make([]simd.Vec, simd.Triangle(n))
	for ; at < len(x); at += simd.Lanes * size {
		simd.LoadRows(batch, x[at:]) // spare lanes repeat the last matrix, so they never fail first
		if l := asymmetricLane(batch, n); l >= 0 {
			return at + l*size, "a matrix that is not symmetric"
		}
		spd.Factor(g, w, batch)
		for l, pivot := range g[len(g)-1] { // a failed pivot spoils all later ones
			if !(pivot > 0) {
				return at + l*size, "a matrix that is not positive definite"
			}
		}
	}
	return 0, ""
}

// asymmetricLane returns −1 if every matrix of the batch is symmetric up to rounding.
func asymmetricLane(batch []simd.Vec, n int) int {
	for i := range n {
		for j := range i {
			below, above := &batch[i*n+j], &batch[j*n+i]
			if bytes.Equal(protocol.Bytes(below[:]), protocol.Bytes(above[:])) {
				continue
			}
			for l := range below {
				scale := math.Sqrt(math.Abs(float64(batch[i*n+i][l]) * float64(batch[j*n+j][l])))
				if math.Abs(float64(below[l]-above[l])) > tolerance*scale {
					return l
				}
			}
		}
	}
	return -1
}
