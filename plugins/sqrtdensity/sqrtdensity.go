// Package sqrtdensity describes a block by the square root of a histogram,
// which is a point on a sphere.
package sqrtdensity

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"streamcode/internal/simd"
	"streamcode/plugins"
	"streamcode/plugins/internal/pyramid"
)

const Name = "sqrtdensity"

var defaults = plugins.Settings{"histograms": "patterns@1,patterns@2", "floor": "0.5"}

type hist struct {
	kind   string
	level  pyramid.Level
	param  float32
	radius int
	bins   *simd.Bins
	n      int
}

type extractor struct {
	spec  plugins.Spec
	hists []hist
	floor float32
}

func binsOf(bitsN int, f func(code int) int) (*simd.Bins, int) {
	b, seen := new(simd.Bins), map[int]int{}
	for code := range 1 << bitsN {
		k := f(code)
		if _, ok := seen[k]; !ok {
			seen[k] = len(seen)
		}
		b[code] = uint8(seen[k])
	}
	return b, len(seen)
}
func uniform(c uint8) bool { return bits.OnesCount8(c^bits.RotateLeft8(c, 1)) <= 2 }
func riu(c int) int {
	if uniform(uint8(c)) {
		return bits.OnesCount8(uint8(c))
	}
	return 9
}

func New(settings plugins.Settings) (plugins.Extractor, error) {
	settings, err := settings.WithDefaults(defaults)
	if err != nil {
		return nil, err
	}
	e := &extractor{spec: plugins.Spec{Name: Name, Version: "1", Settings: settings, Pixels: plugins.Grey, Manifold: plugins.Sphere, Points: 1}}
	fl, _ := strconv.ParseFloat(settings["floor"], 32)
	e.floor = float32(fl)
	for item := range strings.SplitSeq(settings["histograms"], ",") {
		parts := append(strings.Split(item, "@"), "", "", "")
		h := hist{kind: parts[0]}
		h.level, _ = pyramid.ParseScale(parts[1])
		p, _ := strconv.ParseFloat(parts[2], 32)
		h.param = float32(p)
		h.radius, _ = strconv.Atoi(parts[3])
		h.radius = max(h.radius, 1)
		switch h.kind {
		case "patterns":
			h.bins, h.n = binsOf(8, func(c int) int {
				if uniform(uint8(c)) {
					return c
				}
				return -1
			})
		case "rings", "below":
			h.bins, h.n = binsOf(8, riu)
		case "upc", "downc":
			h.bins, h.n = binsOf(9, func(c int) int { return riu(c>>1)*2 + c&1 })
		case "ringsc":
			h.bins, h.n = binsOf(10, func(c int) int { return riu(c>>2)*3 + bits.OnesCount8(uint8(c&3)) })
		case "cross": // ternary on 4 neighbours, rotation invariant, with centre
			h.bins, h.n = binsOf(9, func(c int) int {
				up, down := c>>5&15, c>>1&15
				down &^= up
				best := 1 << 20
				for r := range 4 {
					for _, flip := range []bool{false, true} {
						v := 0
						for k := range 4 {
							j := (k + r) % 4
							if flip {
								j = 3 - j
							}
							v = v*3 + up>>j&1 + 2*(down>>j&1)
						}
						best = min(best, v)
					}
				}
				return best*2 + c&1
			})
		case "gradients":
			h.bins, h.n = binsOf(10, func(c int) int {
				o := c >> 6
				if !uniform(uint8(o | (^o&15)<<4)) {
					o = 0
				}
				m := bits.OnesCount8(uint8(c & 63))
				if m <= 0 {
					return -1
				}
				return o*4 + (m-1)/2
			})
		case "orient":
			h.bins, h.n = binsOf(4, func(c int) int { return c })
		case "levels":
			h.bins, h.n = binsOf(9, func(c int) int { return bits.OnesCount(uint(c)) })
		case "brightness":
			h.n = 6
		case "colour":
			h.n = 25
			e.spec.Pixels = plugins.BGR
		default:
			return nil, fmt.Errorf("bad %q", item)
		}
		e.spec.Size += h.n
		e.hists = append(e.hists, h)
	}
	return e, nil
}

func (e *extractor) Spec() plugins.Spec { return e.spec }

func (e *extractor) Extract(dst []float32, img *plugins.Image) error {
	arena := new(struct {
		p [6]pyramid.Pyramid
	})
	const N = len(pyramid.Pyramid{})
	all := make([]int16, 6*N)
	p := (*pyramid.Pyramid)(all)
	codes := make([]int16, 1024)
	tally := new(simd.Tally)
	var tests []simd.Comparison
	st := new(simd.Stencil)
	var masks [3]*simd.Mask
	for l := range pyramid.Level(3) {
		masks[l] = simd.InteriorMask(l.Side(), 1)
	}
	for block := range img.Grid().Len() {
		out := dst[block*e.spec.Size:][:e.spec.Size]
		clear(out)
		p.Load(img, block, img.Format.Channels()/2, 2)
		mean := p.Mean(2)
		for _, h := range e.hists {
			o := out[:h.n]
			out = out[h.n:]
			side, unit := h.level.Side(), float32(h.level.Unit())
			from, length := h.level.Inner(1)
			switch h.kind {
			case "colour":
				for c := range 3 {
					arena.p[c].Load(img, block, c, 2)
				}
				for i, b := range arena.p[0].Plane(2) {
					g, r := arena.p[1].Plane(2)[i], arena.p[2].Plane(2)[i]
					s := 1 / float32(r+g+b+60)
					u, v := float32(r-g)*s, (float32(r+g)*.5-float32(b))*s
					u, v = 2+2*u/(max(u, -u)+.1), 2+2*v/(max(v, -v)+.12)
					iu, iv := int(u), int(v)
					u, v = u-float32(iu), v-float32(iv)
					q := o[iu*5+iv:]
					q[0] += (1 - u) * (1 - v)
					q[1] += (1 - u) * v
					q[5] += u * (1 - v)
					q[6] += u * v
				}
			case "brightness":
				for _, b := range p.Plane(2) {
					u := float32(math.Sqrt(float64(b)/511)) * 5
					i := int(u)
					o[i] += 1 - (u - float32(i))
					o[i+1] += u - float32(i)
				}
			default:
				// contrast
				*st = simd.Stencil{Second: -1, Absolute: true}
				simd.Filter(all[N+from:][:length], all[from+1:], all[from-1:], all[from:], st, masks[h.level])
				simd.Filter(all[2*N+from:][:length], all[from+side:], all[from-side:], all[from:], st, masks[h.level])
				g := float32(simd.Sum(all[N+from:][:length])+simd.Sum(all[2*N+from:][:length])) / float32(2*(side-2)*(side-2))
				*st = simd.Stencil{Absolute: true, Offset: -int16(mean*unit + .5)}
				simd.Filter(codes[:length], all[from:], all[from:], all[from:], st, masks[h.level])
				dev := float32(simd.Sum(codes[:length])) / float32((side-2)*(side-2))
				t := int32(h.param*g + e.floor*unit)
				from, length = h.level.Inner(h.radius)
				f, r, s := int32(from), int32(h.radius), int32(side)
				d := (r*7 + 5) / 10
				ring := []int32{r, d + d*s, r * s, -d + d*s, -r, -d - d*s, -r * s, d - d*s}
				Z := int32(5 * N)
				tests = tests[:0]
				switch h.kind {
				case "patterns", "rings", "ringsc":
					for _, n := range ring {
						tests = append(tests, simd.Comparison{A: f + n, B: f, Threshold: t})
					}
					if h.kind == "ringsc" {
						tests = append(tests, simd.Comparison{A: f, B: Z, Threshold: int32(mean*unit + dev*.6)}, simd.Comparison{A: f, B: Z, Threshold: int32(mean*unit - dev*.6)})
					}
				case "upc", "downc":
					for _, n := range ring {
						if h.kind == "upc" {
							tests = append(tests, simd.Comparison{A: f + n, B: f, Threshold: t})
						} else {
							tests = append(tests, simd.Comparison{B: f + n, A: f, Threshold: t})
						}
					}
					tests = append(tests, simd.Comparison{A: f, B: Z, Threshold: int32(mean * unit)})
				case "below":
					for _, n := range ring {
						tests = append(tests, simd.Comparison{B: f + n, A: f, Threshold: t})
					}
				case "cross":
					for k := 0; k < 8; k += 2 {
						tests = append(tests, simd.Comparison{A: f + ring[k], B: f, Threshold: t})
					}
					for k := 0; k < 8; k += 2 {
						tests = append(tests, simd.Comparison{B: f + ring[k], A: f, Threshold: t})
					}
					tests = append(tests, simd.Comparison{A: f, B: Z, Threshold: int32(mean * unit)})
				case "gradients", "orient":
					for k := range 4 {
						tests = append(tests, simd.Comparison{A: f + ring[k], B: f + ring[k+4]})
					}
					if h.kind == "gradients" {
						for _, m := range []float32{.6, 1.3, 2.6} {
							for k := range 2 {
								tests = append(tests, simd.Comparison{A: f + int32((k+1)*N), B: Z, Threshold: int32(m*g + e.floor*unit)})
							}
						}
					}
				case "levels":
					for _, m := range []float32{-3, -2, -1.2, -.55, 0, .55, 1.2, 2, 3} {
						tests = append(tests, simd.Comparison{A: f, B: Z, Threshold: int32(mean*unit + (dev+unit)*m)})
					}
				}
				simd.Compare(codes[:length], all, tests)
				clear(tally[:h.n])
				tally.Add(h.bins, codes[:length], side, h.radius)
				for i := range o {
					o[i] = float32(tally.Count(i))
				}
			}
			var total float32
			for i := range o {
				o[i] += 0.375
				total += o[i]
			}
			for i := range o {
				o[i] = float32(math.Sqrt(float64(o[i] / total / float32(len(e.hists)))))
			}
		}
	}
	return nil
}
