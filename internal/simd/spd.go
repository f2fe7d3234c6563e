package simd

import "math"

// spdKernels are the kernels for matrices of one size, fully unrolled.
type spdKernels struct {
	factor      func(g, w, x *Vec)
	relate      func(dst, m, w, g *Vec, r *relation)
	addInverses func(dst, m *Vec, shifts []shift)
}

var unrolled = map[int]*spdKernels{}

// SPD computes with batches of symmetric positive definite matrices of one
// size. Matrices are packed unless stated. It holds scratch space, and so
// serves one goroutine.
type SPD struct {
	n        int
	kernels  *spdKernels // nil where the twins, which take any size, are used
	relation relation
	m        []Vec
	scale    Vec

	transposed, product []Vec // unpacked, for multiply
	byTranspose         *transposeScratch

	// For the twins.
	inverse, column []Vec
	g, w            []float64

	// For logByJacobi.
	columns      []wide
	cosines      wide
	unit, scaled []Vec
}

// NewSPD prepares for n×n matrices.
func NewSPD(n int) *SPD {
	s := &SPD{n: n, kernels: unrolled[n], m: make([]Vec, Triangle(n))}
	s.transposed, s.product = make([]Vec, n*n), make([]Vec, n*n)
	if s.kernels == nil {
		s.inverse, s.column = make([]Vec, Triangle(n)), make([]Vec, n)
		s.g, s.w = make([]float64, Triangle(n)), make([]float64, Triangle(n))
	}
	return s
}

// Factor sets g to the Cholesky factor of the unpacked x = ggᵀ, and w to g⁻¹.
// It works in float64, so that it succeeds on all that float32 can hold.
func (s *SPD) Factor(g, w, x []Vec) {
	n := s.n
	g, w, x = g[:len(s.m)], w[:len(s.m)], x[:n*n]
	if s.kernels != nil {
		s.kernels.factor(&g[0], &w[0], &x[0])
		return
	}
	for l := range Lanes {
		for i := range n {
			gi, wi := s.g[Triangle(i):][:i+1], s.w[Triangle(i):][:i+1]
			clear(wi)
			for j := range gi {
				sum := float64(x[i*n+j][l])
				for k, gjk := range s.g[Triangle(j):][:j] {
					sum -= gi[k] * gjk
				}
				if j == i {
					gi[i] = math.Sqrt(sum)
					break
				}
				gi[j] = sum / s.g[Triangle(j)+j]
				for k, wjk := range s.w[Triangle(j):][:j+1] {
					wi[k] -= gi[j] * wjk
				}
			}
			wi[i] = 1
			for k := range wi {
				wi[k] /= gi[i]
			}
		}
		SetLane(g, s.g, l)
		SetLane(w, s.w, l)
	}
}

// A shift is the term (m+beta·I)⁻¹, weighted on and off the diagonal, plus offset·I.
type shift struct{ beta, on, off, offset float32 }

var plainInverse = []shift{{on: 1, off: 1}}

// Invert sets dst to m⁻¹.
func (s *SPD) Invert(dst, m []Vec) {
	clear(dst[:len(s.m)])
	s.addInverses(dst, m, plainInverse)
}

func (s *SPD) addInverses(dst, m []Vec, shifts []shift) {
	dst, m = dst[:len(s.m)], m[:len(s.m)]
	if s.kernels != nil {
		s.kernels.addInverses(&dst[0], &m[0], shifts)
		return
	}
	for _, t := range shifts {
		s.negatedInverse(m, t.beta)
		s.scale.Fill(-t.off)
		AddScaled(dst, &s.scale, s.inverse)
		for i := range s.n {
			sum, term := &dst[Triangle(i)+i], &s.inverse[Triangle(i)+i]
			for l := range Lanes {
				sum[l] += t.offset + (t.off-t.on)*term[l]
			}
		}
	}
}

// negatedInverse sets s.inverse to −(m+beta·I)⁻¹.
func (s *SPD) negatedInverse(m []Vec, beta float32) {
	copy(s.inverse, m)
	sweep(s.inverse, s.column, beta)
}

var sweep = sweepGo

// sweepGo replaces a by −(a+beta·I)⁻¹, by sweeping each pivot. column is scratch, as long as a's side.
func sweepGo(a, column []Vec, beta float32) {
	for k := range column {
		entry := func(i int) *Vec { return &a[Triangle(max(i, k))+min(i, k)] }
		for i := range column {
			column[i] = *entry(i)
		}
		var reciprocal, factor Vec
		for l, pivot := range column[k] {
			reciprocal[l] = 1 / (pivot + beta)
		}
		for i := range column {
			for l := range Lanes {
				factor[l] = -column[i][l] * reciprocal[l]
			}
			row := a[Triangle(i):][:i+1]
			combineGo(row, &one, row, &factor, column)
		}
		column[k] = Broadcast(-1)
		for i := range column {
			e := entry(i)
			for l := range Lanes {
				e[l] = column[i][l] * reciprocal[l]
			}
		}
	}
}
