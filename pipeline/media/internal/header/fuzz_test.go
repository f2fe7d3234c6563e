package header

import (
	"io"
	"strings"
	"testing"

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
	"\xff\xd8\xff\xc0\x00\x07\x08\x00\x20\x00\x40\xff\xc4\x00\x14\x10\x01" + strings.Repeat("\x00", 15) + "\x01\xff\xda\x00\x02..\xff\xd9",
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
		require.LessOrEqual(t, len(Metadata(scan.Detect(data), data).XMP), max(len(data), maxInflated))
		if p, err := Parse(scan.Detect(data), data); err == nil {
			require.Positive(t, min(p.Width, p.Height))
			require.Len(t, PlainTIFF(data, p, false), len(data))
			require.LessOrEqual(t, p.Raster, len(data))
		}
	})
}

func section(data string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(data), 0, int64(len(data)))
}

func FuzzContainer(f *testing.F) {
	for _, data := range []string{
		"\x00\x00\x00\x0cftypisom\x00\x00\x00\x10mdat", "\x1a\x45\xdf\xa3\x80\x18\x53\x80\x67\xff\xa3\x81.", "RIFF\x04\x00\x00\x00AVI ",
		"FLV\x01.........\x09\x00\x00\x00...........",
	} {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data string) {
		format := scan.Detect([]byte(data))
		if CutShort(format, section(data)) {
			require.Equal(t, scan.Video, format.Kind)
		}
	})
}
