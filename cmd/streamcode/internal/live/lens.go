package live

import (
	"errors"

	"streamcode/pipeline"
)

// DefaultDark is a grey level above a capped sensor's noise.
const DefaultDark = 24

// A frame is judged by small patches, whose means hide noise and hot pixels.
const (
	patchSide = 4
	patchStep = 12
	flatRange = 4 // grey levels between the brightest and darkest patch of a blank frame
)

var (
	errDark  = errors.New("the picture is dark: the lens is covered, or the light is off")
	errBlank = errors.New("the picture is blank: the lens is covered, or dazzled")
)

// checkLens marks f as dark if no patch reaches level, or all are alike. It
// leaves out the top and bottom eighths, where cameras print the time.
func checkLens(f *pipeline.Frame, level int) error {
	img := &f.Image
	channels := img.Format.Channels()
	darkest, brightest := 255, 0
	for y := img.Height / 8; y+patchSide <= img.Height-img.Height/8; y += patchStep {
		for x := 0; x+patchSide <= img.Width; x += patchStep {
			sum := 0
			for row := range patchSide {
				for _, v := range img.Pix[(y+row)*img.Stride()+x*channels:][:patchSide*channels] {
					sum += int(v)
				}
			}
			mean := sum / (patchSide * patchSide * channels)
			darkest, brightest = min(darkest, mean), max(brightest, mean)
		}
		if brightest >= level && (brightest-darkest > flatRange || hasDetail(img.Pix[y*img.Stride():][:img.Stride()], channels)) {
			return nil
		}
	}
	f.Event = pipeline.Dark
	if brightest < level {
		return errDark
	}
	return errBlank
}

// hasDetail reports whether a row holds a texture so fine that patches hide it.
func hasDetail(row []uint8, channels int) bool {
	sum := 0
	for i, v := range row[channels:] {
		d := int(v) - int(row[i])
		sum += max(d, -d)
	}
	return sum > flatRange*len(row)
}
