package vector

import (
	"fmt"
	"log"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// neon writes scalar instructions in Go's syntax. Go's assembler lacks most of
// the vector ones, so those are in Arm's syntax until finish has them encoded.
type neon struct {
	path  string
	lines []line

	// Most vector loads take no index, and only a short offset. So addresses are
	// worked out in spare registers, in turn, and reused until an Int changes.
	anchors    [6]operand.Mem
	nextAnchor int
}

type line struct {
	text        string
	inArmSyntax bool
}

// The Ints have R0 to R17, and the anchors R19 on. R18 belongs to the system.
const (
	maxInts     = 18
	firstAnchor = 19
)

// number returns the number of x's register.
func number(x Int) int {
	n := slices.Index(ints, x)
	if n < 0 || n >= maxInts {
		log.Fatalf("func%s: an Int is out of scope, or more than %d are in scope", signature, maxInts)
	}
	return n
}

func (n *neon) printf(format string, args ...any) {
	n.lines = append(n.lines, line{text: fmt.Sprintf(format, args...)})
}

// scalar writes an instruction that may change an Int.
func (n *neon) scalar(format string, args ...any) {
	n.printf("\t"+format, args...)
	clear(n.anchors[:])
}

// frameOffset skips the saved link register, and keeps the frame aligned.
const frameOffset = 16

func (n *neon) function(name string, signature *gotypes.Signature, body func() int) {
	n.printf("\n// func %s%s", name, signature)
	header := len(n.lines)
	n.printf("")
	frameBytes := body()
	if frameBytes > 0 {
		frameBytes += frameOffset
	}
	n.lines[header].text = fmt.Sprintf("TEXT ·%s(SB), $%d-%d", name, frameBytes, signature.Bytes())
	n.scalar("RET")
}

func (n *neon) setInt(dst Int, value int) { n.scalar("MOVD $%d, R%d", value, number(dst)) }
func (n *neon) loadFrame(dst Int)         { n.printf("\tADD $%d, RSP, R%d", frameOffset, number(dst)) }
func (n *neon) multiply(x, factor Int)    { n.scalar("MUL R%d, R%d", number(factor), number(x)) }
func (n *neon) jump(label string)         { n.scalar("B %s", label) }

func (n *neon) loadInt(dst Int, m operand.Mem, bytes int) {
	source := m.Asm()
	if m.Base != reg.FramePointer {
		source = fmt.Sprintf("%d(R%d)", m.Disp, number(m.Base))
	}
	n.scalar("MOV%c %s, R%d", "BHWD"[bits.TrailingZeros(uint(bytes))], source, number(dst))
}

func (n *neon) loadAddress(dst Int, m operand.Mem) {
	n.workOut(number(dst), m)
	clear(n.anchors[:])
}

// workOut sets register r to the address m.
func (n *neon) workOut(r int, m operand.Mem) {
	switch {
	case m.Symbol.Name != "":
		n.printf("\tMOVD $%s, R%d", m.Asm(), r)
	case m.Index == nil:
		n.printf("\tMOVD $%d(R%d), R%d", m.Disp, number(m.Base), r)
	default:
		n.printf("\tADD R%d<<%d, R%d, R%d", number(m.Index), bits.TrailingZeros8(m.Scale), number(m.Base), r)
		if m.Disp != 0 {
			n.printf("\tADD $%d, R%d", m.Disp, r)
		}
	}
}

func (n *neon) shift(x Int, left int) {
	if left < 0 {
		n.scalar("ASR $%d, R%d", -left, number(x))
	} else {
		n.scalar("LSL $%d, R%d", left, number(x))
	}
}

func (n *neon) label(name string) {
	n.printf("%s:", name)
	clear(n.anchors[:])
}

func (n *neon) jumpIf(x Int, c condition, value int, label string) {
	n.scalar("CMP $%d, R%d", value, number(x))
	n.scalar("%s %s", c.neon, label)
}

func (n *neon) countDown(x Int, label string) {
	n.scalar("SUBS $1, R%d", number(x))
	n.scalar("BNE %s", label)
}

var registerName = regexp.MustCompile(`[ABD][01]?`)

func (n *neon) apply(op *operation, result int, args []place, address *operand.Mem) {
	text := op.neon
	if address != nil {
		text = strings.Replace(text, "M", n.operand(*address, text), 1)
	}
	registers := map[byte]int{'D': result}
	for i, arg := range args {
		registers["AB"[i]] = arg.register
	}
	halves := 1
	if strings.Contains(text, "D.") {
		halves = 2
	}
	for instruction := range strings.SplitSeq(text, "; ") {
		for half := range halves {
			filled := registerName.ReplaceAllStringFunc(instruction, func(name string) string {
				if len(name) == 2 {
					return strconv.Itoa(2*registers[name[0]] + int(name[1]-'0'))
				}
				return strconv.Itoa(2*registers[name[0]] + half)
			})
			n.lines = append(n.lines, line{filled, true})
		}
	}
}

// operand returns m in a form that the given load or store can take.
func (n *neon) operand(m operand.Mem, instruction string) string {
	isPair := instruction[2] == 'p' // ldp or stp
	reaches := func(offset int) bool {
		if isPair {
			return offset%16 == 0 && offset >= -1024 && offset < 1024
		}
		isFloat := strings.HasPrefix(instruction, "ldr s")
		return offset >= -256 && offset < 256 || isFloat && offset%4 == 0 && offset >= 0 && offset < 1<<14
	}
	switch {
	case m.Symbol.Name != "":
	case m.Index == nil && reaches(m.Disp):
		return fmt.Sprintf("x%d, #%d", number(m.Base), m.Disp)
	case m.Index != nil && m.Scale == 1 && m.Disp == 0 && !isPair:
		return fmt.Sprintf("x%d, x%d", number(m.Base), number(m.Index))
	}

	i := slices.IndexFunc(n.anchors[:], func(anchor operand.Mem) bool {
		gap := m.Disp - anchor.Disp
		return anchor.Offset(gap) == m && reaches(gap)
	})
	if i < 0 {
		i = n.nextAnchor
		n.nextAnchor = (i + 1) % len(n.anchors)
		n.anchors[i] = m
		if m.Index != nil && reaches(m.Disp) {
			n.anchors[i].Disp = 0
		}
		n.workOut(firstAnchor+i, n.anchors[i])
	}
	return fmt.Sprintf("x%d, #%d", firstAnchor+i, m.Disp-n.anchors[i].Disp)
}
