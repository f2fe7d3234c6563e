package simd

import (
	"math"
	"slices"
)

// A wide vector has its lanes in float64.
type wide [Lanes]float64

// logByJacobi is Log for a b = wg whose square float32 cannot resolve. It turns
// pairs of b's columns until all are orthogonal, which leaves bbᵀ as it is. Then
// log bbᵀ = Σ uuᵀ·log ‖c‖² over the columns c, with u = c/‖c‖.
func (s *SPD) logByJacobi(dst, w, g []Vec) {
	const maxSweeps, settled = 30, 1e-6 // a squared cosine, which the sweep that sees it squares again
	n := s.n
	if s.columns == nil {
		s.columns, s.unit, s.scaled = make([]wide, n*n), make([]Vec, n), make([]Vec, n)
	}
	column := func(j int) []wide { return s.columns[j*n:][:n] }
	clear(s.columns)
	for j := range n {
		for i := j; i < n; i++ {
			for k := j; k <= i; k++ {
				sum, a, b := &s.columns[j*n+i], &w[Triangle(i)+k], &g[Triangle(k)+j]
				for l := range Lanes {
					sum[l] += float64(a[l]) * float64(b[l])
				}
			}
		}
	}
	for range maxSweeps {
		s.cosines = wide{}
		for gap := 1; gap < n; gap++ {
			for j := range n - gap {
				rotate(column(j), column(j+gap), &s.cosines)
			}
		}
		if !slices.ContainsFunc(s.cosines[:], func(squared float64) bool { return squared > settled }) {
			break
		}
	}

	clear(dst)
	for j := range n {
		c := column(j)
		for l := range Lanes {
			var squared float64
			for i := range c {
				squared += c[i][l] * c[i][l]
			}
			scale, weight := 1/math.Sqrt(squared), float32(math.Sqrt2*math.Log(squared))
			for i := range c {
				u := float32(scale * c[i][l])
				s.unit[i][l], s.scaled[i][l] = u, weight*u
			}
		}
		for i := range n {
			AddScaled(dst[Triangle(i):][:i+1], &s.scaled[i], s.unit)
		}
	}
	s.scale.Fill(1 / math.Sqrt2)
	for i := range n {
		diagonal := dst[Triangle(i)+i:][:1]
		Scale(diagonal, &s.scale, diagonal)
	}
}

var rotate = rotateGo

// rotateGo turns p and q in their plane until they are orthogonal, and adds the
// squared cosine that was between them to cosines.
func rotateGo(p, q []wide, cosines *wide) {
	for l := range Lanes {
		var pp, qq, pq float64
		for i := range p {
			pp, qq, pq = pp+p[i][l]*p[i][l], qq+q[i][l]*q[i][l], pq+p[i][l]*q[i][l]
		}
		cosines[l] += pq * pq / (pp * qq)
		half := (qq - pp) / 2
		tan := pq / (half + math.Copysign(math.Sqrt(half*half+pq*pq+1e-300), half))
		cos := 1 / math.Sqrt(1+tan*tan)
		for i := range p {
			p[i][l], q[i][l] = cos*(p[i][l]-tan*q[i][l]), cos*(q[i][l]+tan*p[i][l])
		}
	}
}
