package vector

import (
	"bytes"
	"encoding/binary"
	"log"

	"github.com/mmcloughlin/avo/operand"
)

// A Value is a vector. Its bytes have no type: each operation reads them in its own way.
type Value = *value

type value struct {
	place
	isHeld bool  // its register is its own to the end of its scope
	uses   []int // the steps that have yet to read it
}

// A place says where a vector is: in a register, in memory, or in both.
type place struct {
	register int
	home     *operand.Mem
}

const noRegister = -1

// A step is an operation that waits for its registers, or else a scalar instruction.
type step struct {
	op      *operation
	args    []Value
	address *operand.Mem
	result  Value // nil for a store
	scalar  func()
}

var (
	steps []*step              // since the last label or jump
	named = map[string]Value{} // the constants that those steps read
	held  int                  // so many registers, the first ones, belong to held values
)

func queue(scalar func()) { steps = append(steps, &step{scalar: scalar}) }

func (op *operation) record(address *operand.Mem, result Value, args ...Value) Value {
	for _, arg := range args {
		arg.uses = append(arg.uses, len(steps))
	}
	steps = append(steps, &step{op: op, args: args, address: address, result: result})
	return result
}

func newValue() Value { return &value{place: place{register: noRegister}} }

func (op *operation) of(args ...Value) Value   { return op.record(nil, newValue(), args...) }
func (op *operation) load(m Address) Value     { return op.record(&m.mem, newValue()) }
func (op *operation) store(m Address, v Value) { op.record(&m.mem, nil, v) }

// At names the vector at m. Unlike [Load], it reads m as late as it can, and
// perhaps again. So it must not be used after a store to m, or after m has moved.
func At(m Address) Value { return &value{place: place{noRegister, &m.mem}} }

// Constant returns the vector that repeats the given numbers.
func Constant[T uint8 | int16 | int32 | uint32 | float32 | float64](pattern ...T) Value {
	data, err := binary.Append(nil, binary.LittleEndian, pattern)
	if err != nil {
		log.Fatal(err)
	}
	data = bytes.Repeat(data, Size/len(data))
	if named[string(data)] == nil {
		offset := 0
		for offset < len(constants) && !bytes.HasPrefix(constants[offset:], data) {
			offset += NarrowSize
		}
		if offset == len(constants) {
			constants = append(constants, data...)
		}
		named[string(data)] = At(Address{constantTable}.Offset(offset))
	}
	return named[string(data)]
}

var constantTable = operand.NewDataAddr(operand.NewStaticSymbol("constants"), 0)

// Float returns x in every lane.
func Float(x float32) Value { return Constant(x) }

// Hold returns a variable that starts as v, and keeps a register to the end of its scope.
func Hold(v Value) Value {
	variable := &value{place: place{register: held}, isHeld: true}
	held++
	variable.Set(v)
	return variable
}

// Zeros returns n held vectors of zeros.
func Zeros(n int) []Value {
	zeros := make([]Value, n)
	for i := range zeros {
		zeros[i] = Hold(zero.of())
	}
	return zeros
}

// Set changes a held value to x. After that, x itself must not be used.
func (v *value) Set(x Value) {
	switch {
	case x.home != nil:
		loadVector.record(x.home, v)
	case len(steps) > 0 && steps[len(steps)-1].result == x && !x.isHeld:
		steps[len(steps)-1].result = v
	default:
		move.record(nil, v, x)
	}
}
