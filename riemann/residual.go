package riemann

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// TangentError returns ‖Σⱼ wⱼ logₓ(aⱼ)‖, the paper's stand-in for the error of
// x's code. Its square is the first term of the objective.
func (d Dictionary) TangentError(x []float64, code Code) float64 {
	_, _, residual := Coding{}.evaluate(d, x, code)
	return floats.Norm(residual, 2)
}

// GeodesicError returns the true error of x's code: the distance from x to the
// point that [Dictionary.Decode] gives, or NaN if there is none. In Euclidean
// space it equals the TangentError. With positive weights it is at most that
// among SPD matrices, and at least that on the sphere.
func (d Dictionary) GeodesicError(x []float64, code Code) float64 {
	decoded, distance := make([]float64, len(x)), []float64{math.NaN()}
	if d.Decode(decoded, code) == nil {
		Distances(d.Manifold, distance, x, decoded)
	}
	return distance[0]
}
