package vector

import (
	"fmt"
	"strings"
)

// An operation is one instruction of AVX2, and what does the same in NEON.
type operation struct {
	// avo is a function of avo's. It gets the address that is read, the
	// arguments from last to first, and the result or the address that is written.
	avo any
	// neon holds instructions in Arm's syntax, with semicolons between them. A and B
	// stand for the arguments' registers, D for the result's, and [M] for the address.
	// A0 and A1 are the halves of A. With a plain D, the text is written for each half.
	neon string

	commutes    bool       // the last two arguments may change places
	readsMemory bool       // in AVX2, the last argument need not be in a register
	accumulates bool       // the result starts as the first argument, and A is the second
	intoFactor  *operation // in AVX2, the same sum of a product with the sum last
}

// writesEarly reports whether NEON may write D before it has read A and B.
func (op *operation) writesEarly() bool { return strings.Contains(op.neon, ";") }

// lanewise spells out NEON's "fadd.4s" as "fadd vD.4s, vA.4s, vB.4s". It returns full instructions as they are.
func lanewise(short, registers string) string {
	if strings.Contains(short, " ") {
		return short
	}
	mnemonic, lanes, _ := strings.Cut(short, ".")
	var operands []string
	for _, r := range registers {
		operands = append(operands, fmt.Sprintf("v%c.%s", r, lanes))
	}
	return mnemonic + " " + strings.Join(operands, ", ")
}

func unary(avo any, neon string) func(a Value) Value {
	op := &operation{avo: avo, neon: lanewise(neon, "DA"), readsMemory: true}
	return func(a Value) Value { return op.of(a) }
}

func ordered(avo any, neon string) func(a, b Value) Value {
	op := &operation{avo: avo, neon: lanewise(neon, "DAB"), readsMemory: true}
	return func(a, b Value) Value { return op.of(a, b) }
}

func commutative(avo any, neon string) func(a, b Value) Value {
	op := &operation{avo: avo, neon: lanewise(neon, "DAB"), readsMemory: true, commutes: true}
	return func(a, b Value) Value { return op.of(a, b) }
}

// fused takes AVX2's instruction that overwrites the sum, and the one that overwrites a factor.
func fused(intoSum, intoFactor any, neon string) func(sum, a, b Value) Value {
	op := &operation{
		avo: intoSum, neon: lanewise(neon, "DAB"), readsMemory: true, commutes: true, accumulates: true,
		intoFactor: &operation{avo: intoFactor, readsMemory: true, accumulates: true},
	}
	return func(sum, a, b Value) Value { return op.of(sum, a, b) }
}

func loader(avo any, neon string) func(m Address) Value {
	return (&operation{avo: avo, neon: neon}).load
}

func storer(avo any, neon string) func(m Address, v Value) {
	return (&operation{avo: avo, neon: neon}).store
}
