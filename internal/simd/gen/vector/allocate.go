package vector

import (
	"log"
	"math"
	"slices"
)

// An allocator gives registers to the values of code without branches. It keeps
// those that are needed soonest, and spills the rest to the stack (Belady's rule).
type allocator struct {
	resident [maxRegisters]Value
	frame    Int // nil until the first spill
}

// flush writes the steps that are waiting.
func flush() {
	var a allocator
	for _, s := range steps {
		if s.scalar != nil {
			s.scalar()
		} else {
			a.write(s)
		}
	}
	steps = nil
	clear(named)
}

func (a *allocator) write(s *step) {
	if !onARM() {
		s.arrangeForX86()
	}
	inputs := s.args
	if s.op.accumulates {
		inputs = s.args[1:]
	}
	places := make([]place, len(inputs))
	for i, v := range inputs {
		mayStayInMemory := i == len(inputs)-1 && s.op.readsMemory && !onARM()
		if !mayStayInMemory || a.deservesRegister(v, s) {
			a.load(v, s)
		}
		places[i] = v.place
	}

	r := a.resultRegister(s)
	target.apply(s.op, r, places, s.address)
	switch {
	case s.result == nil:
	case s.result.isHeld:
		copyTo(s.result.register, place{register: r})
	default:
		s.result.register, a.resident[r] = r, s.result
	}
}

// arrangeForX86 orders the arguments to save loads and copies. AVX2 can read
// the last one from memory, and can overwrite a factor in place of a sum.
func (s *step) arrangeForX86() {
	if !s.op.commutes {
		return
	}
	factors := s.args[len(s.args)-2:]
	if factors[0].register == noRegister || s.op.accumulates && s.mayOverwrite(factors[1]) {
		slices.Reverse(factors)
	}
	if s.op.accumulates && !s.mayOverwrite(s.args[0]) && s.mayOverwrite(factors[0]) && factors[1].register != noRegister {
		s.op, s.args = s.op.intoFactor, []Value{factors[0], factors[1], s.args[0]}
	}
}

// mayOverwrite reports whether v has a register that no later step needs.
func (s *step) mayOverwrite(v Value) bool {
	if v.isHeld {
		return v == s.result
	}
	return v.register != noRegister && len(v.uses) == 1
}

// resultRegister chooses where s writes, and frees the arguments that s reads last.
func (a *allocator) resultRegister(s *step) int {
	r := noRegister
	mustSpareArgs := s.op.accumulates || onARM() && s.op.writesEarly()
	switch {
	case s.result == nil:
	case s.op.accumulates && s.mayOverwrite(s.args[0]):
		r = s.args[0].register
	case s.result.isHeld && (!mustSpareArgs || !slices.Contains(s.args, s.result)):
		r = s.result.register
	case mustSpareArgs:
		r = a.vacate(s.args)
	default:
		a.retire(s)
		return a.vacate(nil)
	}
	if s.op.accumulates {
		copyTo(r, s.args[0].place)
	}
	a.retire(s)
	return r
}

func copyTo(r int, from place) {
	if from.register == noRegister {
		target.apply(loadVector, r, nil, from.home)
	} else if from.register != r {
		target.apply(move, r, []place{from}, nil)
	}
}

// load brings v into a register, for s.
func (a *allocator) load(v Value, s *step) {
	if v.register != noRegister {
		return
	}
	if v.home == nil {
		log.Fatalf("func%s: a value is used after a loop, a branch or Set, and is not held", signature)
	}
	r := a.vacate(s.args)
	copyTo(r, v.place)
	v.register, a.resident[r] = r, v
}

// deservesRegister reports whether v is read again before a value that has one.
func (a *allocator) deservesRegister(v Value, s *step) bool {
	return len(v.uses) > 1 && v.register == noRegister && v.uses[1] < a.resident[a.leastNeeded(s.args)].nextUse()
}

func (v *value) nextUse() int {
	if v == nil || len(v.uses) == 0 {
		return math.MaxInt
	}
	return v.uses[0]
}

// leastNeeded returns the register that is next read last, but for those of spared.
func (a *allocator) leastNeeded(spared []Value) int {
	best := noRegister
	for r := held; r < Registers; r++ {
		v := a.resident[r]
		if !slices.Contains(spared, v) && (best == noRegister || v.nextUse() > a.resident[best].nextUse()) {
			best = r
		}
	}
	if best == noRegister {
		log.Fatalf("func%s: too many values are held", signature)
	}
	return best
}

// vacate frees a register, but for those of spared.
func (a *allocator) vacate(spared []Value) int {
	r := a.leastNeeded(spared)
	v := a.resident[r]
	if v == nil {
		return r
	}
	if v.home == nil && len(v.uses) > 0 {
		if a.frame == nil {
			a.frame = newInt()
			target.loadFrame(a.frame)
		}
		v.home = new(AddressIn(a.frame).Offset(reserve(1)).mem)
		target.apply(storeVector, noRegister, []place{v.place}, v.home)
	}
	v.register, a.resident[r] = noRegister, nil
	return r
}

// retire notes that s has read its arguments, and frees those that are dead.
func (a *allocator) retire(s *step) {
	for _, v := range s.args {
		v.uses = v.uses[1:]
		if len(v.uses) == 0 && v.register != noRegister && !v.isHeld {
			a.resident[v.register], v.register = nil, noRegister
		}
	}
}
