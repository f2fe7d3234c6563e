package main

import (
	"encoding/binary"
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

var (
	labels    int
	constants = map[string]operand.Mem{}
)

func newLabel(prefix string) string {
	labels++
	return fmt.Sprint(prefix, labels)
}

// table returns a read-only vector that repeats the given bytes.
func table(pattern ...uint8) operand.Mem {
	key := string(pattern)
	if _, ok := constants[key]; !ok {
		constants[key] = GLOBL(fmt.Sprint("const", len(constants)), RODATA|NOPTR)
		for offset := 0; offset < vecBytes; offset += 8 {
			var word uint64
			for i := range 8 {
				word |= uint64(pattern[(offset+i)%len(pattern)]) << (8 * i)
			}
			DATA(offset, operand.U64(word))
		}
	}
	return constants[key]
}

func words(v uint16) operand.Mem { return table(uint8(v), uint8(v>>8)) }

func dwords(v uint32) operand.Mem { return table(uint8(v), uint8(v>>8), uint8(v>>16), uint8(v>>24)) }

func floats(v float32) operand.Mem { return dwords(math.Float32bits(v)) }

func doubles(v float64) operand.Mem {
	return table(binary.LittleEndian.AppendUint64(nil, math.Float64bits(v))...)
}
