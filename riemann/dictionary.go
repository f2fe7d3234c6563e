package riemann

import (
	"math"
	"slices"

	"streamcode/internal/simd"
)

// MaxAtoms is the size of the largest dictionary that a Coder takes.
const MaxAtoms = simd.MaxIndex

// A Dictionary is a list of points, its atoms, in terms of which others are coded.
type Dictionary struct {
	Manifold Manifold
	Atoms    []float64
}

// Len returns the number of atoms.
func (d Dictionary) Len() int {
	size, _ := d.Manifold.Dims()
	return count(d.Atoms, size)
}

// Atom returns atom j. It shares d's memory.
func (d Dictionary) Atom(j int) []float64 {
	size, _ := d.Manifold.Dims()
	return row(d.Atoms, j, size)
}

// support returns the atoms that a code uses, end to end.
func (d Dictionary) support(code Code) []float64 {
	var atoms []float64
	for _, j := range code.Atoms {
		atoms = append(atoms, d.Atom(int(j))...)
	}
	return atoms
}

// Decode sets dst to the point that a code stands for: the weighted [Mean] of
// its atoms. In Euclidean space that is Σⱼ wⱼaⱼ.
func (d Dictionary) Decode(dst []float64, code Code) error {
	return Mean(d.Manifold, dst, d.support(code), Convert[float64](code.Weights))
}

// A Code holds the weights that are not zero, and their atoms, in no special order.
type Code struct {
	Atoms   []int32
	Weights []float32
}

// Codes holds the codes of several points, and what else a Coder learns of them.
// The zero value is empty and ready for use.
type Codes struct {
	all  Code
	ends []int

	// Nearest holds each point's nearest atom, and Gaps its distance: in the
	// Coding's Chart if that picks the atoms, and otherwise along the geodesic.
	Nearest []int32
	Gaps    []float32
	// Coordinates holds each point's place in the Coding's Chart, if it has one.
	Coordinates []float32
	// Tangents holds each point's logarithm at the Chart's origin, if the Coding asks for it.
	Tangents []float32
}

// Len returns the number of codes.
func (c *Codes) Len() int { return len(c.ends) }

// At returns the code of point i. It shares c's memory.
func (c *Codes) At(i int) Code {
	from, to := 0, c.ends[i]
	if i > 0 {
		from = c.ends[i-1]
	}
	return Code{c.all.Atoms[from:to:to], c.all.Weights[from:to:to]}
}

// Only returns what c holds of point i, as Codes of one point. It shares c's memory.
func (c *Codes) Only(i int) Codes {
	share := func(all []float32) []float32 { return slices.Clip(row(all, i, len(all)/c.Len())) }
	code := c.At(i)
	return Codes{code, []int{len(code.Atoms)}, c.Nearest[i : i+1 : i+1], share(c.Gaps), share(c.Coordinates), share(c.Tangents)}
}

// Reset empties c and keeps its memory.
func (c *Codes) Reset() {
	*c = Codes{Code{c.all.Atoms[:0], c.all.Weights[:0]}, c.ends[:0], c.Nearest[:0], c.Gaps[:0], c.Coordinates[:0], c.Tangents[:0]}
}

// add puts a weight into the code that is being built.
func (c *Codes) add(atom int32, weight float32) {
	if weight != 0 {
		c.all.Atoms = append(c.all.Atoms, atom)
		c.all.Weights = append(c.all.Weights, weight)
	}
}

// finish ends the code that is being built.
func (c *Codes) finish(nearest int32, squared float32) {
	c.ends = append(c.ends, len(c.all.Atoms))
	c.Nearest = append(c.Nearest, nearest)
	c.Gaps = append(c.Gaps, float32(math.Sqrt(float64(squared))))
}
