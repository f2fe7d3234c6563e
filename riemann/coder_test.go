package riemann

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

func encode(t testing.TB, d Dictionary, c Coding, points []float64) *Codes {
	t.Helper()
	coder, err := NewCoder(d, c)
	require.NoError(t, err)
	codes := new(Codes)
	coder.Encode(codes, Convert[float32](points))
	return codes
}

// At the optimum there is a ν with gradientⱼ + ν = −costⱼ·sign wⱼ where wⱼ ≠ 0,
// and |gradientⱼ + ν| ≤ costⱼ elsewhere.
func TestExactCodesAreOptimal(t *testing.T) {
	onEveryManifold(t, func(t *testing.T, m Manifold, rng *rand.Rand) {
		size, dim := m.Dims()
		d := Dictionary{m, randomPoints(m, rng, 43, 1)}
		copy(d.Atom(1), d.Atom(0)) // twins must not upset it
		points := append(randomPoints(m, rng, 9, 1.3), d.Atom(0)...)
		for _, c := range []Coding{{Lambda: 0.5}, {Lambda: 0.01}, {Locality: 0.05}, {}} {
			codes := encode(t, d, c, points)
			require.Equal(t, 10, codes.Len())
			for i := range codes.Len() {
				x, code := row(points, i, size), codes.At(i)
				require.InDelta(t, 1, floats.Sum(Convert[float64](code.Weights)), 1e-4)
				_, _, residual := c.evaluate(d, x, code)
				low, high := math.Inf(-1), math.Inf(1) // what is left for ν
				for j, v := range slices.Collect(slices.Chunk(logs(m, x, d.Atoms), dim)) {
					gradient, cost := 2*floats.Dot(v, residual), c.cost(floats.Dot(v, v))
					from, to := -gradient-cost, -gradient+cost
					if k := slices.Index(code.Atoms, int32(j)); k >= 0 {
						from = -gradient - math.Copysign(cost, float64(code.Weights[k]))
						to = from
					}
					low, high = max(low, from), min(high, to)
				}
				require.LessOrEqual(t, low, high+2e-3*floats.Norm(Convert[float64](code.Weights), 1), "%+v, point %d", c, i)
			}
		}
	})
}

func TestLocalCodesAreNearlyOptimalOverTheNearestAtoms(t *testing.T) {
	onEveryManifold(t, func(t *testing.T, m Manifold, rng *rand.Rand) {
		size, dim := m.Dims()
		d, points := Dictionary{m, randomPoints(m, rng, 50, 1)}, randomPoints(m, rng, 21, 1)
		flatAtoms := logs(m, origin(m), d.Atoms)
		for _, c := range []Coding{{Lambda: 0.5, Nearest: 8}, {Lambda: 0.1, Locality: 0.05, Nearest: 12}, {Lambda: 1, Nearest: 1}} {
			c.Chart = &Chart{Origin: origin(m)}
			codes := encode(t, d, c, points)
			var got, best float64
			for i := range codes.Len() {
				x, code, gaps, order := row(points, i, size), codes.At(i), make([]float64, d.Len()), make([]int, d.Len())
				Distances(Euclidean(dim), gaps, logs(m, origin(m), x), flatAtoms)
				floats.Argsort(gaps, order)
				assert.InDelta(t, gaps[0], codes.Gaps[i], 2e-3)
				assert.InDelta(t, 1, floats.Sum(Convert[float64](code.Weights)), 1e-5)
				for _, j := range code.Atoms {
					assert.LessOrEqual(t, gaps[slices.Index(order, int(j))], gaps[c.Nearest-1]+2e-3)
				}
				near := Dictionary{Manifold: m}
				for _, j := range order[:c.Nearest] {
					near.Atoms = append(near.Atoms, d.Atom(j)...)
				}
				got += c.Objective(d, x, code)
				best += c.Objective(near, x, encode(t, near, Coding{Lambda: c.Lambda, Locality: c.Locality}, x).At(0))
			}
			assert.InEpsilon(t, best, got, 0.03)
		}
	})
}

func TestCodesInTheChartAreThoseOfItsCoordinates(t *testing.T) {
	onEveryManifold(t, func(t *testing.T, m Manifold, rng *rand.Rand) {
		_, dim := m.Dims()
		atoms, points, flat := randomPoints(m, rng, 50, 1), randomPoints(m, rng, 21, 1), Euclidean(dim)
		c := Coding{Lambda: 0.1, Locality: 0.05, Nearest: 8, Chart: &Chart{Origin: origin(flat)}}
		d, coordinates := Dictionary{flat, logs(m, origin(m), atoms)}, logs(m, origin(m), points)
		want := encode(t, d, c, coordinates)
		got := encode(t, Dictionary{m, atoms}, Coding{Lambda: 0.1, Locality: 0.05, Nearest: 8, InChart: true, Chart: &Chart{Origin: origin(m)}}, points)
		for i := range want.Len() {
			x := row(coordinates, i, dim)
			assert.InEpsilon(t, c.Objective(d, x, want.At(i)), c.Objective(d, x, got.At(i)), 0.01)
		}
	})
}

func TestCodesAtTheOriginAreThoseOfTheWholeTangents(t *testing.T) {
	onEveryManifold(t, func(t *testing.T, m Manifold, rng *rand.Rand) {
		_, dim := m.Dims()
		atoms, points := randomPoints(m, rng, 8, 1), randomPoints(m, rng, 21, 1)
		flat, tangents := Dictionary{Euclidean(dim), logs(m, origin(m), atoms)}, logs(m, origin(m), points)
		c := Coding{Lambda: 0.1, Locality: 0.05}
		want := encode(t, flat, c, tangents)

		atOrigin := c
		atOrigin.Nearest, atOrigin.AtOrigin = 8, true
		atOrigin.Chart = &Chart{Origin: origin(m), Projection: make([]float32, dim)} // which loses everything
		got := encode(t, Dictionary{m, atoms}, atOrigin, points)
		var best, reached float64
		for i := range want.Len() {
			best += c.Objective(flat, row(tangents, i, dim), want.At(i))
			reached += c.Objective(flat, row(tangents, i, dim), got.At(i))
		}
		assert.InEpsilon(t, best, reached, 0.03)
	})
}

func TestAPointOnAnAtomIsCodedByIt(t *testing.T) {
	onEveryManifold(t, func(t *testing.T, m Manifold, rng *rand.Rand) {
		for _, atoms := range []int{1, 5} {
			d := Dictionary{m, randomPoints(m, rng, atoms, 1)}
			for _, nearest := range []int{0, 8} {
				c := Coding{Lambda: 0.1, Locality: 0.05, Nearest: nearest, Chart: &Chart{Origin: origin(m)}}
				assert.InDelta(t, 0.1, c.Objective(d, d.Atom(0), encode(t, d, c, d.Atom(0)).At(0)), 1e-3)
			}
		}
	})
}

func TestInvalidPointsSpoilOnlyTheirOwnCodes(t *testing.T) {
	m, rng := SPD(2), rand.New(rand.NewPCG(1, 2))
	d, good := Dictionary{m, randomPoints(m, rng, 11, 1)}, randomPoints(m, rng, 1, 1)
	for _, c := range []Coding{{Lambda: 1}, {Lambda: 1, Nearest: 8, Chart: &Chart{Origin: origin(m)}}} {
		codes := encode(t, d, c, append([]float64{1, 2, 2, 1, math.NaN(), 0, 0, 1}, good...))
		assert.True(t, math.IsNaN(float64(codes.Gaps[0])) && math.IsNaN(float64(codes.Gaps[1])))
		assert.Equal(t, encode(t, d, c, good).At(0), codes.At(2))
	}
}

func TestNewCoderRefusesBadInput(t *testing.T) {
	_, err := NewCoder(Dictionary{SPD(1), []float64{1, -1}}, Coding{})
	require.ErrorContains(t, err, "atom 1: it is not positive definite")
	_, err = NewCoder(Dictionary{SPD(1), []float64{1}}, Coding{Nearest: 4})
	require.ErrorContains(t, err, "needs a chart")
}

func BenchmarkEncode(b *testing.B) {
	m, rng := SPD(5), rand.New(rand.NewPCG(1, 2))
	d, points := Dictionary{m, randomPoints(m, rng, 160, 2)}, Convert[float32](randomPoints(m, rng, 1024, 2))
	for name, c := range map[string]Coding{
		"exact":   {Lambda: 0.5},
		"nearest": {Lambda: 0.5, Nearest: 8, Chart: &Chart{Origin: origin(m)}},
	} {
		b.Run(name, func(b *testing.B) {
			coder, err := NewCoder(d, c)
			require.NoError(b, err)
			b.ReportAllocs()
			var codes Codes
			for b.Loop() {
				codes.Reset()
				coder.Encode(&codes, points)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(1024*b.N), "ns/point")
		})
	}
}
