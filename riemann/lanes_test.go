package riemann

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// fastLogError returns the largest error of the float32 logarithm, over 1 + distance.
func fastLogError(t *testing.T, m Manifold, x, points []float64) (worst float64) {
	t.Helper()
	_, dim := m.Dims()
	want := logs(m, rounded(x), rounded(points))
	got := make([]float32, len(want))
	(&Chart{Origin: x}).Coordinates(m, got, Convert[float32](points))
	for i := range count(want, dim) {
		miss := floats.Distance(row(want, i, dim), Convert[float64](row(got, i, dim)), 2)
		require.False(t, math.IsNaN(miss))
		worst = max(worst, miss/(1+floats.Norm(row(want, i, dim), 2)))
	}
	return worst
}

func TestFastLogMatchesFloat64(t *testing.T) {
	onEveryManifold(t, func(t *testing.T, m Manifold, rng *rand.Rand) {
		x := randomPoints(m, rng, 1, 1)
		for _, spread := range []float64{0.01, 1, 3} {
			assert.Less(t, fastLogError(t, m, x, append(randomPoints(m, rng, 42, spread), x...)), 3e-4)
		}
	})
}

func TestFastSphereLogNearTheAntipode(t *testing.T) {
	for _, angle := range []float64{2, 2.9, 3, 3.1, math.Pi} {
		assert.Less(t, fastLogError(t, Sphere(3), []float64{1, 0, 0}, []float64{math.Cos(angle), math.Sin(angle), 0}), 1e-4)
	}
}

// conditioned returns a matrix with random eigenvectors and the given condition
// number, whose rows and columns are then scaled by up to grading.
func conditioned(rng *rand.Rand, n int, condition, grading float64) []float64 {
	var qr mat.QR
	var root, x mat.Dense
	qr.Factorize(mat.NewDense(n, n, normals(rng, n*n, 1)))
	qr.QTo(&root)
	for i := range n {
		floats.Scale(math.Pow(grading, rng.Float64()), root.RawRowView(i))
	}
	root.Apply(func(_, j int, v float64) float64 { return v * math.Pow(condition, -0.5*float64(j)/float64(n-1)) }, &root)
	x.Mul(&root, root.T())
	return x.RawMatrix().Data
}

// This is the bound that the package comment states.
func TestFastLogOnIllConditionedPairs(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for _, n := range []int{2, 3, 4, 5, 6, 7, 8, 12} {
		worst := 0.0
		for _, grading := range []float64{1, 1e3} {
			for _, first := range []float64{1, 1e2, 1e4, 1e6} {
				x := conditioned(rng, n, first, grading)
				points := walk(SPD(n), x, normals(rng, 8*n*(n+1)/2, 0.1))
				for i := range 28 {
					points = append(points, conditioned(rng, n, math.Pow(10, float64(i%7)), grading)...)
				}
				worst = max(worst, fastLogError(t, SPD(n), x, points))
			}
		}
		t.Logf("%d×%[1]d: %.2g", n, worst)
		assert.Less(t, worst, 1e-3)
	}
}

func TestFastLogOnFlatBlocks(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for _, brightness := range []float64{0, 0.01, 1} {
		flat := scaled(1e-6, origin(SPD(5)))
		flat[0] += brightness * brightness
		for range 10 {
			textured := conditioned(rng, 5, 1e3, 1)
			assert.Less(t, fastLogError(t, SPD(5), flat, append(textured, flat...)), 2e-4)
			assert.Less(t, fastLogError(t, SPD(5), textured, flat), 2e-4)
		}
	}
}

func BenchmarkSPDLog(b *testing.B) {
	for _, n := range []SPD{5, 6, 8, 12, 32} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			batch := newBatch(n)
			mapper := newMapper(&Chart{Origin: origin(n)}, n, batch)
			batch.load(Convert[float32](randomPoints(n, rand.New(rand.NewPCG(1, 2)), 8, 2)))
			for b.Loop() {
				mapper.locate(batch)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(8*b.N), "ns/log")
		})
	}
}
