package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func sparseKernels() {
	const signature = "func(v, table []Vec, rows []int32, weights []float32)"
	kernel("mixRows", signature, func() {
		overRows(true, func(v reg.VecVirtual, entry operand.Mem, weight reg.VecVirtual) {
			VFMADD231PS(entry, weight, v)
		})
	})
	kernel("addToRows", signature, func() {
		overRows(false, func(v reg.VecVirtual, entry operand.Mem, weight reg.VecVirtual) {
			sum := YMM()
			VMOVUPS(entry, sum)
			VFMADD231PS(v, weight, sum)
			VMOVUPS(sum, entry)
		})
	})
}

// overRows holds up to eight vectors of v in registers while visit sees the
// matching entries of each chosen row.
func overRows(writeBack bool, visit func(v reg.VecVirtual, entry operand.Mem, weight reg.VecVirtual)) {
	v, table, rowBytes := base("v"), base("table"), length("v")
	SHLQ(operand.U8(5), rowBytes)
	inGroups(length("v"), 8, func(n int) {
		held := make([]reg.VecVirtual, n)
		for i := range held {
			held[i] = YMM()
			VMOVUPS(vec(v, i), held[i])
		}
		rows, weights := base("rows"), base("weights")
		repeat(length("rows"), func() {
			row, weight := GP64(), YMM()
			MOVLQSX(rows, row)
			IMULQ(rowBytes, row)
			VBROADCASTSS(weights, weight)
			for i := range held {
				visit(held[i], vec(table.Idx(row, 1), i), weight)
			}
			advance(4, rows, weights)
		})
		if writeBack {
			for i := range held {
				VMOVUPS(held[i], vec(v, i))
			}
		}
		advance(n*vecBytes, v, table)
	})
}
