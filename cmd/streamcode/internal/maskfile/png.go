package maskfile

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"

	"streamcode/internal/palette"
	"streamcode/pipeline"
)

// noClass is the palette index of what is unknown, a defect, or not labelled.
const noClass = math.MaxUint8

// An Encoder makes PNG files of the masks of one model. It is safe for concurrent use.
type Encoder struct {
	colours []byte // the content of PLTE; nil if a palette has no room for the classes
}

// NewEncoder returns an Encoder for a model's classes.
func NewEncoder(classes []string) *Encoder {
	if len(classes) > noClass {
		return new(Encoder)
	}
	colours := make([]byte, 3*(noClass+1))
	set := func(index int, c color.RGBA) { copy(colours[3*index:], []byte{c.R, c.G, c.B}) }
	for i, c := range palette.Of(classes) {
		set(i, c)
	}
	set(noClass, palette.None)
	return &Encoder{colours}
}

// Append appends the mask of f, at the size of its source. A pixel's palette index
// is its class, or 255. With more classes than that it is a 16-bit grey, or 65535.
func (e *Encoder) Append(dst []byte, f *pipeline.Frame, r *pipeline.Result) []byte {
	size := f.SourceSize()
	if e.colours == nil {
		return appendDeep(dst, size, r.SourceMask(f))
	}
	const depth, indexed, unfiltered = 8, 3, 0
	dst = append(dst, "\x89PNG\r\n\x1a\n"...)
	dst = appendChunk(dst, "IHDR", func(b []byte) []byte {
		b = binary.BigEndian.AppendUint32(b, uint32(size.X))
		b = binary.BigEndian.AppendUint32(b, uint32(size.Y))
		return append(b, depth, indexed, 0, 0, 0)
	})
	dst = appendChunk(dst, "PLTE", func(b []byte) []byte { return append(b, e.colours...) })
	dst = appendChunk(dst, "IDAT", func(b []byte) []byte {
		stream := newRunStream(b)
		for _, spans := range r.SourceMask(f) {
			stream.write(unfiltered, 1)
			x := 0
			for _, s := range spans {
				stream.write(uint8(max(s.Label, pipeline.Unknown)), s.End-x) // -1 is noClass as a byte
				x = s.End
			}
		}
		return stream.close()
	})
	return appendChunk(dst, "IEND", func(b []byte) []byte { return b })
}

func appendChunk(dst []byte, name string, appendContent func([]byte) []byte) []byte {
	start := len(dst)
	dst = appendContent(append(append(dst, 0, 0, 0, 0), name...))
	binary.BigEndian.PutUint32(dst[start:], uint32(len(dst)-start-8))
	return binary.BigEndian.AppendUint32(dst, crc32.ChecksumIEEE(dst[start+4:]))
}

func appendDeep(dst []byte, size image.Point, rows pipeline.Rows) []byte {
	img := image.NewGray16(image.Rectangle{Max: size})
	for y, spans := range rows {
		x := 0
		for _, s := range spans {
			for ; x < s.End; x++ {
				img.SetGray16(x, y, color.Gray16{uint16(max(s.Label, pipeline.Unknown))})
			}
		}
	}
	file := bytes.NewBuffer(slices.Clip(dst))
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(file, img) // into memory
	return file.Bytes()
}
