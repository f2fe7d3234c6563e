package riemann

import "streamcode/internal/simd"

const (
	admmSteps = 12
	// An atom's step is stepShare of its squared distance, plus stepFloor of the
	// mean of those, for a point that lies on an atom.
	stepShare, stepFloor = 0.2, 0.002
)

// An admm solves eight small coding problems at once. Each step minimises
// wᵀQw + (w−v)ᵀR(w−v) subject to Σw = 1, which is w = F·Rv + f, and then
// shrinks towards zero.
type admm struct {
	k                int
	lambda, locality float32
	spd              *simd.SPD
	state            []simd.Split
	inverse          []simd.Vec // P = (Q+R)⁻¹, packed
	affine           []simd.Vec // rows of (F, f)
	pull             []simd.Vec // (Rv, 1)
	sums, w          []simd.Vec
}

func newADMM(k int, c Coding) *admm {
	vecs := func(n int) []simd.Vec { return make([]simd.Vec, n) }
	return &admm{
		k: k, lambda: float32(c.Lambda), locality: float32(c.Locality),
		spd: simd.NewSPD(k), state: make([]simd.Split, k),
		inverse: vecs(simd.Triangle(k)), affine: vecs(k * (k + 1)), pull: vecs(k + 1), sums: vecs(k + 1), w: vecs(k),
	}
}

// minimise returns the weights for the packed Gram matrix Q, which it overwrites.
func (a *admm) minimise(gram []simd.Vec) []simd.Vec {
	a.chooseSteps(gram)
	a.spd.Invert(a.inverse, gram)
	a.foldConstraint()
	clear(a.pull[:a.k])
	for range admmSteps {
		simd.Dots(a.w, a.affine, a.k+1, a.pull)
		simd.Shrink(a.pull, a.w, a.state)
	}
	// The sparse copy sums to 1 only in the limit.
	for lane := range simd.Lanes {
		var sum float32
		for j := range a.state {
			sum += a.state[j].Z[lane]
		}
		if sum > 0.1 {
			scale := 1 / sum
			for j := range a.state {
				a.w[j][lane] = a.state[j].Z[lane] * scale
			}
		}
	}
	return a.w
}

// chooseSteps adds R to Q and resets the state. As Σw = 1, λ‖w‖₁ is a constant
// plus 2λ times the negative weights, so λ shrinks only those.
func (a *admm) chooseSteps(gram []simd.Vec) {
	floor := simd.Broadcast(1e-15)
	for j := range a.k {
		for lane, squared := range &gram[simd.Triangle(j)+j] {
			floor[lane] += squared * (stepFloor / float32(a.k))
		}
	}
	for j := range a.state {
		s, diagonal := &a.state[j], &gram[simd.Triangle(j)+j]
		s.Z, s.U = simd.Vec{}, simd.Vec{}
		for lane, squared := range diagonal {
			step := stepShare*squared + floor[lane]
			perStep := 1 / step
			high := a.locality / 2 * squared * perStep
			s.Step[lane], s.Low[lane], s.High[lane] = step, -high-a.lambda*perStep, high
			diagonal[lane] += step
		}
	}
}

// foldConstraint sets f = P1/(1ᵀP1) and F = P − f(P1)ᵀ.
func (a *admm) foldConstraint() {
	k := a.k
	for i := range k {
		for j, entry := range a.inverse[simd.Triangle(i):][:i+1] {
			a.affine[i*(k+1)+j], a.affine[j*(k+1)+i] = entry, entry
		}
	}
	for j := range a.pull {
		a.pull[j] = plusOne
	}
	sums, scale := a.sums[:k], a.sums[k:]
	simd.Dots(sums, a.affine, k+1, a.pull[:k])
	simd.Dots(scale, sums, 0, a.pull[:k])
	for lane, total := range &scale[0] {
		scale[0][lane] = -1 / total
	}
	simd.Scale(a.w, &scale[0], sums) // −f
	for i := range k {
		simd.AddScaled(a.affine[i*(k+1):][:k], &a.w[i], sums)
		simd.Scale(a.affine[i*(k+1)+k:][:1], &minusOne, a.w[i:])
	}
}
