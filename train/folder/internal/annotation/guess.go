package annotation

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"streamcode/internal/palette"
)

// guessSwatches pairs the colours of masks that have no labelmap.txt with classes,
// where a convention leaves no doubt, and says in a note what it did. ours are the
// colours that streamcode gives to the legend's classes.
func guessSwatches(masks []*Census, l *Legend, ours []Swatch) (swatches []Swatch, note string, err error) {
	const mostColours = 255
	colours := mainColours(masks)
	if len(colours) == 1 && anyValue(masks, func(_ *Census, v Value) bool { return v.Colour == transparent }) {
		colours = append(colours, transparent) // strokes on an empty layer
	}
	slices.SortStableFunc(colours, func(a, b color.RGBA) int { return cmp.Compare(lightness(a), lightness(b)) })
	switch {
	case len(colours) > mostColours:
		return nil, "", errors.New("the masks have as many colours as photographs")
	case len(colours) < 2 && (l.Names == nil || slices.ContainsFunc(masks, func(c *Census) bool { return c.Lossy })):
		return nil, "", errors.New("the masks show only one colour; masks of numbers must be PNG files, with a classes.txt that names the numbers from 0")
	case l.Names == nil:
		swatches = nameByColour(colours)
		return swatches, fmt.Sprintf("nothing names the masks' classes, so they are %s; to name them, write such lines in a labelmap.txt", list(swatches)), nil
	}
	for _, pair := range []func() []Swatch{
		func() []Swatch { return pairLeftover(colours, ours) },
		func() []Swatch { return pairAsVOC(colours, l.Names) },
		func() []Swatch { return pairInOrder(colours, l.Names) },
	} {
		if swatches = pair(); swatches != nil {
			return swatches, fmt.Sprintf("the masks' colours are read as %s; if that is wrong, write the right lines in a labelmap.txt", list(swatches)), nil
		}
	}
	return nil, "", errAmbiguous(colours, l)
}

// lightness puts transparent before black.
func lightness(c color.RGBA) int { return int(c.R) + int(c.G) + int(c.B) + int(c.A) }

func isGround(c color.RGBA) bool { return c == transparent || distance(c, black) <= tolerance }

func nameByColour(colours []color.RGBA) (swatches []Swatch) {
	if len(colours) == 2 && isGround(colours[0]) {
		return []Swatch{{colours[0], Background}, {colours[1], "foreground"}}
	}
	for _, c := range colours {
		swatches = append(swatches, Swatch{c, "colour-" + palette.Hex(c)[1:]})
	}
	return swatches
}

// pairLeftover gives the one colour that was added to our own masks to the one
// class that they do not show.
func pairLeftover(colours []color.RGBA, ours []Swatch) []Swatch {
	var paired []Swatch
	added := slices.Clone(colours)
	missing := slices.DeleteFunc(slices.Clone(ours), func(s Swatch) bool {
		i := slices.IndexFunc(added, func(c color.RGBA) bool { return c == s.Colour })
		if i >= 0 {
			added, paired = slices.Delete(added, i, i+1), append(paired, s)
		}
		return i >= 0
	})
	if len(paired) == 0 || len(added) != 1 || len(missing) != 1 {
		return nil
	}
	return append(paired, Swatch{added[0], missing[0].Name})
}

// pairAsVOC reads the colours that Pascal VOC and LabelMe give to numbers.
func pairAsVOC(colours []color.RGBA, names []string) (swatches []Swatch) {
	for number, name := range names[:min(len(names), math.MaxUint8)] {
		if slices.Contains(colours, vocColour(number)) {
			swatches = append(swatches, Swatch{vocColour(number), name})
		}
	}
	if len(swatches) < len(colours) || len(colours) < 2 {
		return nil
	}
	return swatches
}

// pairInOrder reads black and one colour as two classes, and evenly spaced greys
// from black up as so many.
func pairInOrder(colours []color.RGBA, names []string) (swatches []Swatch) {
	if len(colours) != len(names) || len(colours) < 2 || !isGround(colours[0]) {
		return nil
	}
	step := float64(colours[len(colours)-1].R) / float64(len(colours)-1)
	for i, c := range colours {
		if len(colours) > 2 && (!isGrey(c) || math.Abs(float64(c.R)-float64(i)*step) > 2) {
			return nil
		}
		swatches = append(swatches, Swatch{c, names[i]})
	}
	return swatches
}

func errAmbiguous(colours []color.RGBA, l *Legend) error {
	file := filepath.Base(l.File)
	if slices.Equal(colours, []color.RGBA{black, white}) {
		return fmt.Errorf("the masks have only the values 0 and 255, so %s needs exactly two lines, and has %d: the class of black, then that of white, with - for no class",
			file, len(l.Names))
	}
	var swatches []Swatch
	for _, c := range colours {
		swatches = append(swatches, Swatch{c, "NAME"})
	}
	return fmt.Errorf("the masks have %d colours, and nothing says which is which class of %s: write a labelmap.txt beside it with the lines %s, and - as the NAME of no class",
		len(colours), file, list(swatches))
}

// list writes swatches as the lines of a labelmap.txt.
func list(swatches []Swatch) string {
	lines := make([]string, len(swatches))
	for i, s := range swatches {
		lines[i] = fmt.Sprintf("%q", cmp.Or(s.Name, "-")+":"+triple(s.Colour))
	}
	return strings.Join(lines, ", ")
}
