package main

import (
	"math"

	. "streamcode/internal/simd/gen/vector"
)

// sweep takes matrices of any size.
func sweep() {
	a, column, left, k := Base("a"), Base("column"), Length("column"), Literal(0)
	pivotRow, pivot := a.Cursor(), column.Cursor()
	// overPivot walks along row k of the triangle, and from the diagonal down column k.
	overPivot := func(visit func(entry, copied Address)) {
		entry, copied, rowBytes := pivotRow.Cursor(), column.Cursor(), inBytes(Clone(k), Size)
		Repeat(Clone(k), func() {
			visit(entry, copied)
			Advance(Size, entry, copied)
		})
		Repeat(Clone(left), func() {
			visit(entry, copied)
			Increase(rowBytes, Size)
			entry.MoveTo(entry.Index(rowBytes, 1))
			Advance(Size, copied)
		})
	}
	Repeat(left, func() {
		Scope(func() { overPivot(func(entry, copied Address) { Store(copied, At(entry)) }) })
		reciprocal := Hold(Div(Float(1), Add(Broadcast(Parameter("beta")), At(pivot))))
		Scope(func() {
			row, own, width := a.Cursor(), column.Cursor(), Literal(1)
			Repeat(Length("column"), func() {
				factor, j := Hold(Mul(reciprocal, At(own))), Literal(0)
				Repeat(Clone(width), func() {
					Store(row.Index(j, 1), Minus(At(row.Index(j, 1)), factor, At(column.Index(j, 1))))
					Increase(j, Size)
				})
				row.MoveTo(row.Index(j, 1))
				Advance(Size, own)
				Increase(width, 1)
			})
		})
		Store(pivot, Float(-1))
		overPivot(func(entry, copied Address) { Store(entry, Mul(reciprocal, At(copied))) })
		Increase(k, 1)
		pivotRow.MoveTo(pivotRow.Index(inBytes(Clone(k), Size), 1))
		Advance(Size, pivot)
	})
}

// rotate works on both halves of a wide vector in each pass, so that the one need not wait for the other.
func rotate() {
	overPairs := func(visit func(half int, p, q Address)) {
		p, q := Base("p"), Base("q")
		Repeat(Length("p"), func() {
			for half := range 2 {
				visit(half, p.Vec(half), q.Vec(half))
			}
			Advance(2*Size, p, q)
		})
	}
	pp, qq, pq := Zeros(2), Zeros(2), Zeros(2)
	overPairs(func(half int, p, q Address) {
		a, b := Load(p), Load(q)
		pp[half].Set(PlusF64(pp[half], a, a))
		qq[half].Set(PlusF64(qq[half], b, b))
		pq[half].Set(PlusF64(pq[half], a, b))
	})
	var tan, cos [2]Value
	cosines, one := Pointer("cosines"), Constant(1.0)
	for half := range 2 {
		squared := MulF64(pq[half], pq[half])
		Store(cosines.Vec(half), AddF64(At(cosines.Vec(half)), DivF64(squared, MulF64(pp[half], qq[half]))))
		gap := MulF64(SubF64(qq[half], pp[half]), Constant(0.5))
		radius := SqrtF64(AddF64(MulF64(gap, gap), AddF64(squared, Constant(1e-300))))
		signed := Or(radius, And(gap, Constant(math.Copysign(0, -1))))
		tan[half] = Hold(DivF64(pq[half], AddF64(gap, signed)))
		cos[half] = Hold(DivF64(one, SqrtF64(AddF64(one, MulF64(tan[half], tan[half])))))
	}
	overPairs(func(half int, p, q Address) {
		a, b := At(p), Load(q)
		first, second := MinusF64(a, tan[half], b), PlusF64(b, tan[half], a)
		Store(p, MulF64(first, cos[half]))
		Store(q, MulF64(second, cos[half]))
	})
}
