package main

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// browserPatience bounds each wait of a tab. No test depends on anything taking less.
const browserPatience = 2 * time.Minute

// A tab is a page in headless Chromium. Its methods wait for what they need.
type tab struct {
	*rod.Page
	t *testing.T
}

// newTab returns a blank tab of 1280×720 pixels. The test fails if a script of the page does.
func newTab(t *testing.T) tab {
	if testing.Short() {
		t.Skip("it starts Chromium")
	}
	program, found := launcher.LookPath()
	require.True(t, found, "this test needs Chromium: run make setup-test")
	chromium := launcher.New().Bin(program).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update")
	control, err := chromium.Launch()
	require.NoError(t, err)
	t.Cleanup(func() { chromium.Kill(); chromium.Cleanup() })
	browser := rod.New().ControlURL(control).Timeout(5 * browserPatience).WithPanic(func(v any) { t.Fatal(v) }).MustConnect()
	p := tab{browser.MustPage().MustSetViewport(1280, 720, 1, false), t}
	p.MustEvalOnNewDocument(`window.faults = []
		for (const type of ["error", "unhandledrejection", "securitypolicyviolation"])
			addEventListener(type, (e) => faults.push(String(e.message ?? e.reason ?? e.blockedURI)))`)
	t.Cleanup(func() {
		if faults, err := p.Eval(`() => window.faults ?? []`); assert.NoError(t, err) {
			assert.Empty(t, faults.Value.Arr())
		}
	})
	return p
}

// until waits for a JavaScript function to return true.
func (p tab) until(condition string, arguments ...any) {
	p.t.Helper()
	for deadline := time.Now().Add(browserPatience); ; time.Sleep(50 * time.Millisecond) {
		result, err := p.Eval(condition, arguments...) // which fails while the page loads
		if err == nil && result.Value.Bool() {
			return
		}
		if time.Now().After(deadline) {
			require.FailNow(p.t, "the page never got there", "%s %q: %v\nIt says: %q", condition, arguments, err, p.text("body"))
		}
	}
}

func (p tab) text(selector string) string {
	return p.MustEval(`(s) => document.querySelector(s).innerText.replace(/\s+/g, " ")`, selector).Str()
}

// await waits until a visible element's text matches a regular expression.
func (p tab) await(selector, pattern string) {
	p.t.Helper()
	p.until(`(s, p) => [...document.querySelectorAll(s)].some((e) => e.checkVisibility() && RegExp(p).test(e.innerText.replace(/\s+/g, " ")))`,
		selector, pattern)
}

// press clicks a button so many times, once it and the server are ready.
func (p tab) press(selector string, clicks int) {
	p.t.Helper()
	p.until(`(s) => document.querySelector(s + ":enabled:not([aria-busy=true])")?.checkVisibility() &&
		!/offline|refused/.test(document.querySelector("#status").textContent)`, selector)
	p.Mouse.MustMoveTo(p.middleOf(selector))
	for count := 1; count <= clicks; count++ {
		require.NoError(p.t, p.Mouse.Click(proto.InputMouseButtonLeft, count))
		p.until(`() => !document.querySelector("[aria-busy=true]")`) // the worst case for a second click
	}
}

func (p tab) click(selector string) {
	p.t.Helper()
	p.press(selector, 1)
}

func (p tab) middleOf(selector string) (x, y float64) {
	middle := p.MustEval(`(s) => {
		const element = document.querySelector(s)
		element.scrollIntoView({block: "nearest"})
		const box = element.getBoundingClientRect()
		return [box.x + box.width / 2, box.y + box.height / 2]
	}`, selector).Arr()
	return middle[0].Num(), middle[1].Num()
}

// slide sets a slider or a number, as a user who lets go of it does.
func (p tab) slide(selector string, value float64) {
	p.MustEval(`(s, value) => {
		const input = Object.assign(document.querySelector(s), {value})
		for (const type of ["input", "change"]) input.dispatchEvent(new Event(type))
	}`, selector, value)
}

// drag draws a line of 200 CSS pixels down the middle of the picture, at an offset to the right.
func (p tab) drag(offset float64) {
	x, y := p.middleOf("#picture")
	p.Mouse.MustMoveTo(x+offset, y-100).MustDown("left").MustMoveTo(x+offset, y+100).MustUp("left")
}

func (p tab) name(class string) {
	p.MustElement("#name").MustSelectAllText().MustInput(class)
	p.click("#naming button")
}

// paint names a class, and drags the brush.
func (p tab) paint(class string, offset float64) {
	p.t.Helper()
	p.name(class)
	p.until(`(name) => document.querySelector(".brush[aria-pressed=true] .name")?.textContent === name`, class)
	p.drag(offset)
}

// pinch spreads two fingers on the picture to twice their distance.
func (p tab) pinch() {
	x, y := p.middleOf("#picture")
	finger := func(id, offset float64) *proto.InputTouchPoint {
		return &proto.InputTouchPoint{ID: &id, X: x + offset, Y: y}
	}
	p.Touch.MustStart(finger(0, -40)).MustMove(finger(0, -50))
	p.Touch.MustStart(finger(0, -50), finger(1, 50)).MustMove(finger(0, -100), finger(1, 100)).MustEnd()
}

// assertInView checks that elements are wholly on the screen, without scrolling.
func (p tab) assertInView(selectors ...string) {
	p.t.Helper()
	assert.Empty(p.t, p.MustEval(`(selectors) => {
		scrollTo(0, 0)
		return selectors.filter((s) => {
			const element = document.querySelector(s), box = element.getBoundingClientRect()
			return !(box.height > 0 && box.bottom <= innerHeight && box.right <= innerWidth && element.scrollWidth <= box.width + 1)
		})
	}`, selectors).Arr())
}

// pixels returns the canvas of the picture as text.
func (p tab) pixels() string {
	return p.MustEval(`() => document.querySelector("#picture").toDataURL()`).Str()
}

// servedState is the part of /api/state that the tests read.
type servedState struct {
	Taught, Training bool
	Threshold        float64
	Examples         []string
	Classes          []struct {
		Name   string
		Pixels int
	}
}

func (s *served) state() (state servedState) {
	require.NoError(s.t, json.Unmarshal(s.ask("GET /api/state", nil), &state))
	return state
}
