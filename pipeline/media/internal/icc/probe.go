package icc

import (
	"bytes"
	"slices"
)

// greyRamp returns 256 pixels, from black to white.
func (t *Transform) greyRamp() (ramp []byte) {
	for level := range 256 {
		if t.in == 4 {
			level = 255 - level // of ink
		}
		ramp = append(ramp, bytes.Repeat([]byte{byte(level)}, t.in)...)
	}
	return ramp
}

func colourCube() (cube []byte) {
	const steps = 8
	for i := range steps * steps * steps {
		for _, step := range [...]int{i % steps, i / steps % steps, i / steps / steps} {
			cube = append(cube, byte(255*step/(steps-1)))
		}
	}
	return cube
}

// keepsTones reports whether black stays dark, white stays light, and grey lies
// between them. A damaged profile may well open, and turn every pixel black.
func (t *Transform) keepsTones() bool {
	ramp := make([]byte, 256*t.out)
	t.Convert(ramp, t.greyRamp())
	black, grey, white := ramp[:t.out], ramp[128*t.out:][:t.out], ramp[255*t.out:]
	return slices.Max(black) < 64 && slices.Min(white) > 160 &&
		slices.Min(grey) > slices.Max(black) && slices.Max(grey) < slices.Min(white)
}

// changesNothing recognises the many profiles of sRGB, whatever they are called.
func (t *Transform) changesNothing() bool {
	switch t.in {
	case 1:
		return t.withinALevel(t.greyRamp())
	case 3:
		return t.withinALevel(t.greyRamp()) && t.withinALevel(colourCube())
	}
	return false
}

// withinALevel reports whether samples change by less than one level on average.
func (t *Transform) withinALevel(samples []byte) bool {
	converted := make([]byte, len(samples))
	t.Convert(converted, samples)
	change := 0
	for i, before := range samples {
		change += int(max(before, converted[i]) - min(before, converted[i]))
	}
	return change < len(samples)
}
