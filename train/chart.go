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
	"streamcode/train/sample"
)

// A chartStage learns a chart from some crops of a sample. It may return nil.
type chartStage func(t *tangents, crops sample.Crops) (*riemann.Chart, error)

func noChart(*tangents, sample.Crops) (*riemann.Chart, error) { return nil, nil }

func identityChart(t *tangents, _ sample.Crops) (*riemann.Chart, error) {
	return &riemann.Chart{Origin: t.origin}, nil
}

// A projector returns the rows of a chart's projection. It overwrites the selection.
type projector func(selection) ([]float32, error)

func projectedChart(project projector) chartStage {
	const maxPoints = 12000
	return func(t *tangents, crops sample.Crops) (*riemann.Chart, error) {
		projection, err := project(t.choose(crops, maxPoints))
		return &riemann.Chart{Origin: t.origin, Projection: projection}, err
	}
}

// discriminants finds at most so many directions in which a surface varies
// little and surfaces differ much.
//
// What should not matter is the scatter N of blocks within one picture, under
// all its distortions, and some of that between the pictures of a class. The
// rows are the leading solutions of Tv = λ(N+γI)v, where T is the whole scatter.
// They are scaled so that N becomes about I/dimension. Where the points may be
// few beside their dimension, prior adds prior/n to γ for n points.
func discriminants(dimension int, prior float64) projector {
	const (
		between   = 0.3  // the share of the scatter between a class's pictures that is in N
		shrinkage = 0.05 // γ, as a share of N's mean eigenvalue
	)
	return func(s selection) ([]float32, error) {
		n := len(s.classes)
		riemann.Centre(s.rows, s.dim, make([]int, n))
		betweenClasses := removeMeans(s, s.classes)
		betweenItems := removeMeans(s, s.items)
		withinItems := linalg.Scatter(s.rows, s.dim)

		var total, nuisance mat.SymDense
		total.AddSym(betweenClasses, betweenItems)
		total.AddSym(&total, withinItems)
		nuisance.ScaleSym(between, betweenItems)
		nuisance.AddSym(&nuisance, withinItems)
		ridge := shrinkage*max(mat.Trace(&nuisance), 0.01)/float64(s.dim) + prior/float64(n)
		for i := range s.dim {
			nuisance.SetSym(i, i, nuisance.At(i, i)+ridge)
		}
		return leadingEigenvectors(&total, &nuisance, min(dimension, s.dim))
	}
}

// leadingEigenvectors returns, as rows, the k leading solutions of Av = λBv, with vᵀBv = 1/k.
func leadingEigenvectors(a, b *mat.SymDense, k int) ([]float32, error) {
	// With B = UᵀU, the problem is the symmetric one for U⁻ᵀAU⁻¹.
	var cholesky mat.Cholesky
	if !cholesky.Factorize(b) {
		return nil, errors.New("the descriptors' scatter is not positive definite")
	}
	dim, whitened := a.SymmetricDim(), mat.DenseCopyOf(a)
	upper := cholesky.RawU().(mat.RawTriangular).RawTriangular()
	blas64.Trsm(blas.Left, blas.Trans, 1, upper, whitened.RawMatrix())
	blas64.Trsm(blas.Right, blas.NoTrans, 1, upper, whitened.RawMatrix())
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(dim, whitened.RawMatrix().Data), true) {
		return nil, errors.New("the descriptors' scatter has no eigenvectors")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	leading := mat.DenseCopyOf(vectors.Slice(0, dim, dim-k, dim).T())
	blas64.Trsm(blas.Right, blas.Trans, 1/math.Sqrt(float64(k)), upper, leading.RawMatrix())
	return riemann.Convert[float32](leading.RawMatrix().Data), nil
}

// removeMeans subtracts from each row of s the mean of its group. It returns the scatter of what it took away.
func removeMeans(s selection, groups []int) *mat.SymDense {
	dim := s.dim
	means := riemann.Centre(s.rows, dim, groups)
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
