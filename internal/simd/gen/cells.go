package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func cellKernels() {
	kernel("cellGaps", "func(dst []Vec, a, b, c []uint8, stride int)", cellGaps)
	kernel("cellColours", "func(blue, green, red []Vec, pix []uint8, stride int)", cellColours)
	kernel("log2", "func(x []Vec, offset float32)", log2)
	kernel("blur", "func(dst, a, b, c []Vec)", blur)
}

// cellRows returns a function that addresses each of the four rows of a cell.
func cellRows() func(first operand.Mem, row int) operand.Mem {
	stride, triple := integer("stride"), GP64()
	LEAQ(operand.Mem{Base: stride, Index: stride, Scale: 2}, triple)
	return func(first operand.Mem, row int) operand.Mem {
		return []operand.Mem{first, first.Idx(stride, 1), first.Idx(stride, 2), first.Idx(triple, 1)}[row]
	}
}

// sumCells adds up every four neighbouring bytes of four rows, and returns them as floats.
func sumCells(bytesOf func(row int) reg.VecVirtual) reg.VecVirtual {
	sum := zeros(1)[0]
	for row := range 4 {
		pairs := bytesOf(row)
		VPMADDUBSW(table(1), pairs, pairs)
		VPADDW(pairs, sum, sum)
	}
	VPMADDWD(words(1), sum, sum)
	VCVTDQ2PS(sum, sum)
	return sum
}

func cellGaps() {
	dst, a, b, c, rowOf := base("dst"), base("a"), base("b"), base("c"), cellRows()
	repeat(length("dst"), func() {
		sums := sumCells(func(row int) reg.VecVirtual {
			centre, mean, above := read(rowOf(a, row), vecBytes), read(rowOf(b, row), vecBytes), YMM()
			VPAVGB(rowOf(c, row), mean, mean)
			VPSUBUSB(mean, centre, above)
			VPSUBUSB(centre, mean, mean)
			VPOR(above, mean, mean)
			return mean
		})
		VMOVUPS(sums, dst)
		advance(vecBytes, dst, a, b, c)
	})
}

// cellColours sums one cell in each half of a vector, and transposes four such vectors.
func cellColours() {
	const none, cellBytes = 0x80, 12
	channels, pix, rowOf := []operand.Mem{base("blue"), base("green"), base("red")}, base("pix"), cellRows()
	repeat(length("blue"), func() {
		var cells [4]reg.VecVirtual
		for i := range cells {
			cells[i] = sumCells(func(row int) reg.VecVirtual {
				pixels := YMM()
				VBROADCASTI128(rowOf(pix, row).Offset(i*cellBytes), pixels)
				VINSERTI128(operand.U8(1), rowOf(pix, row).Offset((i+4)*cellBytes), pixels, pixels)
				VPSHUFB(table(0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11, none, none, none, none), pixels, pixels)
				return pixels
			})
		}
		sums := transpose(cells)
		for i, channel := range channels {
			VMOVUPS(sums[i], channel)
		}
		advance(vecBytes, channels...)
		advance(8*cellBytes, pix)
	})
}

func log2() {
	const one = 1 << 23
	x := base("x")
	repeat(length("x"), func() {
		var f formula
		bits := f.apply(VPSUBD, f.add(f.broadcast(parameter("offset")), at(x)), at(dwords(127*one)))
		fraction := f.mul(f.apply(VCVTDQ2PS, f.apply(VANDPS, bits, at(dwords(one-1)))), constant(1.0/one))
		bend := f.mul(fraction, f.polynomial(fraction, 0.4229, -0.5821, 0.1592))
		f.store(x, f.plus(bend, f.apply(VCVTDQ2PS, bits), constant(1.0/one)))
		f.emit()
		advance(vecBytes, x)
	})
}

func blur() {
	dst, a, b, c := base("dst"), base("a"), base("b"), base("c")
	quarter, half := read(floats(0.25), vecBytes), read(floats(0.5), vecBytes)
	inGroups(length("dst"), 2, func(n int) {
		for i := range n {
			sum := read(vec(a, i), vecBytes)
			VADDPS(vec(c, i), sum, sum)
			VMULPS(quarter, sum, sum)
			VFMADD231PS(vec(b, i), half, sum)
			VMOVUPS(sum, vec(dst, i))
		}
		advance(n*vecBytes, dst, a, b, c)
	})
}
