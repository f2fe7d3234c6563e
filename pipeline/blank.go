package pipeline

import (
	"image"
	"math"

	"streamcode/internal/simd"
	"streamcode/models"
	"streamcode/plugins"
)

// A ToneMeter measures how much there is to see in blocks. The zero value is ready for use.
type ToneMeter struct {
	plane, deviations [plugins.BlockSize * plugins.BlockSize]int16
	stencil           simd.Stencil
}

var wholeBlock = simd.InteriorMask(plugins.BlockSize, 0)

// Of measures block i of img, in green if it has colour.
func (m *ToneMeter) Of(img *plugins.Image, i int) models.Tone {
	const widthsPerDeviation = 7 // about the range of so many samples of noise, over their mean deviation
	plane, channels, n := m.plane[:], img.Format.Channels(), int32(len(m.plane))
	simd.LoadBlock(plane, img.Block(i), img.Stride(), channels, channels/2)
	mean := (simd.Sum(plane) + n/2) / n
	m.stencil = simd.Stencil{Offset: int16(-mean), Absolute: true}
	simd.Filter(m.deviations[:], plane, plane, plane, &m.stencil, wholeBlock)
	contrast := widthsPerDeviation * simd.Sum(m.deviations[:]) / n
	return models.Tone{Contrast: uint8(min(contrast, math.MaxUint8)), Brightness: uint8(mean)}
}

func greyLevel(pixel []uint8, channels int) int {
	if channels == 1 {
		return int(pixel[0])
	}
	return (int(pixel[0]) + 2*int(pixel[1]) + int(pixel[2])) / 4
}

// WithinBars returns the part of img that lies between letterbox or pillarbox
// bars. A bar is a band of one grey level along a whole edge. It is black, or
// else has a twin at the opposite edge, as a blank sky has not.
func WithinBars(img *plugins.Image) image.Rectangle {
	channels := img.Format.Channels()
	box := image.Rect(0, 0, img.Width, img.Height)
	box.Min.Y, box.Max.Y = betweenBars(lines{img.Pix, channels, img.Height, img.Stride(), img.Width, channels})
	box.Min.X, box.Max.X = betweenBars(lines{img.Pix[box.Min.Y*img.Stride():], channels, img.Width, channels, box.Dy(), img.Stride()})
	return box
}

// lines are the rows or the columns of a picture.
type lines struct {
	pix               []uint8
	channels          int
	count, lineStep   int // of the lines, and in bytes from one to the next
	length, pixelStep int // likewise for the pixels of a line
}

// barTolerance allows for what compression does to a bar, in grey levels.
const barTolerance = 3

// uniform reports whether line i has the given grey level throughout.
func (l *lines) uniform(i, level int) bool {
	const step = 7
	for k := 0; k < l.length; k += step {
		if d := greyLevel(l.pix[i*l.lineStep+k*l.pixelStep:], l.channels) - level; max(d, -d) > barTolerance {
			return false
		}
	}
	return true
}

// betweenBars returns the first line that is no bar, and the one after the last.
func betweenBars(l lines) (from, to int) {
	const black = 20 // video's black is 16, where its range was misread
	first, last := greyLevel(l.pix, l.channels), greyLevel(l.pix[(l.count-1)*l.lineStep:], l.channels)
	twins := l.uniform(0, last) && l.uniform(l.count-1, first)
	to = l.count
	for (twins || first <= black) && from < to && l.uniform(from, first) {
		from++
	}
	for (twins || last <= black) && from < to && l.uniform(to-1, last) {
		to--
	}
	if to-from < plugins.BlockSize { // a blank picture has no bars
		return 0, l.count
	}
	return from, to
}

// OnBar reports whether a block reaches out of the picture between the bars.
// A line or two of black at a sensor's edge does not count.
func OnBar(block, picture image.Rectangle) bool { return !block.Inset(2).In(picture) }
