package annotation

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"path/filepath"
	"slices"
)

// byNumber reads masks whose grey levels or palette indices are lines of the legend.
func byNumber(l *Legend) reader {
	return func(c *Census) ([]string, error) {
		if c.Lossy {
			return nil, errors.New("its compression has changed its numbers: save masks as PNG")
		}
		classes := make([]string, len(c.Values))
		for i, v := range c.Values {
			switch {
			case v.Number == noNumber:
				return nil, fmt.Errorf("it has the colour %s, where the other masks have numbers", triple(v.Colour))
			case v.Number < len(l.Names):
				classes[i] = l.Names[v.Number]
			case !isVoid(v.Number):
				return nil, fmt.Errorf("it has the value %d, and %s names only 0 to %d", v.Number, filepath.Base(l.File), len(l.Names)-1)
			}
		}
		return classes, nil
	}
}

// isVoid reports whether a number is the one that tools give to pixels of no class.
func isVoid(number int) bool { return number == math.MaxUint8 || number == math.MaxUint16 }

func anyValue(masks []*Census, test func(*Census, Value) bool) bool {
	return slices.ContainsFunc(masks, func(c *Census) bool {
		return slices.ContainsFunc(c.Values, func(v Value) bool { return test(c, v) })
	})
}

// isTwoTone reports whether masks have nothing but the number 0 and white, or an
// empty layer. That is far more often two classes than one class and none.
func isTwoTone(masks []*Census) bool {
	isSecond := func(c *Census, v Value) bool {
		return isVoid(v.Number) && v.Colour == white || v.Colour == transparent && !c.Indexed
	}
	return anyValue(masks, isSecond) && !anyValue(masks, func(c *Census, v Value) bool { return v.Number != 0 && !isSecond(c, v) })
}

// comparePalettes reports whether the masks' palettes differ, and if so whether it
// is the colours that stand for the classes. Paint programs and optimisers keep
// the colours and renumber them; scripts keep the numbers and colour them anyhow.
func comparePalettes(masks []*Census, numClasses int) (differ, renumbered bool) {
	type entry struct {
		number int
		colour color.RGBA
	}
	entries, numbers, colours := map[entry]bool{}, map[int]bool{}, map[color.RGBA]bool{}
	for _, c := range masks {
		for _, v := range c.Values {
			if c.Indexed {
				entries[entry{v.Number, v.Colour}], numbers[v.Number], colours[v.Colour] = true, true, true
			}
		}
	}
	colourMoved, numberShared := len(entries) > len(colours), len(entries) > len(numbers)
	if colourMoved {
		return true, numClasses == 0 || len(colours) <= numClasses+1 // and one for no class
	}
	return numberShared, numberShared && len(colours) <= numClasses
}
