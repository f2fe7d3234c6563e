package palette

import (
	"fmt"
	"image/color"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAClassKeepsItsColourWhenAnotherGoes(t *testing.T) {
	assert.Equal(t, Of([]string{"soil", "crop", "weed"})[1:], Of([]string{"crop", "weed"}))
}

func TestNoTwoClassesShareAColour(t *testing.T) {
	classes := make([]string, 2000)
	for i := range classes {
		classes[i] = fmt.Sprint(i)
	}
	colours, seen := Of(classes), map[color.RGBA]bool{None: true}
	for _, c := range colours {
		seen[c] = true
	}
	assert.Len(t, seen, 1+len(classes))
	assert.ElementsMatch(t, distinct[:], colours[:len(distinct)])
}
