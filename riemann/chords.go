package riemann

import "streamcode/internal/simd"

// maxChordAtoms bounds a chord table to 4 MB.
const maxChordAtoms = 1024

// A chordTable gives the inner products of logarithms on a sphere, without the
// logarithms. With p = ‖a−x‖², q = ‖b−x‖² and angles α and β from x,
//
//	⟨logₓ a, logₓ b⟩ = (α/sin α)(β/sin β)·((p + q − ‖a−b‖²)/2 − pq/4).
//
// Only p and q depend on x, which saves most of the work for long histograms.
type chordTable struct {
	atoms   []simd.Vec // a row for each, padded with zeros
	squared []simd.Vec // ‖a−b‖², a row for each a
	width   int        // of a row of squared
}

// newChordTable takes atoms of the given length.
func newChordTable(atoms []float32, length int) *chordTable {
	n, depth := count(atoms, length), simd.Groups(length)
	t := &chordTable{atoms: make([]simd.Vec, n*depth), squared: make([]simd.Vec, n*simd.Groups(n)), width: simd.Groups(n)}
	for j := range n {
		copy(simd.Floats(row(t.atoms, j, depth)), row(atoms, j, length))
	}
	var others simd.Ints
	for g := range t.width {
		for lane := range others {
			others[lane] = int32(min(g*simd.Lanes+lane, n-1))
		}
		for j := range n {
			simd.SquaredGaps(&t.squared[j*t.width+g], row(t.atoms, j, depth), t.atoms, &others)
		}
	}
	return t
}

// chords is the scratch space for using a chordTable.
type chords struct {
	*chordTable
	x                  []simd.Vec
	rows               simd.Ints
	gaps               simd.Vec
	squares, cos, arcs []simd.Vec // for each chosen atom
}

func (t *chordTable) newChords(length, k int) *chords {
	vecs := func(n int) []simd.Vec { return make([]simd.Vec, n) }
	return &chords{chordTable: t, x: vecs(simd.Groups(length)), squares: vecs(k), cos: vecs(k), arcs: vecs(k)}
}

// addGram adds a part's share of the inner products of the chosen atoms' logarithms
// to gram. It declines if an atom is near a point's antipode.
func (c *chords) addGram(gram []simd.Vec, b *batch, sphere *part, chosen []simd.Ints) bool {
	for lane := range simd.Lanes {
		copy(simd.Floats(c.x), b.point(lane)[sphere.point.from:][:sphere.point.length])
		for first := 0; first < len(chosen); first += simd.Lanes {
			for j := range c.rows {
				c.rows[j] = chosen[min(first+j, len(chosen)-1)][lane]
			}
			simd.SquaredGaps(&c.gaps, c.x, c.atoms, &c.rows)
			for j, squared := range c.gaps[:min(simd.Lanes, len(chosen)-first)] {
				cos := 1 - squared/2
				if cos < nearlyOpposite {
					return false
				}
				c.squares[first+j][lane], c.cos[first+j][lane] = squared, cos
			}
		}
	}
	simd.Arc(c.arcs, c.cos)
	simd.Scale(c.arcs, &sphere.scale, c.arcs)
	for i := range chosen {
		products := gram[simd.Triangle(i):][:i+1]
		for lane, a := range &chosen[i] {
			toOthers, p, arc := simd.Floats(row(c.squared, int(a), c.width)), c.squares[i][lane], c.arcs[i][lane]/2
			for j := range products {
				q := c.squares[j][lane]
				products[j][lane] += arc * c.arcs[j][lane] * (p + q - toOthers[chosen[j][lane]] - p*q/2)
			}
		}
	}
	return true
}
