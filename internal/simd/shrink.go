package simd

// Split is what ADMM keeps for one variable with a penalty that is linear on
// each side of zero.
type Split struct {
	Z, U      Vec // the sparse copy of the variable, and the scaled multiplier
	Step      Vec
	Low, High Vec // the range that is shrunk to zero
}

var shrink = shrinkGo

// Shrink is the second half of an ADMM step, over-relaxed by 1.6. From the
// smooth part's minimiser w it updates state, and sets pull to Step·(Z−U).
func Shrink(pull, w []Vec, state []Split) { shrink(pull[:len(state)], w[:len(state)], state) }

func shrinkGo(pull, w []Vec, state []Split) {
	for i := range state {
		s := &state[i]
		for l := range Lanes {
			t := s.U[l] - 0.6*s.Z[l] + 1.6*w[i][l]
			s.U[l] = min(max(t, s.Low[l]), s.High[l])
			s.Z[l] = t - s.U[l]
			pull[i][l] = s.Step[l] * (s.Z[l] - s.U[l])
		}
	}
}
