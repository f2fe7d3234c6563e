// Package sparse codes plain vectors as linear combinations of a few atoms, and
// learns the atoms: by the lasso, and by orthogonal matching pursuit with K-SVD.
// Vectors and atoms lie end to end in one slice, and no atom is longer than 1.
// Package riemann uses the lasso as a Euclidean rule, and K-SVD is a baseline of eval.
package sparse

import (
	"math"
	"slices"

	"streamcode/internal/simd"
)

// A Dictionary holds atoms in the form that a Pursuit needs. It never changes.
type Dictionary struct {
	width         int        // of a row with an entry for each atom, in vectors
	axes          []int32    // 0, 1, 2 and so on, for each dimension
	columns, gram []simd.Vec // Dᵀ and DDᵀ, where D has an atom a row
}

// NewDictionary prepares atoms of length dim.
func NewDictionary(atoms []float32, dim int) *Dictionary {
	n := len(atoms) / dim
	width := simd.Groups(n)
	d := &Dictionary{width, upTo(dim), make([]simd.Vec, dim*width), make([]simd.Vec, n*width)}
	for i, v := range atoms {
		simd.Floats(d.columns[i%dim*width:])[i/dim] = v
	}
	for j := range n {
		simd.MixRows(row(d.gram, j, width), d.columns, d.axes, row(atoms, j, dim))
	}
	return d
}

func row[T any](s []T, i, n int) []T { return s[i*n : (i+1)*n] }

func upTo(n int) []int32 {
	s := make([]int32, n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

// A Pursuit codes one vector at a time, by admitting the atom that correlates
// most with the residual and solving for the members' weights. A code is valid
// until the next call.
type Pursuit struct {
	*Dictionary
	members                []int32
	signs, weights, target []float64
	factor                 []float64 // Cholesky's, of the members' Gram matrix; packed, with its diagonal inverted
	code                   []float32

	correlations, slopes, bounds, ones []simd.Vec
}

// ridge keeps the members' Gram matrix definite where they depend on each other.
const ridge = 1e-6

// NewPursuit returns a Pursuit for one goroutine.
func (d *Dictionary) NewPursuit() *Pursuit {
	vectors := func(x float32) []simd.Vec { return slices.Repeat([]simd.Vec{simd.Broadcast(x)}, d.width) }
	return &Pursuit{Dictionary: d, correlations: vectors(0), slopes: vectors(0), bounds: vectors(0), ones: vectors(1)}
}

// Lasso returns the α that minimises ½‖x − Σ αⱼdⱼ‖² + λ‖α‖₁. It is Lee's
// feature-sign search: a member leaves when its weight would change sign.
func (p *Pursuit) Lasso(x []float32, lambda float64) (atoms []int32, weights []float32) {
	bound := float32(lambda * (1 + 1e-4))
	p.start(x, bound)
	for steps := 20 * len(x); steps > 0 && p.admit(); steps-- { // far more than needed
		for leaving := p.advance(lambda); leaving >= 0; leaving = p.advance(lambda) {
			simd.Floats(p.bounds)[p.members[leaving]] = bound
			p.members = slices.Delete(p.members, leaving, leaving+1)
			p.signs = slices.Delete(p.signs, leaving, leaving+1)
			p.weights = slices.Delete(p.weights, leaving, leaving+1)
			p.factorise(leaving)
		}
		p.correlate()
	}
	return p.members, p.code
}

// OMP returns the code of x by orthogonal matching pursuit, with at most so many atoms.
func (p *Pursuit) OMP(x []float32, sparsity int) (atoms []int32, weights []float32) {
	p.start(x, 1e-5*norm(x))
	for len(p.members) < sparsity && p.admit() {
		p.solve(0)
		copy(p.weights, p.target)
		p.correlate()
	}
	return p.members, p.code
}

func norm(x []float32) float32 {
	var squared float32
	for _, v := range x {
		squared += v * v
	}
	return float32(math.Sqrt(float64(squared)))
}

// start empties the code. An atom will join if its correlation exceeds bound.
func (p *Pursuit) start(x []float32, bound float32) {
	p.members, p.signs, p.weights, p.code = p.members[:0], p.signs[:0], p.weights[:0], p.code[:0]
	clear(p.correlations)
	simd.MixRows(p.correlations, p.columns, p.axes, x)
	for g, c := range p.correlations {
		p.slopes[g] = c
		p.bounds[g].Fill(bound)
	}
}

// admit makes a member of the atom that exceeds its bound most, if any does.
func (p *Pursuit) admit() bool {
	j := simd.MostExceeding(p.slopes, p.bounds, p.ones, 0)
	if j < 0 || j >= len(p.gram)/p.width || slices.Contains(p.members, int32(j)) { // the last two after a NaN
		return false
	}
	simd.Floats(p.bounds)[j] = math.MaxFloat32
	p.members = append(p.members, int32(j))
	p.weights = append(p.weights, 0)
	p.signs = append(p.signs, math.Copysign(1, float64(simd.Floats(p.slopes)[j])))
	p.factorise(len(p.members) - 1)
	return true
}

// factorise renews the factor's rows from the given one on.
func (p *Pursuit) factorise(from int) {
	p.factor = p.factor[:simd.Triangle(from)]
	for i := from; i < len(p.members); i++ {
		products := simd.Floats(row(p.gram, int(p.members[i]), p.width))
		for _, j := range p.members[:i] {
			p.factor = append(p.factor, float64(products[j]))
		}
		entries, pivot := p.factor[simd.Triangle(i):], float64(products[p.members[i]])+ridge
		p.forward(entries)
		for _, v := range entries {
			pivot -= v * v
		}
		p.factor = append(p.factor, 1/math.Sqrt(max(pivot, ridge)))
	}
}

// forward divides v by the leading part of the factor.
func (p *Pursuit) forward(v []float64) {
	for i, sum := range v {
		entries := p.factor[simd.Triangle(i):][:i+1]
		for j, known := range v[:i] {
			sum -= entries[j] * known
		}
		v[i] = sum * entries[i]
	}
}

// solve sets the target to the best weights, were the members' signs to stay.
func (p *Pursuit) solve(lambda float64) {
	p.target = p.target[:0]
	for i, j := range p.members {
		p.target = append(p.target, float64(simd.Floats(p.correlations)[j])-lambda*p.signs[i])
	}
	p.forward(p.target)
	for i, rest := range slices.Backward(p.target) {
		entries, earlier := p.factor[simd.Triangle(i):][:i+1], p.target[:i]
		weight := rest * entries[i]
		p.target[i] = weight
		for j := range earlier {
			earlier[j] -= entries[j] * weight
		}
	}
}

// advance moves the weights to their target, but stops where one reaches zero.
// It returns that member, or −1.
func (p *Pursuit) advance(lambda float64) (leaving int) {
	p.solve(lambda)
	step, leaving := 1.0, -1
	for i, w := range p.weights {
		if (w+step*(p.target[i]-w))*p.signs[i] < 0 {
			step, leaving = w/(w-p.target[i]), i
		}
	}
	for i, w := range p.weights {
		p.weights[i] += step * (p.target[i] - w)
	}
	return leaving
}

// correlate rounds the weights to a code, and correlates every atom with its residual.
func (p *Pursuit) correlate() {
	p.code = p.code[:0]
	for _, w := range p.weights {
		p.code = append(p.code, float32(w))
	}
	clear(p.slopes)
	simd.MixRows(p.slopes, p.gram, p.members, p.code)
	simd.Combine(p.slopes, &p.ones[0], p.correlations, &minusOne, p.slopes)
}

var minusOne = simd.Broadcast(-1)
