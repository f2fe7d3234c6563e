package vector

import (
	"reflect"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// x86 writes AVX2 and AVX-512 through avo, which checks the instructions and gives the Ints their registers.
type x86 struct{}

const frameAlignment = 64

// register returns the i-th register for vectors of so many bytes.
func register(i reg.Index, bytes int) operand.Op {
	return reg.Vector.Lookup(i, map[int]reg.Spec{16: reg.S128, 32: reg.S256, 64: reg.S512}[bytes])
}

func (x86) function(name string, signature *gotypes.Signature, body func() int) {
	build.TEXT(name, 0, "func"+signature.String())
	build.Pragma("noescape")
	if frameBytes := body(); frameBytes > 0 {
		build.AllocLocal(frameBytes + frameAlignment) // with slack for aligning it
	}
	build.VZEROUPPER()
	build.RET()
}

func (x86) finish(constants []uint64) error {
	build.GLOBL(constantTable.Symbol.Name, build.RODATA|build.NOPTR)
	for i, word := range constants {
		build.DATA(8*i, operand.U64(word))
	}
	build.ConstraintExpr("amd64,!purego arm64,!purego") // the declarations serve both
	build.Generate()
	return nil
}

func (x86) setInt(dst Int, n int) { build.MOVQ(operand.I32(n), dst) }

func (x86) loadInt(dst Int, m operand.Mem, bytes int) {
	call(map[int]any{1: build.MOVBQSX, 2: build.MOVWQSX, 4: build.MOVLQSX, 8: build.MOVQ}[bytes], m, dst)
}

func (x86) loadAddress(dst Int, m operand.Mem) {
	switch {
	case m.Index == nil && m.Disp == 0:
		build.MOVQ(m.Base, dst)
	case m.Index == nil && m.Base == dst:
		build.ADDQ(operand.I32(m.Disp), dst)
	default:
		build.LEAQ(m, dst)
	}
}

func (x86) loadFrame(dst Int) {
	build.LEAQ(operand.NewStackAddr(frameAlignment-1), dst)
	build.ANDQ(operand.I8(-frameAlignment), dst)
}

func (x86) shift(x Int, left int) {
	if left < 0 {
		build.SARQ(operand.U8(-left), x)
	} else {
		build.SHLQ(operand.U8(left), x)
	}
}

func (x86) multiply(x, factor Int) { build.IMULQ(factor, x) }
func (x86) label(name string)      { build.Label(name) }
func (x86) jump(label string)      { build.JMP(operand.LabelRef(label)) }

func (x86) jumpIf(x Int, c condition, n int, label string) {
	build.CMPQ(x, operand.I32(n))
	c.avo(operand.LabelRef(label))
}

func (x86) countDown(x Int, label string) {
	build.DECQ(x)
	build.JNZ(operand.LabelRef(label))
}

func (x86) apply(op *operation, result int, args []place, address *operand.Mem) {
	var operands []operand.Op
	for _, arg := range slices.Backward(args) {
		if arg.register == noRegister {
			operands = append(operands, *arg.home)
		} else {
			operands = append(operands, register(reg.Index(arg.register), Size))
		}
	}
	if address != nil {
		operands = append(operands, *address)
	}
	if result != noRegister {
		operands = append(operands, register(reg.Index(result), Size))
	}
	call(op.avo, operands...)
}

// call calls one of avo's instructions, which differ in type by their number of operands.
func call(instruction any, operands ...operand.Op) {
	args := make([]reflect.Value, len(operands))
	for i, o := range operands {
		args[i] = reflect.ValueOf(o)
	}
	reflect.ValueOf(instruction).Call(args)
}

// with fixes an instruction's immediate operand.
func with(immediate int, instruction any) any {
	return func(operands ...operand.Op) {
		call(instruction, append([]operand.Op{operand.U8(immediate)}, operands...)...)
	}
}

// low names the low half of a register.
func low(r operand.Op) operand.Op { return register(r.(reg.Physical).PhysicalIndex(), 16) }

// first32 names the first 32 bytes of a register.
func first32(r operand.Op) operand.Op { return register(r.(reg.Physical).PhysicalIndex(), 32) }
