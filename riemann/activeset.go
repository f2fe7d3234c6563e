package riemann

import (
	"math"

	"streamcode/internal/simd"
)

// An activeSet minimises ‖Σ wⱼtⱼ‖² + 2Σ hⱼ|wⱼ| subject to Σ wⱼ = 1.
//
// With the signs s of its members fixed, the minimiser solves Hw = ν1 − h∘s,
// where H = TTᵀ + ρ11ᵀ; the second term is constant under the constraint and
// makes H definite. A member leaves when its weight would change sign. An
// outsider joins while it breaks the optimality condition |⟨tⱼ,Σwt⟩ + ρ − ν| ≤ hⱼ.
// Either is an update of rank one to H⁻¹.
type activeSet struct {
	dim     int
	rho     float64
	members []member
	weights []float64

	// Rows are padded with zeros to whole vectors.
	width, depth int       // of a row with an entry for each member, and of a tangent
	rows         []float64 // the members' tangents
	columns      []float64 // the same, transposed
	inverse      []float64 // the rows H⁻¹1 and H⁻¹(h∘s), and then those of H⁻¹

	tangent, products, change, factors []float64
	residual                           []float32
	slopes, bounds, priority           []simd.Vec
}

type member struct {
	atom        int
	sign, price float64 // s, and h·s
	bound       float32 // to be restored when it leaves
}

const (
	// slack keeps float32's rounding from breaking the optimality condition.
	slack = 1e-6
	// A tangent depends on the members' if less than this share of its square is new.
	dependent = 1e-9
	// excluded is the bound of members, and of lanes without an atom.
	excluded = math.MaxFloat32
)

func newActiveSet(atoms, dim int) *activeSet {
	groups, width, depth := simd.Groups(atoms), padded(min(atoms, dim+1)+1), padded(dim)
	return &activeSet{
		dim: dim, width: width, depth: depth,
		rows: make([]float64, width*depth), columns: make([]float64, dim*width), inverse: make([]float64, (2+width)*width),
		tangent: make([]float64, depth), residual: make([]float32, dim),
		products: make([]float64, width), change: make([]float64, width), factors: make([]float64, 2+width),
		slopes: make([]simd.Vec, groups), bounds: make([]simd.Vec, groups), priority: make([]simd.Vec, groups),
	}
}

func padded(n int) int { return simd.Groups(n) * simd.Lanes }

// minimise leaves the solution in a.members and a.weights, and returns the nearest
// atom. logs holds the tangents tⱼ in groups of eight, and squared their squared lengths.
func (a *activeSet) minimise(logs []simd.Vec, squared []float32, c Coding) (nearest int) {
	nearest = a.reset(squared, c)
	bounds := simd.Floats(a.bounds)
	candidate := func(j int, sign float64) member {
		return member{j, sign, sign * c.cost(float64(squared[j])) / 2, bounds[j]}
	}
	a.join(logs, candidate(nearest, 1))
	for range 100 + 20*a.width { // far more than needed, unless there is a NaN
		nu, leaving := a.advance()
		if leaving >= 0 {
			a.leave(leaving)
			continue
		}
		simd.MixWide(a.tangent, a.rows, a.depth, a.weights)
		for i := range a.residual {
			a.residual[i] = float32(a.tangent[i])
		}
		simd.DotsWith(a.slopes, logs, a.dim, a.residual)
		offset := float32(a.rho - nu)
		j := simd.MostExceeding(a.slopes, a.bounds, a.priority, offset)
		if j < 0 || bounds[j] == excluded || !a.join(logs, candidate(j, -math.Copysign(1, float64(simd.Floats(a.slopes)[j]+offset)))) {
			break
		}
	}
	return nearest
}

// reset empties the set, prepares the outsiders' bounds, and returns the nearest atom.
func (a *activeSet) reset(squared []float32, c Coding) (nearest int) {
	clear(a.inverse[:(2+len(a.members))*a.width])
	a.members, a.weights = a.members[:0], a.weights[:0]
	var total float32
	least := squared[0]
	for j, d := range squared {
		total += d
		if d < least {
			nearest, least = j, d
		}
	}
	a.rho = max(float64(total)/float64(len(squared)), slack*c.Lambda, 1e-30)
	a.bounds[len(a.bounds)-1] = simd.Broadcast(excluded)
	bounds, priority := simd.Floats(a.bounds)[:len(squared)], simd.Floats(a.priority)[:len(squared)]
	fixed, perSquare := float32(c.Lambda/2+slack*(a.rho+c.Lambda)), float32(c.Locality/2)
	for j, d := range squared {
		// Far atoms break the condition most, but seldom stay; so near ones go first.
		bounds[j], priority[j] = fixed+perSquare*d, roughInverseRoot(d)
	}
	return nearest
}

// roughInverseRoot is within a tenth of 1/√x, by halving the exponent.
func roughInverseRoot(x float32) float32 {
	return math.Float32frombits(0x5f400000 - math.Float32bits(x)>>1&(1<<30-1))
}

// join makes an outsider a member, and reports whether it could.
func (a *activeSet) join(logs []simd.Vec, m member) bool {
	t := a.tangent[:a.dim]
	simd.Lane(t, row(logs, m.atom/simd.Lanes, a.dim), m.atom)
	own := a.rho
	for _, v := range t {
		own += v * v
	}
	weight, schur := 0.0, a.project(own)
	for len(a.members) > a.dim || schur < dependent*own {
		// Trading the members for the outsider leaves the residual as it is and
		// lowers the penalty, until one of them is used up.
		for i := range a.weights {
			a.change[i] *= -m.sign
		}
		step, leaving := a.move(math.MaxFloat64)
		if leaving < 0 {
			return false
		}
		weight += step * m.sign
		a.leave(leaving)
		schur = a.project(own)
	}

	k := len(a.members)
	a.members = append(a.members, m)
	a.weights = append(a.weights, weight)
	simd.Floats(a.bounds)[m.atom] = excluded
	copy(row(a.rows, k, a.depth), a.tangent)
	columns, width := a.columns[k:], a.width
	for i, v := range t {
		columns[i*width] = v
	}
	a.change[k] = -1
	var ones, prices float64
	scale := 1 / schur
	members, factors := a.members[:k+1], a.factors[2:][:k+1]
	for i, u := range a.change[:k+1] {
		ones, prices, factors[i] = ones+u, prices+u*members[i].price, u*scale
	}
	a.factors[0], a.factors[1] = ones*scale, prices*scale
	simd.AddOuterWide(a.change[:padded(k+1)], a.inverse, a.width, a.factors[:k+3])
	return true
}

// project sets a.change to the combination of the members that comes nearest to
// a.tangent, whose own entry of H is given, and returns its Schur complement.
func (a *activeSet) project(own float64) (schur float64) {
	k := len(a.members)
	simd.MixWide(a.products[:padded(k)], a.columns, a.width, a.tangent[:a.dim])
	products := a.products[:k]
	for i := range products {
		products[i] += a.rho
	}
	simd.MixWide(a.change[:padded(k+1)], a.inverse[2*a.width:], a.width, products)
	for i, u := range a.change[:k] {
		own -= u * products[i]
	}
	return own
}

// leave drops member k, and puts the last one in its place.
func (a *activeSet) leave(k int) {
	last := len(a.members) - 1
	pivotRow := a.change[:padded(last+1)]
	copy(pivotRow, row(a.inverse, 2+k, a.width))
	scale := -1 / pivotRow[k]
	for i := range last + 3 {
		a.factors[i] = a.inverse[i*a.width+k] * scale
	}
	simd.AddOuterWide(pivotRow, a.inverse, a.width, a.factors[:last+3])

	copy(row(a.inverse, 2+k, a.width), row(a.inverse, 2+last, a.width))
	clear(row(a.inverse, 2+last, a.width))
	for i := range last + 2 {
		r := row(a.inverse, i, a.width)
		r[k] = r[last]
		r[last] = 0
	}
	copy(row(a.rows, k, a.depth), row(a.rows, last, a.depth))
	for i := range a.dim {
		a.columns[i*a.width+k] = a.columns[i*a.width+last]
	}
	simd.Floats(a.bounds)[a.members[k].atom] = a.members[k].bound
	a.members[k], a.weights[k] = a.members[last], a.weights[last]
	a.members, a.weights = a.members[:last], a.weights[:last]
}

// advance moves the weights towards the minimiser for the members' signs. It
// returns ν, and the member that stopped it short, or −1.
func (a *activeSet) advance() (nu float64, leaving int) {
	ones, prices := a.inverse[:len(a.weights)], a.inverse[a.width:][:len(a.weights)]
	var norm, cross float64
	for i := range ones {
		norm, cross = norm+ones[i], cross+prices[i]
	}
	nu = (1 + cross) / norm
	change := a.change[:len(ones)]
	for i, w := range a.weights[:len(ones)] {
		change[i] = nu*ones[i] - prices[i] - w
	}
	_, leaving = a.move(1)
	return nu, leaving
}

// move adds up to limit times a.change to the weights, but stops where one
// reaches zero, and then returns its member. With no limit and no such member,
// it does not move.
func (a *activeSet) move(limit float64) (step float64, leaving int) {
	step, leaving = limit, -1
	change := a.change[:len(a.weights)]
	members := a.members[:len(change)]
	for i, w := range a.weights[:len(change)] {
		if sign := members[i].sign; (w+step*change[i])*sign < 0 && change[i]*sign < 0 {
			step, leaving = -w/change[i], i
		}
	}
	if step < math.MaxFloat64 {
		weights := a.weights[:len(change)]
		for i, c := range change {
			weights[i] += step * c
		}
	}
	return step, leaving
}
