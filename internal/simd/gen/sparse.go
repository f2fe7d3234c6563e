package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func sparseKernels() {
	const sparse, wide = "func(v, table []Vec, rows []int32, weights []float32)", "func(v, table []float64, stride int, weights []float64)"
	kernel("mixRows", sparse, func() { overRows(chosenRows(), VFMADD231PS, addToV) })
	kernel("addToRows", sparse, func() { overRows(chosenRows(), VFMADD231PS, addToTable) })
	kernel("squaredGaps", "func(dst *Vec, v, table []Vec, rows *Ints)", squaredGaps)
	kernel("mixWide", wide, func() { overRows(allRows(), VFMADD231PD, setV) })
	kernel("addOuterWide", wide, func() { overRows(allRows(), VFMADD231PD, addToTable) })
}

// A walk visits rows of a table, each with a weight.
type walk struct {
	vectors reg.Register // in v
	each    func(table operand.Mem, visit func(row operand.Mem, weight reg.VecVirtual))
}

func chosenRows() walk {
	rowBytes := length("v")
	SHLQ(operand.U8(5), rowBytes)
	return walk{length("v"), func(table operand.Mem, visit func(operand.Mem, reg.VecVirtual)) {
		rows, weights := base("rows"), base("weights")
		repeat(length("rows"), func() {
			row := GP64()
			MOVLQSX(rows, row)
			IMULQ(rowBytes, row)
			visit(table.Idx(row, 1), read(weights, 4))
			advance(4, rows, weights)
		})
	}}
}

func allRows() walk {
	vectors, stride := length("v"), integer("stride")
	SHRQ(operand.U8(2), vectors)
	return walk{vectors, func(table operand.Mem, visit func(operand.Mem, reg.VecVirtual)) {
		row, weights := operand.Mem{Base: clone(table.Base)}, base("weights")
		repeat(length("weights"), func() {
			visit(row, read(weights, 8))
			LEAQ(row.Idx(stride, 8), row.Base)
			advance(8, weights)
		})
	}}
}

// Where the products of weights and rows, or of weights and v, go.
const (
	setV = iota
	addToV
	addToTable
)

// overRows holds up to eight vectors of v in registers during each walk.
func overRows(w walk, multiplyAdd instruction, mode int) {
	v, table := base("v"), base("table")
	inGroups(w.vectors, 8, func(n int) {
		var held []reg.VecVirtual
		if mode == setV {
			held = zeros(n)
		}
		for i := len(held); i < n; i++ {
			held = append(held, read(vec(v, i), vecBytes))
		}
		w.each(table, func(row operand.Mem, weight reg.VecVirtual) {
			for i := range held {
				if mode != addToTable {
					multiplyAdd(vec(row, i), weight, held[i])
					continue
				}
				sum := read(vec(row, i), vecBytes)
				multiplyAdd(held[i], weight, sum)
				VMOVUPS(sum, vec(row, i))
			}
		})
		if mode != addToTable {
			for i := range held {
				VMOVUPS(held[i], vec(v, i))
			}
		}
		advance(n*vecBytes, v, table)
	})
}

func squaredGaps() {
	table, numbers, bytes := base("table"), pointer("rows"), length("v")
	SHLQ(operand.U8(5), bytes)
	var rows [8]operand.Mem
	for k := range rows {
		rows[k] = table.Idx(GP64(), 1)
		MOVLQSX(numbers.Offset(4*k), rows[k].Index)
		IMULQ(bytes, rows[k].Index)
	}
	v, sums := base("v"), zeros(8)
	repeat(length("v"), func() {
		x := read(v, vecBytes)
		for k, sum := range sums {
			gap := YMM()
			VSUBPS(rows[k], x, gap)
			VFMADD231PS(gap, gap, sum)
		}
		advance(vecBytes, v, table)
	})
	VMOVUPS(sumLanes(sums, VHADDPS, VADDPS), pointer("dst"))
}
