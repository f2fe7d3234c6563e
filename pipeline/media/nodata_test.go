package media

import (
	"bytes"
	"encoding/binary"
	"image"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/pipeline"
)

const rasterSide = 64

// geoTIFF returns a square of bands of no declared colour, as GDAL writes them.
func geoTIFF[T sample](bands int, noData string, at func(x, y, band int) T) []byte {
	le := binary.LittleEndian
	samples := make([]T, rasterSide*rasterSide*bands)
	for i := range samples {
		samples[i] = at(i/bands%rasterSide, i/bands/rasterSide, i%bands)
	}
	body, _ := binary.Append(nil, le, samples)
	depth, format := 8*len(body)/len(samples), 1
	if depth >= 32 {
		format = 3 // floating point
	}
	const text, short, long = 2, 3, 4
	after := 8 + len(body) // where the zeros of ExtraSamples lie, and then noData
	tags := [][4]int{
		{256, long, 1, rasterSide}, {257, long, 1, rasterSide}, {258, short, 1, depth}, {262, short, 1, 1},
		{273, long, 1, 8}, {277, short, 1, bands}, {279, long, 1, len(body)},
	}
	if bands > 3 {
		tags = append(tags, [4]int{338, short, bands - 1, after})
	} else if bands > 1 {
		tags = append(tags, [4]int{338, short, bands - 1, 0})
	}
	tags = append(tags, [4]int{339, short, 1, format}, [4]int{42113, text, 32, after + 16})
	extra := make([]byte, 48)
	copy(extra[16:], noData)
	file := slices.Concat(le.AppendUint32([]byte("II*\x00"), uint32(after+len(extra))), body, extra, le.AppendUint16(nil, uint16(len(tags))))
	for _, tag := range tags {
		file = le.AppendUint32(le.AppendUint32(le.AppendUint16(le.AppendUint16(file, uint16(tag[0])), uint16(tag[1])), uint32(tag[2])), uint32(tag[3]))
	}
	return append(file, 0, 0, 0, 0)
}

// halfEmpty has a hole in its top half, and is otherwise grey.
func halfEmpty[T sample](bands int, noData string, hole, grey T) []byte {
	return geoTIFF(bands, noData, func(_, y, _ int) T {
		if y < rasterSide/2 {
			return hole
		}
		return grey
	})
}

func TestNoDataIsTransparent(t *testing.T) {
	const half = rasterSide * rasterSide / 2
	for name, data := range map[string][]byte{
		"NaN":            halfEmpty(1, "", float32(math.NaN()), 0.4),
		"NaN in colour":  halfEmpty(3, "nan", float32(math.NaN()), 0.4),
		"infinity":       halfEmpty(1, "", math.Inf(1), 0.4),
		"undeclared":     halfEmpty[float32](1, "", -9999, 0.4),
		"declared":       halfEmpty[float32](1, "-0.1", -0.1, 0.4),
		"large":          halfEmpty[float32](1, "3.4028234663852886e+38", math.MaxFloat32, 0.4),
		"8 bits":         halfEmpty[uint8](3, "0", 0, 102),
		"four bands":     halfEmpty[uint8](4, "255", 255, 102),
		"12 bits in 16":  halfEmpty[uint16](1, "65535", 65535, 1638),
		"16-bit colours": halfEmpty[uint16](3, "0", 0, 26214),
	} {
		var f pipeline.Frame
		require.NoError(t, DecodePicture(data, Options{}, &f), name)
		assert.True(t, bytes.Equal(slices.Concat(make([]byte, half), bytes.Repeat([]byte{255}, half)), f.Alpha), name)
		assert.Equal(t, 2*half, bytes.Count(f.Image.Pix, []byte{102}), "%s: the hole draws no edge", name)
	}
}

func TestGapsMirrorWhatIsBesideThem(t *testing.T) {
	samples := []uint8{0, 0, 1, 2, 3, 0, 0, 0, 4}
	hasData := fillNoData(samples, image.Pt(len(samples), 1), 1, 0)
	assert.Equal(t, []uint8{0, 0, 255, 255, 255, 0, 0, 0, 255}, hasData)
	assert.Equal(t, []uint8{3, 2, 1, 2, 3, 2, 1, 1, 4}, samples)
}

func TestBands(t *testing.T) {
	var f pipeline.Frame
	for _, data := range [][]byte{
		geoTIFF(3, "0", func(_, _, band int) uint8 { return uint8(50 * band) }),
		geoTIFF(4, "", func(_, _, band int) uint8 { return uint8(50 * band) }),
		geoTIFF(4, "", func(_, _, band int) uint16 { return uint16(50 * 257 * band) }),
	} {
		require.NoError(t, DecodePicture(data, Options{Colour: true}, &f))
		assert.Equal(t, []uint8{100, 50, 0}, f.Image.Pix[:3], "the first three are red, green and blue")
		assert.Nil(t, f.Alpha)
	}
	assert.ErrorContains(t, DecodePicture(halfEmpty[uint8](5, "", 1, 2), Options{}, &f), "has 5 bands")
	assert.ErrorContains(t, DecodePicture(halfEmpty[float32](2, "", 0, 1), Options{}, &f), "has 2 bands")
	assert.ErrorContains(t, DecodePicture(halfEmpty[float32](1, "", -1, 1), Options{}, &f), "no known white")
}
