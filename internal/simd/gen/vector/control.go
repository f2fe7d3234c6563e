package vector

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// A condition compares an Int with a number.
type condition struct {
	avo  func(label operand.Op)
	neon string
}

var (
	less    = condition{build.JL, "BLT"}
	atLeast = condition{build.JGE, "BGE"}
	unequal = condition{build.JNE, "BNE"}
)

var labels int

func newLabel(prefix string) string {
	labels++
	return fmt.Sprint(prefix, labels)
}

// Scope runs body, and then frees the Ints and the held values that it made.
// The body of every loop and branch is a scope.
func Scope(body func()) {
	flush()
	outerInts, outerHeld := ints, held
	body()
	flush()
	ints, held = outerInts, outerHeld
}

// Repeat runs body count times, which may be none, and counts count down after each.
func Repeat(count Int, body func()) {
	top, end := newLabel("loop"), newLabel("done")
	flush()
	target.jumpIf(count, less, 1, end)
	target.label(top)
	Scope(body)
	target.countDown(count, top)
	target.label(end)
}

// Switch runs the case for the value of x, or else otherwise.
func Switch(x Int, cases map[int]func(), otherwise func()) {
	end := newLabel("done")
	flush()
	for _, n := range slices.Backward(slices.Sorted(maps.Keys(cases))) {
		next := newLabel("other")
		target.jumpIf(x, unequal, n, next)
		Scope(cases[n])
		target.jump(end)
		target.label(next)
	}
	Scope(otherwise)
	target.label(end)
}

// When runs then if x is n, or else otherwise.
func When(x Int, n int, then, otherwise func()) { Switch(x, map[int]func(){n: then}, otherwise) }

// UpTo runs body(count) for a count from 1 to most, and nothing for 0.
func UpTo(count Int, most int, body func(n int)) {
	cases := map[int]func(){}
	for n := 1; n <= most; n++ {
		cases[n] = func() { body(n) }
	}
	When(count, 0, func() {}, func() { Switch(count, cases, func() {}) })
}

// InGroups covers count items by body(most) as often as that fits, and then by
// one body(rest). It uses count up.
func InGroups(count Int, most int, body func(n int)) {
	top, rest := newLabel("group"), newLabel("rest")
	flush()
	target.jumpIf(count, less, most, rest)
	target.label(top)
	Scope(func() {
		body(most)
		Increase(count, -most)
	})
	target.jumpIf(count, atLeast, most, top)
	target.label(rest)
	UpTo(count, most-1, body)
}
