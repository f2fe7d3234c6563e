package network

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"streamcode/plugins"
)

// levels holds the network's input for each level of red, green and blue.
type levels [3][256]float32

func newLevels(settings plugins.Settings) (*levels, error) {
	mean, errMean := parseChannels("mean", settings["mean"])
	std, errStd := parseChannels("std", settings["std"])
	if err := cmp.Or(errMean, errStd); err != nil {
		return nil, err
	}
	if slices.Min(std) <= 0 {
		return nil, fmt.Errorf("std must be positive, unlike %q", settings["std"])
	}
	l := new(levels)
	for channel := range l {
		for level := range l[channel] {
			l[channel][level] = float32((float64(level) - mean[channel]) / std[channel])
		}
	}
	return l, nil
}

// parseChannels reads one number, or one each for red, green and blue. They are
// levels of 0 to 255, unless all are below 1, and so shares of white.
func parseChannels(name, text string) ([]float64, error) {
	fields := strings.Split(text, ",")
	if len(fields) == 1 {
		fields = slices.Repeat(fields, 3)
	}
	values := make([]float64, len(fields))
	for i, field := range fields {
		v, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || !(math.Abs(v) <= 256) || len(fields) != 3 {
			return nil, fmt.Errorf("%s is one number up to 256, or three with commas, unlike %q", name, text)
		}
		values[i] = v
	}
	if floats.Norm(values, math.Inf(1)) < 1 {
		floats.Scale(255, values)
	}
	return values, nil
}

// apply writes a window of a BGR image as planes of red, green and blue.
// The window begins within img, and may be up to twice as large.
func (l *levels) apply(dst []float32, img *plugins.Image, window image.Rectangle) {
	width, area := window.Dx(), window.Dx()*window.Dy()
	inside := min(window.Max.X, img.Width) - window.Min.X
	for y := range window.Dy() {
		row := img.Pix[mirror(window.Min.Y+y, img.Height)*img.Stride()+3*window.Min.X:][:3*inside]
		red, green, blue := dst[y*width:][:width], dst[area+y*width:][:width], dst[2*area+y*width:][:width]
		for x := range inside {
			pixel := row[3*x:][:3]
			red[x], green[x], blue[x] = l[0][pixel[2]], l[1][pixel[1]], l[2][pixel[0]]
		}
		for x := inside; x < width; x++ {
			from := mirror(x, inside)
			red[x], green[x], blue[x] = red[from], green[from], blue[from]
		}
	}
}

// mirror folds an index below 2n into [0, n).
func mirror(i, n int) int { return min(i, 2*n-1-i) }
