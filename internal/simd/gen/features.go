package main

import (
	"strings"

	. "streamcode/internal/simd/gen/vector"
)

// featureKernels fuses the filters of the presets' covariances. The features
// are defined in package covariance, whose tests compare the two.
func featureKernels() {
	const signature = "func(runs, plane []int16, from, length, side int, mean int16, mask *Mask)"
	WideKernel("plainEdges", signature, features("I", "|Ix|", "|Iy|", "|Ixx|", "|Iyy|"))
	WideKernel("centredEdges", signature, features("C", "|Ix|", "|Iy|", "|Ixx|", "|Iyy|"))
	WideKernel("shapes", signature, features("C", "|C|", "edge", "spot", "|saddle|"))
	WideKernel("derivatives", signature, features("C", "Ix", "Iy", "Ixx", "Iyy", "Ixy"))
}

func features(names ...string) func() {
	return func() { WidestFor(inBytes(Integer("length"), 2), func() { fillRuns(names) }) }
}

func fillRuns(names []string) {
	runs, runOf := Base("runs"), Rows(inBytes(Integer("length"), 2), len(names))
	centre := Base("plane").Index(Integer("from"), 2).Cursor()
	up, down := centre.Index(Multiply(Literal(-1), Integer("side")), 2), centre.Index(Integer("side"), 2)
	masks, mean := holdAll(Pointer("mask"), maskBytes/Size), Hold(BroadcastI16(Parameter("mean")))
	InGroups(inVectors(Integer("length"), 2), len(masks), func(n int) {
		for i := range n {
			feature := featuresAt(up.Vec(i), centre.Vec(i), down.Vec(i), mean)
			for k, name := range names {
				Store(runOf(runs, k).Vec(i), And(feature(name), masks[i]))
			}
		}
		Advance(n*Size, runs, centre)
	})
}

// featuresAt returns a function that gives any feature of the pixels at centre, and works out each once.
func featuresAt(up, centre, down Address, mean Value) (feature func(name string) Value) {
	pixel := func(row Address, dx int) Value { return At(row.Offset(2 * dx)) }
	c, east, west, north, south := pixel(centre, 0), pixel(centre, 1), pixel(centre, -1), pixel(up, 0), pixel(down, 0)
	formulas := map[string]func() Value{
		"C":      func() Value { return SubI16(c, mean) },
		"2I":     func() Value { return AddI16(c, c) },
		"Ix":     func() Value { return SubI16(east, west) },
		"Iy":     func() Value { return SubI16(south, north) },
		"Ixx":    func() Value { return SubI16(AddI16(east, west), feature("2I")) },
		"Iyy":    func() Value { return SubI16(AddI16(south, north), feature("2I")) },
		"edge":   func() Value { return AddI16(feature("|Ix|"), feature("|Iy|")) },
		"spot":   func() Value { return AddI16(feature("Ixx"), feature("Iyy")) },
		"saddle": func() Value { return SubI16(feature("Ixx"), feature("Iyy")) },
		"Ixy": func() Value {
			return SubI16(AddI16(pixel(down, 1), pixel(up, -1)), AddI16(pixel(down, -1), pixel(up, 1)))
		},
	}
	known := map[string]Value{"I": c}
	return func(name string) Value {
		if known[name] == nil && name[0] == '|' {
			known[name] = AbsI16(feature(strings.Trim(name, "|")))
		} else if known[name] == nil {
			known[name] = formulas[name]()
		}
		return known[name]
	}
}
