package main

import (
	"fmt"
	"math"

	. "streamcode/internal/simd/gen/vector"
)

func spdKernels() {
	for n := 2; n <= maxUnrolled; n++ {
		Kernel(fmt.Sprint("factor", n), "func(root, w, x *Vec)", func() { factor(n) })
		Kernel(fmt.Sprint("relate", n), "func(dst, m, w, root *Vec, r *relation)", func() { relate(n) })
		Kernel(fmt.Sprint("addInverses", n), "func(dst, m *Vec, shifts []shift)", func() { addInverses(n) })
	}
	Kernel("rotate", "func(p, q []wide, cosines *wide)", rotate)
	Kernel("sweep", "func(a, column []Vec, beta float32)", sweep)
}

// A triangle is the lower triangle of a matrix.
type triangle [][]Value

// newTriangle fills a triangle row by row; entry sees what is filled so far.
func newTriangle(n int, entry func(t triangle, i, j int) Value) triangle {
	t := make(triangle, n)
	for i := range t {
		t[i] = make([]Value, i+1)
		for j := range t[i] {
			t[i][j] = entry(t, i, j)
		}
	}
	return t
}

func packed(m Address, i, j int) Address { return m.Vec(packedIndex(i, j)) }

func triangleAt(m Address, n int) triangle {
	return newTriangle(n, func(_ triangle, i, j int) Value { return At(packed(m, i, j)) })
}

// factor works in float64, on four lanes at a time.
func factor(n int) {
	gOut, wOut, x := Pointer("root"), Pointer("w"), Pointer("x")
	Repeat(Literal(2), func() {
		narrow := func(m Address, v Value) Value {
			StoreLow(m, NarrowF64(v))
			return v
		}
		one, zero := Constant(1.0), Float(0)
		reciprocal := make([]Value, n)
		g := newTriangle(n, func(g triangle, i, j int) Value {
			sum := LoadAsF64(x.Vec(i*n + j))
			for k := range j {
				sum = MinusF64(sum, g[i][k], g[j][k])
			}
			if j < i {
				return narrow(packed(gOut, i, j), MulF64(sum, reciprocal[j]))
			}
			root := SqrtF64(sum)
			reciprocal[i] = DivF64(one, root)
			return narrow(packed(gOut, i, j), root)
		})
		newTriangle(n, func(w triangle, i, j int) Value {
			if j == i {
				return narrow(packed(wOut, i, j), reciprocal[i])
			}
			sum := zero
			for k := j; k < i; k++ {
				sum = MinusF64(sum, g[i][k], w[k][j])
			}
			return narrow(packed(wOut, i, j), MulF64(sum, reciprocal[i]))
		})
		Advance(Size/2, gOut, wOut, x)
	})
}

// invert hands each entry of m⁻¹ to use. With m = LDLᵀ and N = I − L⁻¹,
// m⁻¹ = (I−N)ᵀD⁻¹(I−N).
func invert(m triangle, use func(i, j int, v Value)) {
	n := len(m)
	blank := func(triangle, int, int) Value { return nil }
	l, ld, neg := newTriangle(n, blank), newTriangle(n, blank), newTriangle(n, blank)
	reciprocal := make([]Value, n)
	for j := range n {
		for i := j; i < n; i++ {
			ld[i][j] = m[i][j]
			for k := range j {
				ld[i][j] = Minus(ld[i][j], ld[i][k], l[j][k])
			}
			if i == j {
				reciprocal[j] = Div(Float(1), ld[j][j])
			}
		}
		for i := j + 1; i < n; i++ {
			l[i][j] = Mul(ld[i][j], reciprocal[j])
		}
		for c := range j { // row j of N fills the wait for the division
			neg[j][c] = l[j][c]
			for k := c + 1; k < j; k++ {
				neg[j][c] = Minus(neg[j][c], l[j][k], neg[k][c])
			}
		}
	}
	for j := range n {
		scaled := make([]Value, n) // column j of −D⁻¹N
		for k := j + 1; k < n; k++ {
			scaled[k] = Mul(neg[k][j], reciprocal[k])
		}
		for i := j; i < n; i++ {
			sum := reciprocal[j]
			if i > j {
				sum = Xor(scaled[i], Constant[uint32](1<<31))
			}
			for k := i + 1; k < n; k++ {
				sum = sumOf(sum, neg[k][i], scaled[k])
			}
			use(i, j, sum)
		}
	}
}

// A squaredNorm sums the squares of a symmetric matrix from its lower triangle,
// in three chains so that few additions wait for each other.
type squaredNorm struct {
	on  Value
	off [2]Value
}

func (s *squaredNorm) add(i, j int, v Value) {
	if i == j {
		s.on = sumOf(s.on, v, v)
	} else {
		s.off[j%2] = sumOf(s.off[j%2], v, v)
	}
}

func (s *squaredNorm) total() Value {
	off := s.off[0]
	if s.off[1] != nil {
		off = Add(off, s.off[1])
	}
	return Plus(s.on, off, Float(2))
}

func relate(n int) {
	dst, out, r := Pointer("dst"), Pointer("m"), Pointer("r")
	w, g := triangleAt(Pointer("w"), n), triangleAt(Pointer("root"), n)
	b := newTriangle(n, func(_ triangle, i, j int) (sum Value) {
		for k := j; k <= i; k++ {
			sum = sumOf(sum, w[i][k], g[k][j])
		}
		return sum
	})
	var norm, inverseNorm squaredNorm
	m := newTriangle(n, func(_ triangle, i, j int) (sum Value) {
		for k := range j + 1 {
			sum = sumOf(sum, b[i][k], b[j][k])
		}
		norm.add(i, j, sum)
		return sum
	})

	// m⁻¹ = cᵀc with c = b⁻¹, whose divisions need not wait for each other.
	zero := Float(0)
	reciprocal := make([]Value, n)
	for i := range n {
		reciprocal[i] = Div(Float(1), b[i][i])
	}
	c := newTriangle(n, func(c triangle, i, j int) Value {
		if j == i {
			return reciprocal[i]
		}
		sum := zero
		for k := j; k < i; k++ {
			sum = Minus(sum, b[i][k], c[k][j])
		}
		return Mul(sum, reciprocal[i])
	})
	var coupling Value
	newTriangle(n, func(_ triangle, i, j int) (sum Value) {
		for k := i; k < n; k++ {
			sum = sumOf(sum, c[k][i], c[k][j])
		}
		inverseNorm.add(i, j, sum)
		if i == j {
			coupling = sumOf(coupling, m[i][i], sum)
		}
		return sum
	})

	// A quarter of the difference of their bits gives the fourth root of the
	// norms' ratio to 6%, for which the spread makes room.
	top, inverseTop := norm.total(), inverseNorm.total()
	quarter := ShiftRightI32(SubI32(inverseTop, top), 2)
	scale := AddI32(quarter, Float(0.97))
	Store(r.Vec(0), Mul(Mul(Sqrt(top), Sqrt(inverseTop)), Float(1.12)))
	Store(r.Vec(1), coupling)
	Store(r.Vec(2), scale)
	logCentre := Sub(zero, logarithm(scale))
	for i := range n {
		for j := range i {
			Store(packed(out, i, j), Mul(m[i][j], scale))
			Store(packed(dst, i, j), zero)
		}
		Store(packed(out, i, i), Mul(m[i][i], scale))
		Store(packed(dst, i, i), logCentre)
	}
}

// logarithm splits x into 2^e·m with m in [1,2), and sums the series of
// log(m/√2) = 2 artanh z.
func logarithm(x Value) Value {
	m := Or(And(x, Constant[int32](1<<23-1)), Float(1))
	e := ToFloat(And(x, Constant[int32](0xff<<23)))
	z := Div(Sub(m, Float(math.Sqrt2)), Add(m, Float(math.Sqrt2)))
	series := polynomial(Mul(z, z), 2, 2.0/3, 2.0/5, 2.0/7)
	power := Mul(Sub(e, Float(126.5*(1<<23))), Float(math.Ln2/(1<<23)))
	return Plus(power, z, series)
}

func addInverses(n int) {
	dst, in, shifts := Pointer("dst"), Pointer("m"), Base("shifts")
	Repeat(Length("shifts"), func() {
		m := triangleAt(in, n)
		beta := Broadcast(shifts)
		for i := range n {
			m[i][i] = Add(beta, m[i][i])
		}
		var on, off, offset Value
		invert(m, func(i, j int, v Value) {
			if on == nil {
				on, off, offset = Number(shifts.Offset(4)), Number(shifts.Offset(8)), Broadcast(shifts.Offset(12))
			}
			entry := packed(dst, i, j)
			if i == j {
				Store(entry, PlusScaled(Add(offset, At(entry)), v, on))
			} else {
				Store(entry, PlusScaled(At(entry), v, off))
			}
		})
		Advance(16, shifts)
	})
}
