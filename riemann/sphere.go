package riemann

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
)

// Sphere is the set of unit vectors of this length. Square roots of histograms
// lie on it, where its metric is Fisher's. A tangent at x is a vector of the
// same length that is orthogonal to x.
type Sphere int

// Dims returns the vectors' length twice.
func (s Sphere) Dims() (point, tangent int) { return int(s), int(s) }

// Check accepts vectors whose length is 1, give or take float32's rounding.
func (Sphere) Check(x []float64) error {
	if err := checkFinite(x); err != nil {
		return err
	}
	if norm := floats.Norm(x, 2); math.Abs(norm-1) > 1e-4 {
		return fmt.Errorf("its length is %.6g and not 1", norm)
	}
	return nil
}

// heading sets u to the unit tangent at x that leads to a, and returns the
// angle between them. Where a is ±x no direction is better than another, and it
// takes the one towards the axis that is farthest from x.
func heading(u, x, a []float64) float64 {
	squared := floats.Dot(x, x)
	cos := floats.Dot(x, a) / squared
	sin := floats.Norm(floats.AddScaledTo(u, a, -cos, x), 2)
	angle := math.Atan2(sin, cos)
	if sin < 1e-15 {
		axis := 0
		for i := range x {
			if math.Abs(x[i]) < math.Abs(x[axis]) {
				axis = i
			}
		}
		floats.ScaleTo(u, -x[axis]/squared, x)[axis]++
		sin = floats.Norm(u, 2)
	}
	if sin > 0 {
		floats.Scale(1/sin, u)
	}
	return angle
}

// Log computes θ·u/‖u‖, with u = a − ⟨x,a⟩x and θ the angle from x to a.
func (s Sphere) Log(dst, x, points []float64) {
	for i := range count(points, int(s)) {
		u := row(dst, i, int(s))
		floats.Scale(heading(u, x, row(points, i, int(s))), u)
	}
}

// Exp computes cos‖v‖·x + sin‖v‖·v/‖v‖. Any part of v along x is ignored.
func (s Sphere) Exp(dst, x, tangents []float64) {
	for i := range count(tangents, int(s)) {
		y, v := row(dst, i, int(s)), row(tangents, i, int(s))
		angle := floats.Norm(floats.AddScaledTo(y, v, -floats.Dot(x, v), x), 2)
		floats.Scale(sinc(angle), y)
		floats.AddScaled(y, math.Cos(angle), x)
		floats.Scale(1/floats.Norm(y, 2), y)
	}
}

// Pullback carries the part of v along the geodesic over to a, and stretches
// the part across it by θ/sin θ.
func (s Sphere) Pullback(dst, x, points, tangents []float64) {
	u := make([]float64, s)
	for i := range count(points, int(s)) {
		g, v := row(dst, i, int(s)), row(tangents, i, int(s))
		angle := heading(u, x, row(points, i, int(s)))
		along, stretch := floats.Dot(u, v), 1/sinc(angle)
		floats.ScaleTo(g, stretch, v)
		floats.AddScaled(g, along*(math.Cos(angle)-stretch), u)
		floats.AddScaled(g, -along*math.Sin(angle)-stretch*floats.Dot(x, v), x)
	}
}

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(x) / x
}
