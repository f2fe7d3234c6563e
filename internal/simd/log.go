package simd

import "math"

// A logRule approximates log λ to 1e-4 by a sum of shifts, for all λ between
// 1/√spread and √spread.
type logRule struct {
	spread float32
	shifts []shift
}

// A relation describes the matrices m whose logarithms are wanted.
type relation struct {
	// spread is ‖m‖·‖m⁻¹‖, which bounds the ratio of m's eigenvalues.
	spread Vec
	// coupling is Σ mᵢᵢ·(m⁻¹)ᵢᵢ, by which rounding errors grow. It is blind to
	// the scale of rows and columns, so it stays small for flat blocks.
	coupling Vec
	// scale centres m's spectrum on 1.
	scale Vec
}

// maxCoupling keeps the rounding errors of Log near 1e-3.
const maxCoupling = 1e4

// Log sets dst to the logarithm of m = (wg)(wg)ᵀ, for lower triangular w and g,
// with its off-diagonal entries times √2. It needs no eigenvectors: m is scaled
// to centre its spectrum on 1, and then log m ≈ c·I − Σₖ αₖ(m+βₖI)⁻¹, with as few
// terms as the widest spectrum in the batch allows. Where float32 cannot resolve
// some m, as for a flat or saturated block, the batch takes a slower way.
func (s *SPD) Log(dst, w, g []Vec) {
	dst, w, g = dst[:len(s.m)], w[:len(s.m)], g[:len(s.m)]
	if rule := s.chooseRule(dst, w, g); rule != nil {
		s.addInverses(dst, s.m, rule.shifts)
	} else if !s.logByTranspose(dst, w, g) {
		s.logByJacobi(dst, w, g)
	}
}

// chooseRule calls relate, and returns the shortest rule that suits every lane.
// It returns nil if float32 cannot resolve some m.
func (s *SPD) chooseRule(dst, w, g []Vec) *logRule {
	if s.kernels != nil {
		s.kernels.relate(&dst[0], &s.m[0], &w[0], &g[0], &s.relation)
	} else {
		s.relate(dst, w, g)
	}
	// Positive numbers order as their bits do, and NaN comes above them all.
	var widest uint32
	spreadLimit := math.Float32bits(logRules[len(logRules)-1].spread)
	for l := range Lanes {
		spread := math.Float32bits(s.relation.spread[l])
		coupling := math.Float32bits(s.relation.coupling[l])
		switch {
		case spread <= spreadLimit && coupling <= math.Float32bits(maxCoupling):
			widest = max(widest, spread)
		case !isFactor(w, l) || !isFactor(g, l): // there is no logarithm to resolve
		default:
			return nil
		}
	}
	rule := 0
	for logRules[rule].spread < math.Float32frombits(widest) {
		rule++
	}
	return &logRules[rule]
}

// isFactor reports whether a lane of t comes from a factorisation that succeeded.
func isFactor(t []Vec, lane int) bool {
	// A failure spoils the last entry, which flip makes the first.
	return !math.IsNaN(float64(t[0][lane] + t[len(t)-1][lane]))
}

// multiply sets the rows of s.product to those of the lower triangle wg.
func (s *SPD) multiply(w, g []Vec) {
	n := s.n
	for i := range n {
		for j := range i + 1 {
			s.transposed[j*n+i] = g[Triangle(i)+j]
		}
	}
	for i := range n {
		Dots(s.product[i*n:][:i+1], s.transposed, n, w[Triangle(i):][:i+1])
	}
}

// relate fills in s.relation, sets s.m to m/c and dst to log(c)·I, where c is
// the centre of m's spectrum.
func (s *SPD) relate(dst, w, g []Vec) {
	n := s.n
	s.multiply(w, g)
	for i := range n {
		Dots(s.m[Triangle(i):][:i+1], s.product, n, s.product[i*n:][:i+1])
	}
	s.negatedInverse(s.m, 0)
	top, inverseTop := s.norm(s.m), s.norm(s.inverse)
	var logCentre Vec
	for l := range Lanes {
		s.relation.spread[l] = top[l] * inverseTop[l]
		s.relation.scale[l] = sqrt(inverseTop[l] / top[l])
		logCentre[l] = float32(-math.Log(float64(s.relation.scale[l])))
	}
	clear(dst)
	s.relation.coupling = Vec{}
	for i := range n {
		d := Triangle(i) + i
		dst[d] = logCentre
		for l := range Lanes {
			s.relation.coupling[l] += s.m[d][l] * abs(s.inverse[d][l])
		}
	}
	Scale(s.m, &s.relation.scale, s.m)
}

// norm returns the Frobenius norm of m.
func (s *SPD) norm(m []Vec) Vec {
	Dots(s.column[:1], m, 0, m)
	var norm Vec
	for l, triangle := range s.column[0] {
		sum := 2 * triangle
		for i := range s.n {
			sum -= m[Triangle(i)+i][l] * m[Triangle(i)+i][l]
		}
		norm[l] = sqrt(sum)
	}
	return norm
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
