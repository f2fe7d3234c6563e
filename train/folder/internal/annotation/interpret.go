package annotation

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"streamcode/internal/palette"
)

// Interpret finds what the values of a data set's rasters mean. They are either
// all drawn from shapes, or all masks. It fails if that is ambiguous.
func Interpret(rasters []*Census, l Legend) (*Reading, error) {
	if len(rasters) > 0 && rasters[0].Drawn {
		return interpretShapes(rasters, &l), nil
	}
	r, err := interpretMasks(rasters, &l)
	if err != nil {
		return nil, err
	}
	// CVAT lists a background whether there is one or not, and fills the gaps
	// between polygons with it.
	const leastBackground = 0.1
	if slices.Contains(l.Swatches, Swatch{black, Background}) {
		shares := r.shares(rasters)
		if share := shares[Background]; share < leastBackground && (len(shares) > 2 || share == 0) {
			r.ignored = Background
			r.Names = slices.DeleteFunc(slices.Clone(r.Names), func(name string) bool { return name == Background })
			if share > 0 {
				r.note("the background is only %.1f%% of the masks, and is taken for gaps of no class; to learn it, rename it in labelmap.txt", 100*share)
			}
		}
	}
	return r, nil
}

// interpretShapes decides what the pixels outside all shapes are: the class on the
// legend's first line if no shape has it, or else background if they are more than
// the gaps between shapes.
func interpretShapes(rasters []*Census, l *Legend) *Reading {
	const leastBackground = 0.25
	r, outside := &Reading{Names: l.Names}, "\x00" // no label, until it is decided
	r.read = func(c *Census) ([]string, error) {
		classes := []string{outside}
		for _, v := range c.Values[1:] {
			classes = append(classes, v.Label)
		}
		return classes, nil
	}
	shares := r.shares(rasters)
	share := shares[outside]
	delete(shares, outside)
	r.noteSpellings(slices.Sorted(maps.Keys(shares)))
	switch {
	case share == 0 || len(shares) == 0:
		outside = ""
	case l.File != "" && len(l.Names) > 0 && shares[l.Names[0]] == 0:
		outside = l.Names[0]
		if outside != "" {
			r.note("no shape covers %.0f%% of the pictures, and that is learned as %q, the first line of %s", 100*share, outside, l.File)
		}
	case share >= leastBackground || len(shares) == 1:
		outside = Background
		r.Names = append([]string{Background}, r.Names...)
		r.note("no shape covers %.0f%% of the pictures, and that is learned as %q; to name it, write a classes.txt with that name as its first line, or with - if it has no class",
			100*share, Background)
	default:
		outside = ""
		if share >= 0.01 {
			r.note("no shape covers %.0f%% of the pictures, and that has no class; to give it one, write a classes.txt with its name as the first line", 100*share)
		}
	}
	return r
}

// noteSpellings warns of labels that were probably meant to be one, as each is typed anew.
func (r *Reading) noteSpellings(labels []string) {
	first := map[string]string{}
	for _, label := range labels {
		key := strings.ToLower(norm.NFKC.String(label))
		if first[key] != "" {
			r.note("the labels %q and %q are spelt differently, and so are two classes", first[key], label)
		}
		first[key] = label
	}
}

// interpretMasks takes, of the ways to read masks, the one that fits the most files.
func interpretMasks(masks []*Census, l *Legend) (*Reading, error) {
	r := &Reading{Names: l.Names}
	written := l.Written
	if written == nil {
		written = l.Names
	}
	for i, colour := range palette.Of(written) {
		r.ours = append(r.ours, Swatch{colour, written[i]})
	}
	r.fallback = byColour(r.ours, filepath.Base(l.File))
	if l.Written != nil {
		r.readOurs = r.fallback
	}
	if l.Swatches != nil {
		r.fallback = byColour(l.Swatches, "labelmap.txt")
	}
	differ, renumbered := comparePalettes(masks, len(l.Names))
	numbers := anyValue(masks, func(c *Census, v Value) bool { return v.isNearlyBlack() && (v.Solid && !c.Lossy || c.hasOnlyNumbers()) })
	if l.Names == nil && (numbers || differ && !renumbered) {
		return nil, errors.New("the masks hold numbers, so they need a classes.txt that names them, a line each from 0")
	}

	best := -1
	consider := func(read reader) (better bool) {
		fits := 0
		for _, c := range masks {
			if _, err := read(c); err == nil {
				fits++
			}
		}
		if fits <= best {
			return false
		}
		r.read, best = read, fits
		return true
	}
	if l.Swatches != nil || slices.ContainsFunc(masks, r.Ours) {
		consider(r.fallback)
	}
	coloured := anyValue(masks, func(_ *Census, v Value) bool { return v.Number == noNumber })
	twoTone := isTwoTone(masks) && !l.Numbered && len(l.Names) <= 255
	if l.Names != nil && !renumbered && !twoTone && (numbers || !coloured || slices.ContainsFunc(masks, isIndexed)) {
		if consider(byNumber(l)) && !differ && !slices.ContainsFunc(masks, r.Ours) {
			if err := r.checkPalette(masks, l); err != nil {
				return nil, err
			}
		}
	}
	if best == len(masks) || l.Swatches != nil {
		return r, nil
	}

	swatches, note, err := guessSwatches(masks, l, r.ours)
	switch {
	case err == nil:
		if consider(byColour(swatches, "the other masks")) {
			r.note("%s", note)
			for _, s := range swatches {
				r.Names = append(slices.Clip(r.Names), s.Name)
			}
		}
	case best < 0 || 2*best < len(masks) && !numbers:
		return nil, err
	}
	return r, nil
}

// checkPalette looks at the colours of masks that are read by their palette indices.
// A program that picks a palette to fit the colours may number them alike in every
// file, and yet not as the legend does.
func (r *Reading) checkPalette(masks []*Census, l *Legend) error {
	var swatches []Swatch
	for _, c := range masks {
		for _, v := range c.Values {
			if c.Indexed && v.Number < len(l.Names) && !slices.Contains(swatches, Swatch{v.Colour, l.Names[v.Number]}) {
				swatches = append(swatches, Swatch{v.Colour, l.Names[v.Number]})
			}
		}
	}
	if swatches == nil {
		return nil
	}
	usual, _, err := guessSwatches(masks, l, r.ours)
	if err != nil {
		r.note("by their palette indices the masks' colours are %s; if that is wrong, write the right lines in a labelmap.txt", list(swatches))
		return nil
	}
	for _, s := range usual {
		if slices.ContainsFunc(swatches, func(other Swatch) bool { return other.Colour == s.Colour && other.Name != s.Name }) {
			return fmt.Errorf("by their palette indices the masks' colours are %s, but such colours usually mean %s: write the right lines in a labelmap.txt",
				list(swatches), list(usual))
		}
	}
	return nil
}

func isIndexed(c *Census) bool { return c.Indexed }
