package host

import (
	"fmt"
	"math"

	"streamcode/internal/simd"
	"streamcode/plugins"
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
	for i, v := range x {
		switch bits := math.Float32bits(v); {
		case bits&math.MaxInt32 <= math.Float32bits(largest):
		case bits == unwritten:
			return i, "too few numbers"
		default:
			return i, fmt.Sprint(v)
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
		lanes := min(simd.Lanes, (len(x)-at)/size)
		for l := range lanes {
			m := x[at+l*size:][:size]
			for i := range n {
				row := m[i*n:][:i+1]
				limit := tolerance * tolerance * math.Abs(float64(row[i]))
				for j, v := range row {
					batch[i*n+j][l], batch[j*n+i][l] = v, v
					if d := float64(v - m[j*n+i]); d != 0 && d*d > limit*math.Abs(float64(m[j*n+j])) {
						return at + l*size, "a matrix that is not symmetric"
					}
				}
			}
		}
		spd.Factor(g, w, batch)
		for l, pivot := range g[len(g)-1][:lanes] { // a failed pivot spoils all later ones
			if !(pivot > 0) {
				return at + l*size, "a matrix that is not positive definite"
			}
		}
	}
	return 0, ""
}
