package annotation

import (
	"fmt"
	"slices"

	"streamcode/internal/palette"
)

// A reader names the class of each value in a census; "" is no class.
type reader func(*Census) ([]string, error)

// A Reading says what the annotations of a data set mean.
type Reading struct {
	Names []string // of the classes, in their order, as far as that is known
	Notes []string // what was assumed, for the user to check

	read     reader
	fallback reader // for a mask that was saved differently from the others; may be nil
	readOurs reader // nil unless our masks have a list of classes of their own
	ours     []Swatch
	ignored  string // a class that turned out to be none
}

// Classes returns the class of each value of a census, or "" for none.
func (r *Reading) Classes(c *Census) ([]string, error) {
	read := r.read
	if r.readOurs != nil && r.allOurs(c) { // which may lie among masks that are numbered otherwise
		read = r.readOurs
	}
	classes, err := read(c)
	if err != nil && r.fallback != nil {
		if others, otherErr := r.fallback(c); otherErr == nil {
			classes, err = others, nil
		}
	}
	for i, name := range classes {
		if name == r.ignored {
			classes[i] = ""
		}
	}
	return classes, err
}

// Ours reports whether a mask has colours that streamcode gives its masks.
func (r *Reading) Ours(c *Census) bool { return slices.ContainsFunc(c.Values, r.isOurs) }

func (r *Reading) allOurs(c *Census) bool {
	return !slices.ContainsFunc(c.Values, func(v Value) bool { return !r.isOurs(v) })
}

func (r *Reading) isOurs(v Value) bool {
	return v.Colour == palette.None || slices.ContainsFunc(r.ours, func(s Swatch) bool { return s.Colour == v.Colour })
}

func (r *Reading) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// shares returns each class's fraction of all pixels.
func (r *Reading) shares(rasters []*Census) map[string]float64 {
	shares, total := map[string]float64{}, 0
	for _, c := range rasters {
		total += c.Size.X * c.Size.Y
	}
	for _, c := range rasters {
		classes, _ := r.Classes(c) // a mask that fails has none
		for i, name := range classes {
			if name != "" && c.Values[i].Pixels > 0 {
				shares[name] += float64(c.Values[i].Pixels) / float64(total)
			}
		}
	}
	return shares
}
