package main

import (
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A formula is branch-free vector arithmetic on more values than there are
// registers, which avo cannot allocate. It is built as a list of steps; emit
// then keeps in registers the values that are needed soonest and spills the rest.
type formula struct {
	steps    []*value
	resident [16]*value
	spills   operand.Mem // aligned stack space
	spilled  int
}

// A value is an operand in memory or the result of a step.
type value struct {
	op       instruction
	args     []*value
	fused    *fusedForms
	commutes bool
	target   *operand.Mem // where a step without a result writes

	home     *operand.Mem // a copy in memory, if any
	register int          // or -1
	uses     []int        // the steps that have yet to read it
}

type instruction func(...operand.Op)

// fusedForms are a fused multiply-add that overwrites the sum, and one that
// overwrites a factor.
type fusedForms struct{ intoSum, intoFactor instruction }

var (
	ymm = [16]reg.VecPhysical{
		reg.Y0, reg.Y1, reg.Y2, reg.Y3, reg.Y4, reg.Y5, reg.Y6, reg.Y7,
		reg.Y8, reg.Y9, reg.Y10, reg.Y11, reg.Y12, reg.Y13, reg.Y14, reg.Y15,
	}
	plusPS  = &fusedForms{VFMADD231PS, VFMADD213PS}
	minusPS = &fusedForms{VFNMADD231PS, VFNMADD213PS}
	minusPD = &fusedForms{VFNMADD231PD, VFNMADD213PD}
)

// spillSlot reserves an aligned vector in the function's frame. The first slot
// brings the slack for aligning them all.
func (f *formula) spillSlot() operand.Mem {
	if f.spilled == 0 {
		f.spills = operand.Mem{Base: GP64()}
		LEAQ(AllocLocal(vecBytes).Offset(vecBytes-1), f.spills.Base)
		ANDQ(operand.I8(-vecBytes), f.spills.Base)
	}
	AllocLocal(vecBytes)
	f.spilled++
	return vec(f.spills, f.spilled-1)
}

// at names the vector at m. It is read when used, so it must not be used after
// a store to m.
func at(m operand.Mem) *value { return &value{home: &m, register: -1} }

func constant(v float32) *value { return at(floats(v)) }

func (f *formula) step(v *value) *value {
	v.register = -1
	for _, arg := range v.args {
		arg.uses = append(arg.uses, len(f.steps))
	}
	f.steps = append(f.steps, v)
	return v
}

// apply is op on one or two arguments; the last may stay in memory.
func (f *formula) apply(op instruction, args ...*value) *value {
	return f.step(&value{op: op, args: args})
}

func (f *formula) symmetric(op instruction, a, b *value) *value {
	return f.step(&value{op: op, args: []*value{a, b}, commutes: true})
}

func (f *formula) fuse(forms *fusedForms, sum, a, b *value) *value {
	return f.step(&value{fused: forms, args: []*value{sum, a, b}})
}

func (f *formula) add(a, b *value) *value { return f.symmetric(VADDPS, a, b) }
func (f *formula) mul(a, b *value) *value { return f.symmetric(VMULPS, a, b) }
func (f *formula) sub(a, b *value) *value { return f.apply(VSUBPS, a, b) }
func (f *formula) div(a, b *value) *value { return f.apply(VDIVPS, a, b) }
func (f *formula) sqrt(a *value) *value   { return f.apply(VSQRTPS, a) }

// plus is sum + a·b, where a nil sum is zero.
func (f *formula) plus(sum, a, b *value) *value {
	if sum == nil {
		return f.mul(a, b)
	}
	return f.fuse(plusPS, sum, a, b)
}

// minus is sum − a·b.
func (f *formula) minus(sum, a, b *value) *value { return f.fuse(minusPS, sum, a, b) }

// broadcast reads the float32 at m into every lane.
func (f *formula) broadcast(m operand.Mem) *value {
	return f.apply(func(ops ...operand.Op) { VBROADCASTSS(m, ops[0]) })
}

func (f *formula) store(m operand.Mem, v *value) {
	f.step(&value{op: VMOVUPS, args: []*value{v}, target: &m})
}

// emit writes the instructions.
func (f *formula) emit() {
	for _, v := range f.steps {
		switch {
		case v.target != nil:
			v.op(f.load(v.args[0], v), *v.target)
			f.retire(v)
		case v.fused != nil:
			f.emitFused(v)
		default:
			f.emitPlain(v)
		}
	}
}

func (f *formula) emitPlain(v *value) {
	if v.commutes && v.args[0].register < 0 {
		slices.Reverse(v.args)
	}
	var ops []operand.Op
	if len(v.args) == 2 {
		ops = append(ops, f.load(v.args[0], v))
	}
	if len(v.args) > 0 {
		ops = slices.Insert(ops, 0, f.source(v.args[len(v.args)-1], v))
	}
	f.retire(v)
	v.op(append(ops, f.bind(v, f.vacate(nil)))...)
}

func (f *formula) emitFused(v *value) {
	sum, a, b := v.args[0], v.args[1], v.args[2]
	dying := func(x *value) bool { return x.register >= 0 && len(x.uses) == 1 }
	if a.register < 0 || dying(b) {
		a, b = b, a
	}
	form, overwritten, second, third := v.fused.intoSum, sum, a, b
	if !dying(sum) && dying(a) && b.register >= 0 {
		form, overwritten, second, third = v.fused.intoFactor, a, b, sum
	}
	inRegister := f.load(second, v)
	anywhere := f.source(third, v)
	r := overwritten.register
	if !dying(overwritten) {
		r = f.vacate(v)
		VMOVUPS(overwritten.operand(), ymm[r])
	}
	f.retire(v)
	form(anywhere, inRegister, f.bind(v, r))
}

func (v *value) operand() operand.Op {
	if v.register >= 0 {
		return ymm[v.register]
	}
	return *v.home
}

func (v *value) nextUse() int {
	if v == nil || len(v.uses) == 0 {
		return math.MaxInt
	}
	return v.uses[0]
}

// load brings v into a register, for the given step.
func (f *formula) load(v, step *value) operand.Op {
	if v.register < 0 {
		VMOVUPS(*v.home, f.bind(v, f.vacate(step)))
	}
	return v.operand()
}

// source leaves v in memory unless it deserves a register more than another value.
func (f *formula) source(v, step *value) operand.Op {
	if len(v.uses) > 1 && v.uses[1] < f.resident[f.leastNeeded(step)].nextUse() {
		return f.load(v, step)
	}
	return v.operand()
}

// leastNeeded returns the register that is next read last, sparing step's arguments.
func (f *formula) leastNeeded(step *value) int {
	best := -1
	for r, v := range f.resident {
		if step != nil && slices.Contains(step.args, v) {
			continue
		}
		if best < 0 || v.nextUse() > f.resident[best].nextUse() {
			best = r
		}
	}
	return best
}

// vacate frees a register, sparing step's arguments.
func (f *formula) vacate(step *value) int {
	r := f.leastNeeded(step)
	if v := f.resident[r]; v != nil {
		if v.home == nil && len(v.uses) > 0 {
			v.home = new(f.spillSlot())
			VMOVUPS(ymm[r], *v.home)
		}
		v.register, f.resident[r] = -1, nil
	}
	return r
}

func (f *formula) bind(v *value, r int) operand.Op {
	v.register, f.resident[r] = r, v
	return ymm[r]
}

// retire notes that step has read its arguments, and frees those that are dead.
func (f *formula) retire(step *value) {
	for _, arg := range step.args {
		arg.uses = arg.uses[1:]
		if len(arg.uses) == 0 && arg.register >= 0 {
			f.resident[arg.register], arg.register = nil, -1
		}
	}
}
