package riemann

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// opaque hides a manifold's type, as a third party's manifold has no kernels.
type opaque struct{ Manifold }

var manifolds = map[string]Manifold{
	"spd1": SPD(1), "spd2": SPD(2), "spd5": SPD(5), "spd8": SPD(8), "spd11": SPD(11),
	"sphere": Sphere(10), "euclidean": Euclidean(7), "opaque": opaque{SPD(3)},
	"product": Product{{SPD(3), 0.5}, {Sphere(6), 2}, {Euclidean(2), 1}},
}

func onEveryManifold(t *testing.T, test func(t *testing.T, m Manifold, rng *rand.Rand)) {
	t.Helper()
	for name, m := range manifolds {
		t.Run(name, func(t *testing.T) { test(t, m, rand.New(rand.NewPCG(1, 2))) })
	}
}

func origin(m Manifold) []float64 {
	size, _ := m.Dims()
	x := make([]float64, size)
	switch m := m.(type) {
	case SPD:
		for i := range int(m) {
			x[i*int(m)+i] = 1
		}
	case Sphere:
		x[0] = 1
	case opaque:
		return origin(m.Manifold)
	case Product:
		x = nil
		for _, f := range m {
			x = append(x, origin(f.Manifold)...)
		}
	}
	return x
}

func normals(rng *rand.Rand, n int, deviation float64) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = deviation * rng.NormFloat64()
	}
	return v
}

// randomPoints returns n points at about the given distance from the origin.
func randomPoints(m Manifold, rng *rand.Rand, n int, spread float64) []float64 {
	_, dim := m.Dims()
	return walk(m, origin(m), normals(rng, n*dim, spread/math.Sqrt(float64(dim))))
}

func walk(m Manifold, x, tangents []float64) []float64 {
	size, dim := m.Dims()
	points := make([]float64, len(tangents)/dim*size)
	m.Exp(points, x, tangents)
	return points
}

func logs(m Manifold, x, points []float64) []float64 {
	size, dim := m.Dims()
	tangents := make([]float64, len(points)/size*dim)
	m.Log(tangents, x, points)
	return tangents
}

func distance(m Manifold, x, y []float64) float64 {
	var d [1]float64
	Distances(m, d[:], x, y)
	return d[0]
}

func scaled(alpha float64, v []float64) []float64 { return floats.ScaleTo(slices.Clone(v), alpha, v) }

func rounded(v []float64) []float64 { return Convert[float64](Convert[float32](v)) }
