package main

import . "github.com/mmcloughlin/avo/build"

func elementwiseKernels() {
	kernel("arc", "func(dst, cos []Vec)", arc)
	kernel("roots", "func(x []Vec, offset, scale float32)", roots)
	kernel("shrink", "func(pull, w []Vec, state []Split)", shrink)
}

// arc halves the angle twice, by θ/sin θ = (φ/sin φ)/cos φ with φ = θ/2, and
// then sums the series of φ/sin φ in 1 − cos φ.
func arc() {
	dst, cos := base("dst"), base("cos")
	repeat(length("cos"), func() {
		var f formula
		halve := func(c *value) *value { return f.sqrt(f.plus(constant(0.5), c, constant(0.5))) }
		half := halve(at(cos))
		quarter := halve(half)
		series := f.polynomial(f.sub(constant(1), quarter), 1, 1.0/3, 2.0/15, 2.0/35, 8.0/315, 8.0/693, 16.0/3003)
		f.store(dst, f.div(series, f.mul(half, quarter)))
		f.emit()
		advance(vecBytes, dst, cos)
	})
}

func roots() {
	x, offset, scale := base("x"), YMM(), YMM()
	VBROADCASTSS(parameter("offset"), offset)
	VBROADCASTSS(parameter("scale"), scale)
	repeat(length("x"), func() {
		v := YMM()
		VADDPS(x, offset, v)
		VMULPS(scale, v, v)
		VSQRTPS(v, v)
		VMOVUPS(v, x)
		advance(vecBytes, x)
	})
}

func shrink() {
	pull, w, state := base("pull"), base("w"), base("state")
	repeat(length("state"), func() {
		var f formula
		z, u, step, low, high := vec(state, 0), vec(state, 1), vec(state, 2), vec(state, 3), vec(state, 4)
		t := f.plus(f.minus(at(u), at(z), constant(0.6)), at(w), constant(1.6))
		clamped := f.apply(VMINPS, f.apply(VMAXPS, t, at(low)), at(high))
		shrunk := f.sub(t, clamped)
		f.store(z, shrunk)
		f.store(u, clamped)
		f.store(pull, f.mul(f.sub(shrunk, clamped), at(step)))
		f.emit()
		advance(vecBytes, pull, w)
		advance(5*vecBytes, state)
	})
}
