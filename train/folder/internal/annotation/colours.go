package annotation

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"streamcode/internal/palette"
)

// tolerance is how far compression or colour management may move a colour, in levels.
const tolerance = 24

var (
	transparent = color.RGBA{}
	black       = color.RGBA{0, 0, 0, 255}
	white       = color.RGBA{255, 255, 255, 255}
	vocVoid     = color.RGBA{224, 224, 192, 255} // Pascal VOC's colour of the number 255
)

func isGrey(c color.RGBA) bool { return c.R == c.G && c.G == c.B }

// isNearlyBlack reports whether v is a grey that no one would choose as a colour.
func (v Value) isNearlyBlack() bool {
	return isGrey(v.Colour) && v.Colour.R > 0 && v.Colour.R <= tolerance
}

// vector puts transparency far from every colour.
func vector(c color.RGBA) r3.Vec {
	if c == transparent {
		return r3.Vec{X: -1000}
	}
	return r3.Vec{X: float64(c.R), Y: float64(c.G), Z: float64(c.B)}
}

func distance(a, b color.RGBA) float64 { return r3.Norm(r3.Sub(vector(a), vector(b))) }

// blendOf returns the nearer of two swatches of which c is a mixture.
func blendOf(c color.RGBA, swatches []Swatch) (nearer Swatch, found bool) {
	least := float64(tolerance)
	for i, a := range swatches {
		for _, b := range swatches[:i] {
			if a.Colour == transparent || b.Colour == transparent {
				continue
			}
			along, offset := r3.Sub(vector(b.Colour), vector(a.Colour)), r3.Sub(vector(c), vector(a.Colour))
			share := r3.Dot(offset, along) / r3.Norm2(along)
			if miss := r3.Norm(r3.Sub(offset, r3.Scale(share, along))); miss < least && math.Abs(share-0.5) < 1 {
				least, nearer, found = miss, a, true
				if share >= 0.5 {
					nearer = b
				}
			}
		}
	}
	return nearer, found
}

// hasOnlyNumbers reports whether c is grey with no blend of black and white, so
// that levels close to each other are different values.
func (c *Census) hasOnlyNumbers() bool {
	return !c.Lossy && !slices.ContainsFunc(c.Values, func(v Value) bool {
		return !isGrey(v.Colour) || v.Colour.R >= 64 && v.Colour.R < 192
	})
}

// byColour reads masks whose classes have the swatches' colours. A blend along
// an edge goes to the nearer class.
func byColour(swatches []Swatch, source string) reader {
	const fewColours = 16 // a mask with more has soft edges
	swatches = append(slices.Clip(swatches), Swatch{Colour: transparent}, Swatch{Colour: vocVoid}, Swatch{Colour: palette.None})
	return func(c *Census) ([]string, error) {
		reach := float64(tolerance)
		if c.hasOnlyNumbers() {
			reach = 0
		}
		classes := make([]string, len(c.Values))
		var shown []Swatch
		var others []int
		for i, v := range c.Values {
			s := slices.MinFunc(swatches, func(a, b Swatch) int {
				return cmp.Compare(distance(a.Colour, v.Colour), distance(b.Colour, v.Colour))
			})
			// A blend may pass by the colour of a class that is not there.
			if d := distance(s.Colour, v.Colour); d > reach || d > 0 && !v.Solid && len(c.Values) > fewColours {
				others = append(others, i)
				continue
			}
			classes[i] = s.Name
			if !slices.Contains(shown, s) {
				shown = append(shown, s)
			}
		}
		if len(shown) < 2 { // a thin line is blurred to less than its colour
			shown = swatches
		}
		for _, i := range others {
			v := c.Values[i]
			nearer, blended := blendOf(v.Colour, shown)
			if v.Solid || reach == 0 || !blended && len(c.Values) <= fewColours {
				return nil, fmt.Errorf("it has the colour %s, which is that of no class in %s", triple(v.Colour), source)
			}
			classes[i] = nearer.Name
		}
		return classes, nil
	}
}

// mainColours returns the colours that were painted on masks, and not their
// blends or the colours of no class, the commonest first.
func mainColours(masks []*Census) []color.RGBA {
	pixels, solid, total := map[color.RGBA]int{}, map[color.RGBA]bool{}, 0
	for _, c := range masks {
		for _, v := range c.Values {
			pixels[v.Colour] += v.Pixels
			solid[v.Colour] = solid[v.Colour] || v.Solid
			total += v.Pixels
		}
	}
	var swatches []Swatch // that may have been blended
	for _, none := range []color.RGBA{transparent, vocVoid, palette.None} {
		if pixels[none] > 0 {
			swatches = append(swatches, Swatch{Colour: none})
		}
		delete(pixels, none)
	}
	commonest := slices.SortedFunc(maps.Keys(pixels), func(a, b color.RGBA) int {
		return cmp.Or(cmp.Compare(pixels[b], pixels[a]), cmp.Compare(palette.Hex(a), palette.Hex(b)))
	})

	// Of the colours of thin marks, those farthest from the ground are the purest.
	const rarest = 5000 // one pixel in so many
	candidates := slices.DeleteFunc(slices.Clone(commonest), func(c color.RGBA) bool { return !solid[c] })
	thin := slices.DeleteFunc(slices.Clone(commonest), func(c color.RGBA) bool { return solid[c] || pixels[c] < total/rarest && c != white })
	slices.SortStableFunc(thin, func(a, b color.RGBA) int { return cmp.Compare(distance(b, commonest[0]), distance(a, commonest[0])) })

	var main []color.RGBA
	for _, c := range append(candidates, thin...) {
		if slices.ContainsFunc(main, func(m color.RGBA) bool { return distance(m, c) <= tolerance }) {
			continue
		}
		if !solid[c] {
			if _, blended := blendOf(c, swatches); blended {
				continue
			}
		}
		main, swatches = append(main, c), append(swatches, Swatch{Colour: c})
	}
	return main
}

// vocColour returns Pascal VOC's colour of a number, whose bits are dealt to red,
// green and blue from the top down.
func vocColour(number int) color.RGBA {
	c := black
	for bit := 7; number > 0 && bit >= 0; bit, number = bit-1, number>>3 {
		c.R |= uint8(number&1) << bit
		c.G |= uint8(number>>1&1) << bit
		c.B |= uint8(number>>2&1) << bit
	}
	return c
}

// triple writes a colour as labelmap.txt does.
func triple(c color.RGBA) string { return fmt.Sprintf("%d,%d,%d", c.R, c.G, c.B) }

// Marked returns, for each value of a mask that chooses pixels, 1 if it is chosen
// and otherwise 0. All but black is chosen; a soft edge is cut half way.
func (c *Census) Marked() []uint8 {
	brightness := func(v Value) int { return int(max(v.Colour.R, v.Colour.G, v.Colour.B)) }
	brightest := brightness(slices.MaxFunc(c.Values, func(a, b Value) int { return brightness(a) - brightness(b) }))
	isFringe := func(v Value) bool { return !v.Solid && brightness(v) > 0 && brightness(v) <= brightest/2 }
	least := 1
	if c.Lossy || brightest >= 128 && len(c.Values) > 3 && slices.ContainsFunc(c.Values, isFringe) {
		least = max(brightest/2+1, tolerance)
	}
	marked := make([]uint8, len(c.Values))
	for i, v := range c.Values {
		if brightness(v) >= least || least == 1 && !c.Indexed && v.Number > 0 {
			marked[i] = 1
		}
	}
	return marked
}
