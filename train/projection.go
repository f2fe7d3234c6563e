package train

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"streamcode/internal/linalg"
	"streamcode/riemann"
)

// projection returns the rows of a chart of at most the given dimension, in
// which a surface varies little and surfaces differ much.
//
// What should not matter is the scatter N of blocks within one picture, under
// all its distortions, and some of that between the pictures of a class. The
// rows are the leading solutions of Tv = λ(N+γI)v, where T is the whole scatter.
// They are scaled so that N becomes about I/dimension.
func (f *space) projection(views []view, dimension int) ([]float32, error) {
	const (
		maxPoints = 12000
		between   = 0.3  // the share of the scatter between a class's pictures that is in N
		shrinkage = 0.05 // γ, as a share of N's mean eigenvalue
	)
	points, from := f.pick(views, maxPoints)
	rows := f.rows(points)
	blocks := slices.Clone(rows)
	items, classes := groupsOf(from, func(v view) int { return v.item }), groupsOf(from, func(v view) int { return v.class })
	subtractMeans(blocks, f.dim, items)
	withinItems := linalg.Scatter(blocks, f.dim)
	subtractMeans(rows, f.dim, make([]int, len(points)))
	total := linalg.Scatter(rows, f.dim)
	subtractMeans(rows, f.dim, classes)
	nuisance := linalg.Scatter(rows, f.dim)

	nuisance.ScaleSym(between, nuisance)
	withinItems.ScaleSym(1-between, withinItems)
	nuisance.AddSym(nuisance, withinItems)
	ridge := shrinkage * max(mat.Trace(nuisance), 0.01) / float64(f.dim)
	if f.bare { // which may be few beside their dimension; balance made N's trace 1
		ridge += 1 / float64(len(points))
	}
	for i := range f.dim {
		nuisance.SetSym(i, i, nuisance.At(i, i)+ridge)
	}

	// With N+γI = UᵀU, the problem is the symmetric one for U⁻ᵀTU⁻¹.
	var cholesky mat.Cholesky
	var eigen mat.EigenSym
	if !cholesky.Factorize(nuisance) {
		return nil, errors.New("the descriptors' scatter is not positive definite")
	}
	upper, whitened := cholesky.RawU().(mat.RawTriangular).RawTriangular(), mat.DenseCopyOf(total)
	blas64.Trsm(blas.Left, blas.Trans, 1, upper, whitened.RawMatrix())
	blas64.Trsm(blas.Right, blas.NoTrans, 1, upper, whitened.RawMatrix())
	if !eigen.Factorize(mat.NewSymDense(f.dim, whitened.RawMatrix().Data), true) {
		return nil, errors.New("the descriptors' scatter has no eigenvectors")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	dimension = min(dimension, f.dim)
	leading := mat.DenseCopyOf(vectors.Slice(0, f.dim, f.dim-dimension, f.dim).T())
	blas64.Trsm(blas.Right, blas.Trans, 1/math.Sqrt(float64(dimension)), upper, leading.RawMatrix())
	return riemann.Convert[float32](leading.RawMatrix().Data), nil
}

// project returns the rows of length dim times a projection, which may be nil.
func project(rows, projection []float32, dim int) []float32 {
	if projection == nil {
		return rows
	}
	chart := riemann.Chart{Origin: make([]float64, dim), Projection: projection}
	coordinates := make([]float32, len(rows)/dim*len(projection)/dim)
	chart.Coordinates(riemann.Euclidean(dim), coordinates, rows)
	return coordinates
}
