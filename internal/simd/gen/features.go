package main

import (
	"strings"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// featureKernels fuses the filters of the presets' covariances. The features
// are defined in package covariance, whose tests compare the two.
func featureKernels() {
	const signature = "func(runs, plane []int16, from, length, side int, mean int16, mask *Mask)"
	kernel("plainEdges", signature, func() { features("I,|Ix|,|Iy|,|Ixx|,|Iyy|") })
	kernel("centredEdges", signature, func() { features("C,|Ix|,|Iy|,|Ixx|,|Iyy|") })
	kernel("shapes", signature, func() { features("C,|C|,edge,spot,|saddle|") })
	kernel("derivatives", signature, func() { features("C,Ix,Iy,Ixx,Iyy,Ixy") })
}

func features(list string) {
	names := strings.Split(list, ",")
	mask, row, bytes, position := pointer("mask"), integer("side"), integer("length"), GP64()
	ADDQ(row, row)
	ADDQ(bytes, bytes)
	centre, up, down := operand.Mem{Base: GP64()}, operand.Mem{Base: GP64()}, operand.Mem{Base: GP64()}
	LEAQ(base("plane").Idx(integer("from"), 2), centre.Base)
	LEAQ(centre.Idx(row, 1), down.Base)
	MOVQ(centre.Base, up.Base)
	SUBQ(row, up.Base)
	runs := []operand.Mem{base("runs")}
	for i := range names[1:] {
		runs = append(runs, operand.Mem{Base: GP64()})
		LEAQ(runs[i].Idx(bytes, 1), runs[i+1].Base)
	}
	XORQ(position, position)
	Label("pixels")
	half := clone(position)
	ANDQ(operand.U8(vecBytes), half)

	var f formula
	pixel := func(m operand.Mem, dx int) *value { return at(m.Idx(position, 1).Offset(2 * dx)) }
	add := func(a, b *value) *value { return f.symmetric(VPADDW, a, b) }
	sub := func(a, b *value) *value { return f.apply(VPSUBW, a, b) }
	c, east, west, north, south := pixel(centre, 0), pixel(centre, 1), pixel(centre, -1), pixel(up, 0), pixel(down, 0)
	keep, known := at(mask.Idx(half, 1)), map[string]*value{"I": c}
	var get func(name string) *value
	formulas := map[string]func() *value{
		"C": func() *value {
			return sub(c, f.apply(func(ops ...operand.Op) { VPBROADCASTW(parameter("mean"), ops[0]) }))
		},
		"2I":     func() *value { return add(c, c) },
		"Ix":     func() *value { return sub(east, west) },
		"Iy":     func() *value { return sub(south, north) },
		"Ixx":    func() *value { return sub(add(east, west), get("2I")) },
		"Iyy":    func() *value { return sub(add(south, north), get("2I")) },
		"Ixy":    func() *value { return sub(add(pixel(down, 1), pixel(up, -1)), add(pixel(down, -1), pixel(up, 1))) },
		"edge":   func() *value { return add(get("|Ix|"), get("|Iy|")) },
		"spot":   func() *value { return add(get("Ixx"), get("Iyy")) },
		"saddle": func() *value { return sub(get("Ixx"), get("Iyy")) },
	}
	get = func(name string) *value {
		if known[name] == nil && name[0] == '|' {
			known[name] = f.apply(VPABSW, get(strings.Trim(name, "|")))
		} else if known[name] == nil {
			known[name] = formulas[name]()
		}
		return known[name]
	}
	for i, name := range names {
		f.store(runs[i].Idx(position, 1), f.symmetric(VANDPS, get(name), keep))
	}
	f.emit()
	ADDQ(operand.U8(vecBytes), position)
	CMPQ(position, bytes)
	JL(operand.LabelRef("pixels"))
}
