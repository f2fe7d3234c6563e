package maskfile

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"streamcode/internal/palette"
	"streamcode/pipeline"
	"streamcode/plugins"
)

func TestRunsInflateToTheirBytes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	stream, want := newRunStream(nil), []byte{}
	for length := 1; length < 1<<20; length += 1 + length/600*length {
		value := uint8(rng.IntN(256))
		stream.write(value, length)
		want = append(want, bytes.Repeat([]byte{value}, length)...)
	}
	reader, err := zlib.NewReader(bytes.NewReader(stream.close()))
	require.NoError(t, err)
	got, err := io.ReadAll(reader)
	require.NoError(t, err)
	require.True(t, bytes.Equal(want, got))
}

func TestAPixelIsItsClassOrNone(t *testing.T) {
	for _, n := range []int{255, 256} {
		classes := make([]string, n)
		for i := range classes {
			classes[i] = fmt.Sprint("class ", i)
		}
		labels := []int16{0, int16(n - 1), int16(pipeline.Unknown), int16(pipeline.Empty)}
		r := &pipeline.Result{Mask: pipeline.Mask{Grid: plugins.Grid{Width: 4, Height: 1}, Cell: 1, Labels: labels}}
		img, err := png.Decode(bytes.NewReader(NewEncoder(classes).Append(nil, &pipeline.Frame{Width: 4, Height: 1}, r)))
		require.NoError(t, err)
		if n == 255 {
			require.Equal(t, []uint8{0, 254, 255, 255}, img.(*image.Paletted).Pix)
			require.Equal(t, palette.Of(classes)[254], img.At(1, 0))
		} else {
			require.Equal(t, []uint8{0, 0, 0, 255, 255, 255, 255, 255}, img.(*image.Gray16).Pix)
		}
	}
}

func BenchmarkEncode1080p(b *testing.B) {
	f, r, encoder := &pipeline.Frame{Width: 1920, Height: 1080}, new(pipeline.Result), NewEncoder([]string{"a", "b", "c", "d"})
	r.Mask.Reset(plugins.Grid{Width: f.Width, Height: f.Height}, 4)
	for i := range r.Mask.Labels {
		x, y := float64(i%r.Mask.Cols()), float64(i/r.Mask.Cols())
		r.Mask.Labels[i] = int16(2 + math.Sin(x/29+y/47) + math.Cos(y/19-x/61))
	}
	file := encoder.Append(nil, f, r)
	img, err := png.Decode(bytes.NewReader(file))
	require.NoError(b, err)
	b.Run("runs", func(b *testing.B) {
		for b.Loop() {
			file = encoder.Append(file[:0], f, r)
		}
		b.ReportMetric(float64(len(file)), "bytes")
	})
	b.Run("image/png", func(b *testing.B) {
		for b.Loop() {
			_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(io.Discard, img)
		}
	})
}
