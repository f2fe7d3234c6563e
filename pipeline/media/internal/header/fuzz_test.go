package header

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"streamcode/internal/scan"
)

const exif = "II*\x00\x08\x00\x00\x00\x03\x00" +
	"\x00\x01\x03\x00\x01\x00\x00\x00\x40\x00\x00\x00" +
	"\x01\x01\x04\x00\x01\x00\x00\x00\x20\x00\x00\x00" +
	"\x12\x01\x03\x00\x01\x00\x00\x00\x06\x00\x00\x00"

// pictures all declare 64×32 pixels.
var pictures = []string{
	exif,
	"\xff\xd8\xff\xe1\x00\x36Exif\x00\x00" + exif + "\xff\xc0\x00\x07\x08\x00\x20\x00\x40\xff\xd9",
	"\x89PNG\r\n\x1a\n\x00\x00\x00\x0dIHDR\x00\x00\x00\x40\x00\x00\x00\x20\x10\x00\x00\x00\x00....\x00\x00\x00\x01sBIT\x0c....",
	"RIFF\x16\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x10\x00\x00\x00\x3f\x00\x00\x1f\x00\x00",
	"RIFF\x1c\x00\x00\x00WEBPANMF\x10\x00\x00\x00......\x3f\x00\x00\x1f\x00\x00....",
	"BM............\x28\x00\x00\x00\x40\x00\x00\x00\xe0\xff\xff\xff\x01\x00\x18\x00",
	"GIF89a\x40\x00\x20\x00\x00\x00\x00",
	"P5 # a comment\n64 32 4095\n",
	"P7\nWIDTH 64\nHEIGHT 32\nDEPTH 4\nMAXVAL 255\nENDHDR\n",
}

func TestParseFindsTheSize(t *testing.T) {
	for _, data := range pictures {
		p, err := Parse(scan.Detect([]byte(data)), []byte(data))
		require.NoError(t, err, "%q", data)
		require.Equal(t, [2]int{64, 32}, [2]int{p.Width, p.Height}, "%q", data)
	}
}

func FuzzParse(f *testing.F) {
	for _, data := range pictures {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := Parse(scan.Detect(data), data); err == nil {
			require.Positive(t, min(p.Width, p.Height))
			require.Len(t, PlainTIFF(data, p), len(data))
			require.LessOrEqual(t, p.Raster, len(data))
		}
	})
}

func box(name string, parts ...string) string {
	body := strings.Join(parts, "")
	return words(uint32(8+len(body))) + name + body
}

func words(values ...uint32) string {
	var b []byte
	for _, v := range values {
		b = be.AppendUint32(b, v)
	}
	return string(b)
}

// movie has three frames, stored out of order, and plays from the given tick.
func movie(from uint32) string {
	return box("ftyp", "isom") + box("moov", box("trak",
		box("edts", box("elst", words(0, 1, 300, from, 1<<16))),
		box("mdia", box("mdhd", words(0, 0, 0, 1000)), box("hdlr", words(0, 0), "vide"),
			box("minf", box("stbl", box("stts", words(0, 1, 3, 100)), box("ctts", words(0, 3, 1, 100, 1, 250, 1, 0)))))))
}

func section(data string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(data), 0, int64(len(data)))
}

func TestFrameTimesAreInShowingOrder(t *testing.T) {
	require.Equal(t, []time.Duration{0, 100 * time.Millisecond, 250 * time.Millisecond}, FrameTimes(section(movie(100))))
	require.Nil(t, FrameTimes(section(movie(200))), "the first frame is edited out")
}

func FuzzContainer(f *testing.F) {
	for _, data := range []string{
		movie(100), "\x1a\x45\xdf\xa3\x80\x18\x53\x80\x67\xff\xa3\x81.", "RIFF\x04\x00\x00\x00AVI ",
		"FLV\x01.........\x09\x00\x00\x00...........",
	} {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data string) {
		format := scan.Detect([]byte(data))
		if CutShort(format, section(data)) {
			require.Equal(t, scan.Video, format.Kind)
		}
		require.True(t, slices.IsSorted(FrameTimes(section(data))))
	})
}

func FuzzSizer(f *testing.F) {
	for _, packet := range []string{
		"\x00\x00\x01\x67\x42\xc0\x0a\xda\x18\x99", "\x00\x00\x01\x42\x01\x01\x01", "\x00\x00\x01\xb3\x04\x00\x20",
		"\x10\x00\x00\x9d\x01\x2a\x40\x00\x20\x00", "\x82\x49\x83\x42\x00\x03\xf0\x01\xf0", "\x0a\x04\x00\x00\x00\x00",
	} {
		f.Add([]byte(packet))
	}
	f.Fuzz(func(t *testing.T, packet []byte) {
		before := bytes.Clone(packet)
		for _, codec := range []string{"avc1", "hvc1", "mpg2", "", "MJPG"} {
			SizerFor(codec)(packet)
		}
		require.True(t, bytes.Equal(before, packet))
	})
}
