package riemann

import "gonum.org/v1/gonum/floats"

// Euclidean is the flat space of vectors of this length.
type Euclidean int

// Dims returns the vectors' length twice.
func (e Euclidean) Dims() (point, tangent int) { return int(e), int(e) }

// Check accepts any finite vector.
func (Euclidean) Check(x []float64) error { return checkFinite(x) }

// Log computes a − x.
func (e Euclidean) Log(dst, x, points []float64) {
	for i := range count(points, int(e)) {
		floats.SubTo(row(dst, i, int(e)), row(points, i, int(e)), x)
	}
}

// Exp computes x + v.
func (e Euclidean) Exp(dst, x, tangents []float64) {
	for i := range count(tangents, int(e)) {
		floats.AddTo(row(dst, i, int(e)), row(tangents, i, int(e)), x)
	}
}

// Pullback copies the tangents.
func (Euclidean) Pullback(dst, _, _, tangents []float64) { copy(dst, tangents) }
