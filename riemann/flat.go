package riemann

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"streamcode/internal/simd"
	"streamcode/internal/sparse"
)

// A Rule says what kind of code a point gets. All but Affine are Euclidean,
// after Coates and Ng: they see the point x and the atoms aⱼ in a Chart.
type Rule string

// The rules.
const (
	Affine   Rule = ""                // the Riemannian code of the package comment
	OneHot   Rule = "kmeans"          // 1 for the nearest atom
	Triangle Rule = "kmeans-triangle" // wⱼ = max(0, mean(z) − zⱼ), with zⱼ = ‖x − aⱼ‖
	Lasso    Rule = "lasso"           // the w that minimises ½‖x − Σ wⱼaⱼ‖² + λ‖w‖₁
)

// FlatRules lists the Euclidean rules.
var FlatRules = []Rule{OneHot, Triangle, Lasso}

// LearnFlat returns at most k atoms that suit a Euclidean rule, for vectors of
// length dim: centroids or, for the Lasso, atoms of length at most 1.
func (c Coding) LearnFlat(ctx context.Context, vectors []float32, dim, k int, rng *rand.Rand) ([]float32, error) {
	const lloydRounds, lassoRounds = 20, 150
	if c.Rule != Lasso {
		_, clusters := KMeans(clipped(vectors, dim), dim, k, lloydRounds, rng)
		return Centroids(vectors, dim, clusters), ctx.Err()
	}
	var atoms []float32
	for range k {
		atoms = append(atoms, row(vectors, rng.IntN(count(vectors, dim)), dim)...)
	}
	return atoms, sparse.LearnLasso(ctx, atoms, vectors, dim, c.Lambda, lassoRounds, rng)
}

// clipped shortens the vectors that are longer than their root mean square.
// Whitening leaves a few very long ones, which would each get an atom of their own.
func clipped(vectors []float32, dim int) []float32 {
	all := Convert[float64](vectors)
	limit := floats.Norm(all, 2) / math.Sqrt(float64(count(all, dim)))
	for v := range slices.Chunk(all, dim) {
		if length := floats.Norm(v, 2); length > limit {
			floats.Scale(limit/length, v)
		}
	}
	return Convert[float32](all)
}

// A flatSolver codes by a Euclidean rule.
type flatSolver struct {
	coding  Coding
	index   index
	search  search
	pursuit *sparse.Pursuit // for the Lasso
	x, z    []float32
	atoms   []int32
}

func newFlatSolvers(d Dictionary, c Coding) func() solver {
	atoms, dim := c.Chart.AtomCoordinates(d), c.Chart.Dim(d.Manifold)
	in := newIndex(atoms, dim)
	var linear *sparse.Dictionary
	if c.Rule == Lasso {
		linear = sparse.NewDictionary(atoms, dim)
	}
	return func() solver {
		s := &flatSolver{coding: c, index: in, x: make([]float32, dim), z: make([]float32, d.Len()), atoms: make([]int32, d.Len())}
		if linear != nil {
			s.pursuit = linear.NewPursuit()
		}
		return s
	}
}

func (s *flatSolver) solve(dst *Codes, _ *batch, n int, coordinates []simd.Vec) {
	s.search.run(s.index, coordinates, 1)
	for lane := range n {
		nearest := s.search.nearest[0][lane]
		switch s.coding.Rule {
		case Triangle:
			s.triangle(dst, lane)
		case Lasso:
			simd.Lane(s.x, coordinates, lane)
			atoms, weights := s.pursuit.Lasso(s.x, s.coding.Lambda)
			for i, j := range atoms {
				dst.add(j, weights[i])
			}
		default:
			dst.add(nearest, 1)
		}
		dst.finish(nearest, s.search.least(lane))
	}
}

// triangle has no branch on a distance, as half of them would be mispredicted.
func (s *flatSolver) triangle(dst *Codes, lane int) {
	const sign = 1 << 31
	z, atoms := s.z, s.atoms
	var sum float32
	for j := range z {
		squared := math.Float32frombits(math.Float32bits(s.search.squared[j][lane]) &^ sign) // rounding may leave it just below 0
		z[j] = float32(math.Sqrt(float64(squared)))
		sum += z[j]
	}
	mean, kept := sum/float32(len(z)), uint32(0)
	for j, distance := range z {
		atoms[kept], z[kept] = int32(j), mean-distance
		kept += math.Float32bits(distance-mean) / sign
	}
	dst.all.Atoms = append(dst.all.Atoms, atoms[:kept]...)
	dst.all.Weights = append(dst.all.Weights, z[:kept]...)
}
