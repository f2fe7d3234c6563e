package train

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"streamcode/internal/simd"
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
	points, from := f.pick(views, int(K("covn", 12000)))
	rows := f.rows(points)
	blocks := slices.Clone(rows)
	items, classes := groupsOf(from, func(v view) int { return v.item }), groupsOf(from, func(v view) int { return v.class })
	subtractMeans(blocks, f.dim, items)
	withinItems := scatter(blocks, f.dim)
	subtractMeans(rows, f.dim, make([]int, len(points)))
	total := scatter(rows, f.dim)
	subtractMeans(rows, f.dim, classes)
	nuisance := scatter(rows, f.dim)

	between := K("beta", 0.3)
	nuisance.ScaleSym(between, nuisance)
	withinItems.ScaleSym(1-between, withinItems)
	nuisance.AddSym(nuisance, withinItems)
	ridge := K("gamma", 0.05) * max(mat.Trace(nuisance), 0.01) / float64(f.dim)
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

// scatter returns the mean of xxᵀ over the rows x.
func scatter(rows []float32, dim int) *mat.SymDense {
	const chunk = 256 // rows, summed in float32
	n, sums := len(rows)/dim, make([]float64, dim*dim)
	columns, products := make([]simd.Vec, dim*chunk/simd.Lanes), make([]simd.Vec, dim)
	across := make([]simd.Vec, chunk)
	for part := range slices.Chunk(rows, chunk*dim) {
		count, flat := len(part)/dim, simd.Floats(columns)
		for i := range count {
			for j, v := range part[i*dim:][:dim] {
				flat[j*chunk+i] = v
			}
		}
		for first := 0; first < dim; first += simd.Lanes {
			width := min(simd.Lanes, dim-first)
			for i := range count {
				copy(across[i][:width], part[i*dim+first:])
			}
			simd.Project(products[:first+width], flat, chunk, across[:count])
			for i := range first + width {
				for lane, v := range products[i][:width] {
					sums[i*dim+first+lane] += float64(v) / float64(n)
				}
			}
		}
	}
	return mat.NewSymDense(dim, sums)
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
