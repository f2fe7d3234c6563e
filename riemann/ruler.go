package riemann

import (
	"slices"
	"sync"

	"streamcode/internal/simd"
)

// A Ruler measures geodesic distances to the atoms of a dictionary of any size,
// with the speed and precision of a [Coder]. It is safe for concurrent use.
type Ruler struct {
	atoms   int
	targets [][]simd.Vec // for each part
	batches sync.Pool
}

// NewRuler prepares to measure to d's atoms as they are now.
func NewRuler(d Dictionary) *Ruler {
	r := &Ruler{atoms: d.Len(), targets: atomTargets(d)}
	r.batches.New = func() any { return newBatch(d.Manifold) }
	return r
}

// Squared returns the squared distance from x to each atom. It reuses the
// memory of buffer, which may be nil or an earlier result.
func (r *Ruler) Squared(buffer, x []float32) []float32 {
	const chunk = 16 // groups of atoms whose tangents stay in the cache
	b := r.batches.Get().(*batch)
	defer r.batches.Put(b)
	b.load(x)
	buffer = slices.Grow(buffer[:0], padded(r.atoms))
	squared, logs := simd.Vecs(buffer[:padded(r.atoms)]), make([]simd.Vec, chunk*b.dim)
	for from := 0; from < len(squared); from += chunk {
		to := min(from+chunk, len(squared))
		for i := range b.parts {
			p := &b.parts[i]
			p.log(logs, p.asBase, r.targets[i][from*len(p.asBase):to*len(p.asBase)])
		}
		for g := from; g < to; g++ {
			v := row(logs, g-from, b.dim)
			simd.Dots(squared[g:g+1], v, 0, v)
		}
	}
	return buffer[:r.atoms]
}
