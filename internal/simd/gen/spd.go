package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func spdKernels() {
	for n := 2; n <= maxUnrolled; n++ {
		kernel(fmt.Sprint("factor", n), "func(root, w, x *Vec)", func() { factor(n) })
		kernel(fmt.Sprint("relate", n), "func(dst, m, w, root *Vec, r *relation)", func() { relate(n) })
		kernel(fmt.Sprint("addInverses", n), "func(dst, m *Vec, shifts []shift)", func() { addInverses(n) })
	}
	kernel("rotate", "func(p, q []wide, cosines *wide)", rotate)
	kernel("sweep", "func(a, column []Vec, beta float32)", sweep)
}

// A triangle is the lower triangle of a matrix.
type triangle [][]*value

// newTriangle fills a triangle row by row; entry sees what is filled so far.
func newTriangle(n int, entry func(t triangle, i, j int) *value) triangle {
	t := make(triangle, n)
	for i := range t {
		t[i] = make([]*value, i+1)
		for j := range t[i] {
			t[i][j] = entry(t, i, j)
		}
	}
	return t
}

func packed(m operand.Mem, i, j int) operand.Mem { return vec(m, i*(i+1)/2+j) }

func triangleAt(m operand.Mem, n int) triangle {
	return newTriangle(n, func(_ triangle, i, j int) *value { return at(packed(m, i, j)) })
}

// factor works in float64, on four lanes at a time.
func factor(n int) {
	gOut, wOut, x := pointer("root"), pointer("w"), pointer("x")
	times(2, func() {
		var f formula
		narrow := func(m operand.Mem, v *value) *value {
			single := f.apply(func(ops ...operand.Op) { VCVTPD2PSY(ops[0], ops[1].(reg.VecPhysical).AsX()) }, v)
			f.step(&value{args: []*value{single}, target: &m, op: func(ops ...operand.Op) {
				VMOVUPS(ops[0].(reg.VecPhysical).AsX(), ops[1])
			}})
			return v
		}
		one, zero := at(doubles(1)), constant(0)
		reciprocal := make([]*value, n)
		g := newTriangle(n, func(g triangle, i, j int) *value {
			sum := f.apply(func(ops ...operand.Op) { VCVTPS2PD(vec(x, i*n+j), ops[0]) })
			for k := range j {
				sum = f.fuse(minusPD, sum, g[i][k], g[j][k])
			}
			if j < i {
				return narrow(packed(gOut, i, j), f.symmetric(VMULPD, sum, reciprocal[j]))
			}
			root := f.apply(VSQRTPD, sum)
			reciprocal[i] = f.apply(VDIVPD, one, root)
			return narrow(packed(gOut, i, j), root)
		})
		newTriangle(n, func(w triangle, i, j int) *value {
			if j == i {
				return narrow(packed(wOut, i, j), reciprocal[i])
			}
			sum := zero
			for k := j; k < i; k++ {
				sum = f.fuse(minusPD, sum, g[i][k], w[k][j])
			}
			return narrow(packed(wOut, i, j), f.symmetric(VMULPD, sum, reciprocal[i]))
		})
		f.emit()
		advance(vecBytes/2, gOut, wOut, x)
	})
}

// invert hands each entry of m⁻¹ to use. With m = LDLᵀ and N = I − L⁻¹,
// m⁻¹ = (I−N)ᵀD⁻¹(I−N).
func (f *formula) invert(m triangle, use func(i, j int, v *value)) {
	n := len(m)
	blank := func(triangle, int, int) *value { return nil }
	l, ld, neg := newTriangle(n, blank), newTriangle(n, blank), newTriangle(n, blank)
	reciprocal := make([]*value, n)
	for j := range n {
		for i := j; i < n; i++ {
			ld[i][j] = m[i][j]
			for k := range j {
				ld[i][j] = f.minus(ld[i][j], ld[i][k], l[j][k])
			}
			if i == j {
				reciprocal[j] = f.div(constant(1), ld[j][j])
			}
		}
		for i := j + 1; i < n; i++ {
			l[i][j] = f.mul(ld[i][j], reciprocal[j])
		}
		for c := range j { // row j of N fills the wait for the division
			neg[j][c] = l[j][c]
			for k := c + 1; k < j; k++ {
				neg[j][c] = f.minus(neg[j][c], l[j][k], neg[k][c])
			}
		}
	}
	for j := range n {
		scaled := make([]*value, n) // column j of −D⁻¹N
		for k := j + 1; k < n; k++ {
			scaled[k] = f.mul(neg[k][j], reciprocal[k])
		}
		for i := j; i < n; i++ {
			sum := reciprocal[j]
			if i > j {
				sum = f.symmetric(VXORPS, scaled[i], at(dwords(1<<31)))
			}
			for k := i + 1; k < n; k++ {
				sum = f.plus(sum, neg[k][i], scaled[k])
			}
			use(i, j, sum)
		}
	}
}

// A squaredNorm sums the squares of a symmetric matrix from its lower triangle,
// in three chains so that few additions wait for each other.
type squaredNorm struct {
	on  *value
	off [2]*value
}

func (s *squaredNorm) add(f *formula, i, j int, v *value) {
	if i == j {
		s.on = f.plus(s.on, v, v)
	} else {
		s.off[j%2] = f.plus(s.off[j%2], v, v)
	}
}

func (s *squaredNorm) total(f *formula) *value {
	off := s.off[0]
	if s.off[1] != nil {
		off = f.add(off, s.off[1])
	}
	return f.plus(s.on, off, constant(2))
}

func relate(n int) {
	dst, out, r := pointer("dst"), pointer("m"), pointer("r")
	w, g := triangleAt(pointer("w"), n), triangleAt(pointer("root"), n)
	var f formula
	b := newTriangle(n, func(_ triangle, i, j int) (sum *value) {
		for k := j; k <= i; k++ {
			sum = f.plus(sum, w[i][k], g[k][j])
		}
		return sum
	})
	var norm, inverseNorm squaredNorm
	m := newTriangle(n, func(_ triangle, i, j int) (sum *value) {
		for k := range j + 1 {
			sum = f.plus(sum, b[i][k], b[j][k])
		}
		norm.add(&f, i, j, sum)
		return sum
	})

	// m⁻¹ = cᵀc with c = b⁻¹, whose divisions need not wait for each other.
	zero := constant(0)
	reciprocal := make([]*value, n)
	for i := range n {
		reciprocal[i] = f.div(constant(1), b[i][i])
	}
	c := newTriangle(n, func(c triangle, i, j int) *value {
		if j == i {
			return reciprocal[i]
		}
		sum := zero
		for k := j; k < i; k++ {
			sum = f.minus(sum, b[i][k], c[k][j])
		}
		return f.mul(sum, reciprocal[i])
	})
	var coupling *value
	newTriangle(n, func(_ triangle, i, j int) (sum *value) {
		for k := i; k < n; k++ {
			sum = f.plus(sum, c[k][i], c[k][j])
		}
		inverseNorm.add(&f, i, j, sum)
		if i == j {
			coupling = f.plus(coupling, m[i][i], sum)
		}
		return sum
	})

	// A quarter of the difference of their bits gives the fourth root of the
	// norms' ratio to 6%, for which the spread makes room.
	top, inverseTop := norm.total(&f), inverseNorm.total(&f)
	quarter := f.apply(func(ops ...operand.Op) { VPSRAD(operand.U8(2), ops[0], ops[1]) }, f.apply(VPSUBD, inverseTop, top))
	scale := f.symmetric(VPADDD, quarter, constant(0.97))
	f.store(vec(r, 0), f.mul(f.mul(f.sqrt(top), f.sqrt(inverseTop)), constant(1.12)))
	f.store(vec(r, 1), coupling)
	logCentre := f.sub(zero, f.log(scale))
	for i := range n {
		for j := range i {
			f.store(packed(out, i, j), f.mul(m[i][j], scale))
			f.store(packed(dst, i, j), zero)
		}
		f.store(packed(out, i, i), f.mul(m[i][i], scale))
		f.store(packed(dst, i, i), logCentre)
	}
	f.emit()
}

// log splits x into 2^e·m with m in [1,2), and sums the series of
// log(m/√2) = 2 artanh z.
func (f *formula) log(x *value) *value {
	m := f.symmetric(VORPS, f.symmetric(VANDPS, x, at(dwords(1<<23-1))), constant(1))
	e := f.apply(VCVTDQ2PS, f.symmetric(VANDPS, x, at(dwords(0xff<<23))))
	z := f.div(f.sub(m, constant(math.Sqrt2)), f.add(m, constant(math.Sqrt2)))
	series := f.polynomial(f.mul(z, z), 2, 2.0/3, 2.0/5, 2.0/7)
	power := f.mul(f.sub(e, constant(126.5*(1<<23))), constant(math.Ln2/(1<<23)))
	return f.plus(power, z, series)
}

// polynomial takes its coefficients from the constant term up.
func (f *formula) polynomial(x *value, coefficients ...float32) *value {
	if len(coefficients) == 1 {
		return constant(coefficients[0])
	}
	return f.plus(constant(coefficients[0]), x, f.polynomial(x, coefficients[1:]...))
}

func addInverses(n int) {
	dst, in, shifts := pointer("dst"), pointer("m"), base("shifts")
	repeat(length("shifts"), func() {
		var f formula
		m := triangleAt(in, n)
		beta := f.broadcast(shifts)
		for i := range n {
			m[i][i] = f.add(beta, m[i][i])
		}
		var on, off, offset *value
		f.invert(m, func(i, j int, v *value) {
			if on == nil {
				on, off, offset = f.broadcast(shifts.Offset(4)), f.broadcast(shifts.Offset(8)), f.broadcast(shifts.Offset(12))
			}
			entry := packed(dst, i, j)
			if i == j {
				f.store(entry, f.plus(f.add(offset, at(entry)), v, on))
			} else {
				f.store(entry, f.plus(at(entry), v, off))
			}
		})
		f.emit()
		advance(16, shifts)
	})
}
