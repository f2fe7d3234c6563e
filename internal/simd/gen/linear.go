package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func linearKernels() {
	kernel("project", "func(dst []Vec, rows []float32, stride int, x []Vec)", project)
	kernel("dots", "func(dst, rows []Vec, stride int, x []Vec)", func() { dots(vecBytes) })
	kernel("dotsWith", "func(dst, rows []Vec, stride int, x []float32)", func() { dots(4) })
	kernel("combine", "func(dst []Vec, alpha *Vec, a []Vec, beta *Vec, b []Vec)", combine)
	kernel("gather", "func(dst []Vec, src []float32, starts [8]int32)", gather)
	kernel("scatter", "func(dst []float32, src []Vec)", scatter)
}

// read loads a vector, or a number into every lane.
func read(m operand.Mem, bytes int) reg.VecVirtual {
	r := YMM()
	map[int]instruction{4: VBROADCASTSS, 8: VBROADCASTSD, vecBytes: VMOVUPS}[bytes](m, r)
	return r
}

// project reads two entries of a row at once, as loads would limit it otherwise.
// So it interleaves two vectors of x, and adds neighbouring lanes at the end.
func project() {
	dst, rows, stride := base("dst"), base("rows"), integer("stride")
	SHLQ(operand.U8(2), stride)
	inGroups(length("dst"), 6, func(n int) {
		sums, x := zeros(2*n), base("x")
		triples := []operand.Mem{{Base: clone(rows.Base)}, {Base: GP64()}}
		LEAQ(rows.Idx(stride, 2), triples[1].Base)
		ADDQ(stride, triples[1].Base)
		LEAQ(triples[1].Idx(stride, 2), rows.Base)
		ADDQ(stride, rows.Base)
		inGroups(length("x"), 2, func(columns int) {
			low, high, second := read(x, vecBytes), YMM(), vec(x, 1)
			if columns == 1 {
				second = floats(0)
			}
			VUNPCKHPS(second, low, high)
			VUNPCKLPS(second, low, low)
			for i := range n {
				t := triples[i/3]
				entries := read([]operand.Mem{t, t.Idx(stride, 1), t.Idx(stride, 2)}[i%3], 4*columns)
				VFMADD231PS(entries, low, sums[2*i])
				VFMADD231PS(entries, high, sums[2*i+1])
			}
			advance(2*vecBytes, x)
			advance(8, triples...)
		})
		for i := range n {
			VHADDPS(sums[2*i+1], sums[2*i], sums[2*i])
			VMOVUPS(sums[2*i], vec(dst, i))
		}
		advance(n*vecBytes, dst)
	})
}

// dots takes up to eight rows at a time. The entries of x are numbers or vectors, as their size says.
func dots(xBytes int) {
	dst, rows, stride, triple := base("dst"), base("rows"), integer("stride"), GP64()
	IMUL3Q(operand.U32(vecBytes), stride, stride)
	LEAQ(operand.Mem{Base: stride, Index: stride, Scale: 2}, triple)
	inGroups(length("dst"), 8, func(n int) {
		sums, x := zeros(n), base("x")
		quads := []operand.Mem{{Base: clone(rows.Base)}, {Base: GP64()}}
		LEAQ(rows.Idx(stride, 4), quads[1].Base)
		repeat(length("x"), func() {
			factor := read(x, xBytes)
			for i, sum := range sums {
				q := quads[i/4]
				VFMADD231PS(read([]operand.Mem{q, q.Idx(stride, 1), q.Idx(stride, 2), q.Idx(triple, 1)}[i%4], vecBytes), factor, sum)
			}
			advance(xBytes, x)
			advance(vecBytes, quads[:(n+3)/4]...)
		})
		for i, sum := range sums {
			VMOVUPS(sum, vec(dst, i))
		}
		advance(n*vecBytes, dst)
		LEAQ(rows.Idx(stride, 8), rows.Base)
	})
}

func combine() {
	dst, a, b := base("dst"), base("a"), base("b")
	alpha, beta := YMM(), YMM()
	VMOVUPS(pointer("alpha"), alpha)
	VMOVUPS(pointer("beta"), beta)
	inGroups(length("dst"), 4, func(n int) {
		for i := range n {
			sum := YMM()
			VMULPS(vec(a, i), alpha, sum)
			VFMADD231PS(vec(b, i), beta, sum)
			VMOVUPS(sum, vec(dst, i))
		}
		advance(n*vecBytes, dst, a, b)
	})
}

func gather() {
	lanes, src := base("dst"), base("src")
	var rows [8]operand.Mem
	for i := range rows {
		rows[i] = src.Idx(Load(Param("starts").Index(i), GP64()), 4)
	}
	overTiles(lanes, src, length("dst"), func() {
		var pairs [4]reg.VecVirtual
		for i := range pairs {
			pairs[i] = YMM()
			VMOVUPS(rows[i], pairs[i].AsX())
			VINSERTF128(operand.U8(1), rows[i+4], pairs[i], pairs[i])
		}
		for i, column := range transpose(pairs) {
			VMOVUPS(column, vec(lanes, i))
		}
	})
}

func scatter() {
	dst, lanes := base("dst"), base("src")
	var rows [8]operand.Mem
	for i := range rows {
		start := GP64()
		IMUL3Q(operand.U32(i), length("src"), start)
		rows[i] = dst.Idx(start, 4)
	}
	overTiles(lanes, dst, length("src"), func() {
		var columns [4]reg.VecVirtual
		for i := range columns {
			columns[i] = read(vec(lanes, i), vecBytes)
		}
		for i, pair := range transpose(columns) {
			VMOVUPS(pair.AsX(), rows[i])
			VEXTRACTF128(operand.U8(1), pair, rows[i+4])
		}
	})
}

// transpose turns the 4×4 matrix in each half of four vectors.
func transpose(in [4]reg.VecVirtual) (out [4]reg.VecVirtual) {
	mixed := [4]reg.VecVirtual{YMM(), YMM(), YMM(), YMM()}
	for i := 0; i < 4; i += 2 {
		VUNPCKLPS(in[i+1], in[i], mixed[i/2])
		VUNPCKHPS(in[i+1], in[i], mixed[i/2+2])
	}
	for i := range out {
		out[i] = YMM()
		VSHUFPS([]operand.U8{0x44, 0xee}[i%2], mixed[i&2+1], mixed[i&2], out[i])
	}
	return out
}

// overTiles moves along vectors and rows by four at a time. The last tile
// overlaps the one before it.
func overTiles(lanes, rows operand.Mem, left reg.Register, tile func()) {
	Label("tile")
	tile()
	advance(4*vecBytes, lanes)
	advance(16, rows)
	SUBQ(operand.U8(4), left)
	JZ(operand.LabelRef("done"))
	CMPQ(left, operand.U8(4))
	JGE(operand.LabelRef("tile"))
	LEAQ(rows.Idx(left, 4).Offset(-16), rows.Base)
	SHLQ(operand.U8(5), left)
	LEAQ(lanes.Idx(left, 1).Offset(-4*vecBytes), lanes.Base)
	MOVQ(operand.U32(4), left)
	JMP(operand.LabelRef("tile"))
	Label("done")
}
