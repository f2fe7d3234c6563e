package header

import (
	"bytes"
	"compress/zlib"
	"io"
	"iter"
)

// JPEG markers.
const (
	firstMarker = 0xc0 // those below it are in no sound file
	markerEnd   = 0xd9
	markerScan  = 0xda
	markerEXIF  = 0xe1 // and XMP
	markerICC   = 0xe2
	markerIPTC  = 0xed
)

// jpegSegments yields each marker that has a segment, and last the marker that
// ends the first picture, if the file has it. That one, and any below
// firstMarker, comes with an empty slice at its place.
func jpegSegments(data []byte) iter.Seq2[byte, []byte] {
	return func(yield func(byte, []byte) bool) {
		for rest := data; ; {
			i := bytes.IndexByte(rest, 0xff)
			if i < 0 || i+1 == len(rest) {
				return
			}
			rest = rest[i+1:]
			marker := rest[0]
			if marker == markerEnd {
				yield(marker, rest[1:1])
				return
			}
			if marker != 0 && marker < firstMarker && !yield(marker, rest[1:1]) {
				return
			}
			if marker < firstMarker || marker == 0xff || marker >= 0xd0 && marker <= 0xd8 {
				continue // stuffing, padding, or a marker without a segment
			}
			if len(rest) < 3 || int(be.Uint16(rest[1:])) >= len(rest) {
				return
			}
			end := max(3, 1+int(be.Uint16(rest[1:])))
			if !yield(marker, rest[3:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// pngChunks yields the name and body of each whole chunk, up to IEND.
func pngChunks(data []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for rest := data[min(8, len(data)):]; len(rest) >= 12 && int64(be.Uint32(rest)) <= int64(len(rest)-12); {
			name, body := string(rest[4:8]), rest[8:8+be.Uint32(rest)]
			if !yield(name, body) || name == "IEND" {
				return
			}
			rest = rest[12+len(body):]
		}
	}
}

// webpChunks yields the name and body of each chunk. The last may be cut short.
func webpChunks(data []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for rest := data[min(12, len(data)):]; len(rest) >= 8; {
			size := int(min(int64(le.Uint32(rest[4:])), int64(len(rest)-8)))
			if !yield(string(rest[:4]), rest[8:8+size]) {
				return
			}
			rest = rest[min(len(rest), 8+size+size&1):]
		}
	}
}

// maxInflated is far above the size of any profile or XMP packet.
const maxInflated = 16 << 20

// inflate unpacks a part of a PNG chunk. It returns nil if that is damaged.
func inflate(packed []byte) []byte {
	r, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(r, maxInflated))
	if err != nil {
		return nil
	}
	return data
}

// afterText returns what follows a text that ends in a zero byte, and so many bytes more.
func afterText(data []byte, skip int) []byte {
	_, rest, _ := bytes.Cut(data, []byte{0})
	return rest[min(skip, len(rest)):]
}
