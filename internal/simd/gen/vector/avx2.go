package vector

import (
	"reflect"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// avx2 writes through avo, which checks the instructions and gives the Ints their registers.
type avx2 struct{}

var ymm = [Registers]reg.VecPhysical{
	reg.Y0, reg.Y1, reg.Y2, reg.Y3, reg.Y4, reg.Y5, reg.Y6, reg.Y7,
	reg.Y8, reg.Y9, reg.Y10, reg.Y11, reg.Y12, reg.Y13, reg.Y14, reg.Y15,
}

func (avx2) function(name string, signature *gotypes.Signature, body func() int) {
	build.TEXT(name, 0, "func"+signature.String())
	build.Pragma("noescape")
	if frameBytes := body(); frameBytes > 0 {
		build.AllocLocal(frameBytes + Size) // with slack for aligning it
	}
	build.VZEROUPPER()
	build.RET()
}

func (avx2) finish(constants []uint64) error {
	build.GLOBL(constantTable.Symbol.Name, build.RODATA|build.NOPTR)
	for i, word := range constants {
		build.DATA(8*i, operand.U64(word))
	}
	build.ConstraintExpr("amd64,!purego arm64,!purego") // the declarations serve both
	build.Generate()
	return nil
}

func (avx2) setInt(dst Int, n int) { build.MOVQ(operand.I32(n), dst) }

func (avx2) loadInt(dst Int, m operand.Mem, bytes int) {
	call(map[int]any{1: build.MOVBQSX, 2: build.MOVWQSX, 4: build.MOVLQSX, 8: build.MOVQ}[bytes], m, dst)
}

func (avx2) loadAddress(dst Int, m operand.Mem) {
	switch {
	case m.Index == nil && m.Disp == 0:
		build.MOVQ(m.Base, dst)
	case m.Index == nil && m.Base == dst:
		build.ADDQ(operand.I32(m.Disp), dst)
	default:
		build.LEAQ(m, dst)
	}
}

func (avx2) loadFrame(dst Int) {
	build.LEAQ(operand.NewStackAddr(Size-1), dst)
	build.ANDQ(operand.I8(-Size), dst)
}

func (avx2) shift(x Int, left int) {
	if left < 0 {
		build.SARQ(operand.U8(-left), x)
	} else {
		build.SHLQ(operand.U8(left), x)
	}
}

func (avx2) multiply(x, factor Int) { build.IMULQ(factor, x) }
func (avx2) label(name string)      { build.Label(name) }
func (avx2) jump(label string)      { build.JMP(operand.LabelRef(label)) }

func (avx2) jumpIf(x Int, c condition, n int, label string) {
	build.CMPQ(x, operand.I32(n))
	c.avx2(operand.LabelRef(label))
}

func (avx2) countDown(x Int, label string) {
	build.DECQ(x)
	build.JNZ(operand.LabelRef(label))
}

func (avx2) apply(op *operation, result int, args []place, address *operand.Mem) {
	var operands []operand.Op
	for _, arg := range slices.Backward(args) {
		if arg.register == noRegister {
			operands = append(operands, *arg.home)
		} else {
			operands = append(operands, ymm[arg.register])
		}
	}
	if address != nil {
		operands = append(operands, *address)
	}
	if result != noRegister {
		operands = append(operands, ymm[result])
	}
	call(op.avx2, operands...)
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
func low(r operand.Op) operand.Op { return r.(reg.VecPhysical).AsX() }
