package simd

import "math"

// A transposeScratch is the working memory of logByTranspose.
type transposeScratch struct {
	w, g   []Vec // flipped
	shifts []shift
	sum    []Vec // S, flipped
	square []Vec // S, unpacked
	left   []Vec // a row of bS
	row    []Vec // a row of bSbᵀ
}

func newTransposeScratch(n int) *transposeScratch {
	vecs := func(n int) []Vec { return make([]Vec, n) }
	return &transposeScratch{
		w: vecs(Triangle(n)), g: vecs(Triangle(n)), sum: vecs(Triangle(n)), square: vecs(n * n), left: vecs(n), row: vecs(n),
	}
}

// logByTranspose is Log for a b = wg whose columns differ widely in size, as
// when g is a flat block's. Then float32 can resolve bᵀb, though not m = bbᵀ.
// Each term of a rule is a multiple of m(m+βI)⁻¹ = b(bᵀb+βI)⁻¹bᵀ, so the terms
// add up to bSbᵀ for one sum S of inverses. It reports whether that worked.
func (s *SPD) logByTranspose(dst, w, g []Vec) bool {
	if s.byTranspose == nil {
		s.byTranspose = newTransposeScratch(s.n)
	}
	n, t := s.n, s.byTranspose
	s.flip(t.w, w)
	s.flip(t.g, g)
	rule := s.chooseRule(dst, t.g, t.w)
	if rule == nil {
		return false
	}

	// Where Log adds α/2·I − αβ(m+βI)⁻¹, this adds α·m(m+βI)⁻¹ − α/2·I.
	var offset float32
	t.shifts = t.shifts[:0]
	for _, term := range rule.shifts {
		alpha := 2 * term.offset
		t.shifts = append(t.shifts, shift{beta: term.beta, on: alpha, off: alpha})
		offset -= term.offset
	}
	clear(t.sum)
	s.addInverses(t.sum, s.m, t.shifts)
	Scale(t.sum, &s.relation.scale, t.sum)
	for i := range n {
		for j := range i + 1 {
			entry := &t.sum[s.flipped(i, j)]
			t.square[i*n+j], t.square[j*n+i] = *entry, *entry
		}
	}

	s.multiply(w, g)
	s.scale.Fill(math.Sqrt2)
	for i := range n {
		left, row, out := t.left[:i+1], t.row[:i+1], dst[Triangle(i):]
		Dots(left, t.square, n, s.product[i*n:][:i+1])
		Dots(row, s.product, n, left)
		Scale(out[:i], &s.scale, row)
		for l := range Lanes {
			out[i][l] += row[i][l] + offset
		}
	}
	return true
}

// flip mirrors a packed matrix in its antidiagonal. That transposes it, and
// reverses the order of its rows and columns, so a lower triangle stays one.
func (s *SPD) flip(dst, src []Vec) {
	for i := range s.n {
		for j := range i + 1 {
			dst[s.flipped(i, j)] = src[Triangle(i)+j]
		}
	}
}

// flipped returns where flip puts entry (i, j).
func (s *SPD) flipped(i, j int) int { return Triangle(s.n-1-j) + s.n - 1 - i }
