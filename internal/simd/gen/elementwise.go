package main

import . "streamcode/internal/simd/gen/vector"

func elementwiseKernels() {
	Kernel("arc", "func(dst, cos []Vec)", arc)
	Kernel("roots", "func(x []Vec, offset, scale float32)", roots)
	Kernel("shrink", "func(pull, w []Vec, state []Split)", shrink)
}

// arc halves the angle twice, by θ/sin θ = (φ/sin φ)/cos φ with φ = θ/2, and
// then sums the series of φ/sin φ in 1 − cos φ.
func arc() {
	dst, cos := Base("dst"), Base("cos")
	Repeat(Length("cos"), func() {
		halve := func(c Value) Value { return Sqrt(Plus(Float(0.5), c, Float(0.5))) }
		half := halve(At(cos))
		quarter := halve(half)
		series := polynomial(Sub(Float(1), quarter), 1, 1.0/3, 2.0/15, 2.0/35, 8.0/315, 8.0/693, 16.0/3003)
		Store(dst, Div(series, Mul(half, quarter)))
		Advance(Size, dst, cos)
	})
}

func roots() {
	x, offset, scale := Base("x"), Hold(Broadcast(Parameter("offset"))), Hold(Broadcast(Parameter("scale")))
	Repeat(Length("x"), func() {
		Store(x, Sqrt(Mul(scale, Add(offset, At(x)))))
		Advance(Size, x)
	})
}

func shrink() {
	pull, w, state := Base("pull"), Base("w"), Base("state")
	Repeat(Length("state"), func() {
		z, u, step, low, high := state.Vec(0), state.Vec(1), state.Vec(2), state.Vec(3), state.Vec(4)
		t := Plus(Minus(At(u), At(z), Float(0.6)), At(w), Float(1.6))
		clamped := Min(Max(t, At(low)), At(high))
		shrunk := Sub(t, clamped)
		Store(z, shrunk)
		Store(u, clamped)
		Store(pull, Mul(Sub(shrunk, clamped), At(step)))
		Advance(Size, pull, w)
		Advance(5*Size, state)
	})
}
