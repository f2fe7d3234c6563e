package riemann

import (
	"math"
	"slices"

	"streamcode/internal/simd"
)

// An activeSet minimises ‖Σ wⱼtⱼ‖² + 2Σ hⱼ|wⱼ| subject to Σ wⱼ = 1.
//
// With the signs s of its members fixed, the minimiser solves Hw = ν1 − h∘s,
// where H = TTᵀ + ρ11ᵀ; the second term is constant under the constraint and
// makes H definite. A member leaves when its weight would change sign. An
// outsider joins while it breaks the optimality condition |⟨tⱼ,Σwt⟩ + ρ − ν| ≤ hⱼ.
type activeSet struct {
	dim      int
	rho      float64
	members  []member
	tangents []float64 // the members', end to end
	gram     []float64 // H, packed
	factor   []float64 // L with H = LLᵀ, packed, with reciprocals on the diagonal
	goal     []float64

	sum                      []float64
	residual, slopes, bounds []simd.Vec
}

type member struct {
	atom         int
	sign, weight float64
	price        float64 // h·s
	ones, prices float64 // the member's entries of L⁻¹1 and L⁻¹(h∘s)
	bound        float32 // to be restored when it leaves
}

// slack keeps float32's rounding from breaking the optimality condition.
const slack = 1e-6

// minimise leaves the solution in a.members, and returns the nearest atom.
// logs holds the tangents tⱼ in groups of eight, and squared their squared lengths.
func (a *activeSet) minimise(logs []simd.Vec, squared []float32, c Coding) (nearest int) {
	groups := simd.Groups(len(squared))
	a.dim = len(logs) / groups
	a.sum, a.residual = resize(a.sum, a.dim), resize(a.residual, a.dim)
	a.slopes, a.bounds = resize(a.slopes, groups), resize(a.bounds, groups)
	var total float32
	for j, d := range squared {
		total += d
		if d < squared[nearest] {
			nearest = j
		}
	}
	a.rho = max(float64(total)/float64(len(squared)), slack*c.Lambda, 1e-30)
	a.bounds[groups-1] = simd.Broadcast(math.MaxFloat32)
	bounds, tolerance := simd.Floats(a.bounds), slack*(a.rho+c.Lambda)
	for j, d := range squared {
		bounds[j] = float32(c.cost(float64(d))/2 + tolerance)
	}

	a.members, a.tangents, a.gram = a.members[:0], a.tangents[:0], a.gram[:0]
	join := func(j int, sign float64) {
		a.join(logs, member{atom: j, sign: sign, price: sign * c.cost(float64(squared[j])) / 2, bound: bounds[j]})
		bounds[j] = math.MaxFloat32
	}
	join(nearest, 1)
	a.members[0].weight = 1
	for range 100 + 20*min(a.dim, len(squared)) { // far more than needed, unless there is a NaN
		nu := a.aim()
		if leaving := a.advance(); leaving >= 0 {
			bounds[a.members[leaving].atom] = a.members[leaving].bound
			a.leave(leaving)
			continue
		}
		a.measureSlopes(logs)
		offset := float32(a.rho - nu)
		j := simd.MostExceeding(a.slopes, a.bounds, offset)
		if j < 0 || j >= len(squared) || bounds[j] == math.MaxFloat32 {
			break
		}
		join(j, -math.Copysign(1, float64(simd.Floats(a.slopes)[j]+offset)))
	}
	return nearest
}

func (a *activeSet) join(logs []simd.Vec, m member) {
	k := len(a.members)
	a.members = append(a.members, m)
	a.tangents = slices.Grow(a.tangents, a.dim)[:(k+1)*a.dim]
	t := row(a.tangents, k, a.dim)
	simd.Lane(t, row(logs, m.atom/simd.Lanes, a.dim), m.atom)
	for i := range k + 1 {
		a.gram = append(a.gram, a.rho+dot(t, a.tangents[i*a.dim:]))
	}
	a.refactor(k)
}

func (a *activeSet) leave(k int) {
	for i := len(a.members) - 1; i > k; i-- {
		a.gram = slices.Delete(a.gram, simd.Triangle(i)+k, simd.Triangle(i)+k+1)
	}
	a.gram = slices.Delete(a.gram, simd.Triangle(k), simd.Triangle(k+1))
	a.members = slices.Delete(a.members, k, k+1)
	a.tangents = slices.Delete(a.tangents, k*a.dim, (k+1)*a.dim)
	a.refactor(k)
}

// refactor brings L, L⁻¹1 and L⁻¹(h∘s) up to date from the given row on.
func (a *activeSet) refactor(from int) {
	a.factor = append(a.factor[:simd.Triangle(from)], a.gram[simd.Triangle(from):]...)
	for i := from; i < len(a.members); i++ {
		l, m := a.factor[simd.Triangle(i):][:i+1], &a.members[i]
		pivot, ones, prices := l[i], 1.0, m.price
		for j := range i {
			above := a.factor[simd.Triangle(j):][:j+1]
			l[j] = (l[j] - dot(above[:j], l)) * above[j]
			pivot -= l[j] * l[j]
			ones -= l[j] * a.members[j].ones
			prices -= l[j] * a.members[j].prices
		}
		// A member that depends on the others gets a tiny pivot, and so a long
		// step that drives one of them out.
		l[i] = 1 / math.Sqrt(max(pivot, 1e-12*l[i]))
		m.ones, m.prices = ones*l[i], prices*l[i]
	}
}

// aim sets a.goal to the minimiser for the members' signs, and returns ν.
func (a *activeSet) aim() (nu float64) {
	var norm, cross float64
	for i := range a.members {
		m := &a.members[i]
		norm, cross = norm+m.ones*m.ones, cross+m.ones*m.prices
	}
	nu = (1 + cross) / norm
	a.goal = resize(a.goal, len(a.members))
	for i := range a.goal {
		a.goal[i] = nu*a.members[i].ones - a.members[i].prices
	}
	for i := len(a.goal) - 1; i >= 0; i-- {
		l := a.factor[simd.Triangle(i):][:i+1]
		a.goal[i] *= l[i]
		addScaled(a.goal[:i], -a.goal[i], l)
	}
	return nu
}

// advance moves the weights towards a.goal until one reaches zero, and returns
// that member, or −1 if none does.
func (a *activeSet) advance() (leaving int) {
	step, leaving := 1.0, -1
	for i, goal := range a.goal {
		if m := &a.members[i]; goal*m.sign < 0 {
			if reach := m.weight / (m.weight - goal); reach < step {
				step, leaving = reach, i
			}
		}
	}
	for i, goal := range a.goal {
		a.members[i].weight += step * (goal - a.members[i].weight)
	}
	return leaving
}

// measureSlopes sets a.slopes to ⟨tⱼ, Σwt⟩ for every atom.
func (a *activeSet) measureSlopes(logs []simd.Vec) {
	clear(a.sum)
	for i := range a.members {
		addScaled(a.sum, a.members[i].weight, a.tangents[i*a.dim:])
	}
	for i, r := range a.sum {
		a.residual[i] = simd.Broadcast(float32(r))
	}
	simd.Dots(a.slopes, logs, a.dim, a.residual)
}

// dot and addScaled inline, which beats a call into assembly at these lengths.

func dot(x, y []float64) (sum float64) {
	for i, v := range y[:len(x)] {
		sum += x[i] * v
	}
	return sum
}

func addScaled(dst []float64, alpha float64, x []float64) {
	for i, v := range x[:len(dst)] {
		dst[i] += alpha * v
	}
}
