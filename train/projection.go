package train

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"streamcode/internal/linalg"
	"streamcode/riemann"
)

// discriminants returns the rows of a chart of at most the given dimension, in
// which a surface varies little and surfaces differ much.
//
// What should not matter is the scatter N of blocks within one picture, under
// all its distortions, and some of that between the pictures of a class. The
// rows are the leading solutions of Tv = λ(N+γI)v, where T is the whole scatter.
// They are scaled so that N becomes about I/dimension.
func (f *space) discriminants(views []view, dimension int) ([]float32, error) {
	const (
		maxPoints = 12000
		between   = 0.3  // the share of the scatter between a class's pictures that is in N
		shrinkage = 0.05 // γ, as a share of N's mean eigenvalue
	)
	points, from := f.pick(views, maxPoints)
	rows := f.rows(points)
	items, classes := groupsOf(from, func(v view) int { return v.item }), groupsOf(from, func(v view) int { return v.class })
	riemann.Centre(rows, f.dim, make([]int, len(points)))
	total := scatterOfMeans(riemann.Centre(rows, f.dim, classes), f.dim, classes)
	nuisance := scatterOfMeans(riemann.Centre(rows, f.dim, items), f.dim, items)
	total.AddSym(total, nuisance)
	nuisance.ScaleSym(between, nuisance)
	withinItems := linalg.Scatter(rows, f.dim)
	total.AddSym(total, withinItems)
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

// scatterOfMeans returns the scatter of rows that each equal the mean of their group.
// It overwrites means.
func scatterOfMeans(means []float32, dim int, groups []int) *mat.SymDense {
	sizes := make([]float64, len(means)/dim)
	for _, group := range groups {
		sizes[group]++
	}
	var rows []float32
	for group, size := range sizes {
		if mean := means[group*dim:][:dim]; size > 0 {
			blas32.Scal(float32(math.Sqrt(size/float64(len(groups)))), linalg.Vector(mean))
			rows = append(rows, mean...)
		}
	}
	scatter := linalg.Scatter(rows, dim)
	scatter.ScaleSym(float64(len(rows)/dim), scatter)
	return scatter
}
