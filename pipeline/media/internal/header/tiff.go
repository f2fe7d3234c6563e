package header

import (
	"bytes"
	"encoding/binary"
	"math"

	"streamcode/pipeline/media/scan"
)

// TIFF tags.
const (
	tagSubfileType  = 254
	tagWidth        = 256
	tagHeight       = 257
	tagBits         = 258
	tagPhotometric  = 262
	tagOrientation  = 274
	tagSamples      = 277
	tagMaxSample    = 281
	tagPlanar       = 284
	tagSubIFDs      = 330
	tagExtraSamples = 338
	tagDNGVersion   = 50706
)

// A field is the first value of a TIFF tag.
type field struct {
	value int
	at    int // the offset of the value's low byte
}

func parseTIFF(data []byte) (Picture, error) {
	tags := firstDirectory(data)
	_, dng := tags[tagDNGVersion]
	_, nested := tags[tagSubIFDs]
	if dng || nested && tags[tagSubfileType].value&1 != 0 { // a preview, with the sensor's data beneath
		return Picture{}, scan.Format{Kind: scan.Picture, Name: scan.RAW}.Unsupported()
	}
	photometric, declared := tags[tagPhotometric]
	p := Picture{
		Width:         tags[tagWidth].value,
		Height:        tags[tagHeight].value,
		Orientation:   tags[tagOrientation].value,
		OrientationAt: tags[tagOrientation].at,
		Depth:         tags[tagBits].value,
		Planes:        max(1, tags[tagSamples].value),
		Alpha:         tags[tagExtraSamples].value != 0,
		Inverted:      declared && photometric.value == 0,
	}
	p.Planar = p.Planes > 1 && tags[tagPlanar].value == 2
	switch {
	case p.Depth > 8 && p.Depth < 16: // packed samples, which OpenCV shifts up
		p.White = math.MaxUint16
	case p.Depth == 16 && tags[tagMaxSample].value > math.MaxUint8:
		// Some writers store the brightest pixel here, so round up to whole bits.
		for p.Bits = 10; p.Bits < 16 && tags[tagMaxSample].value>>p.Bits != 0; {
			p.Bits += 2
		}
	}
	return p, nil
}

// exifOrientation returns the orientation in an EXIF block, or 0.
func exifOrientation(exif []byte) int {
	return firstDirectory(bytes.TrimPrefix(exif, []byte("Exif\x00\x00")))[tagOrientation].value
}

// firstDirectory returns the integer tags that can be read from the first
// directory of a TIFF or BigTIFF structure.
func firstDirectory(data []byte) map[int]field {
	if scan.Detect(data).Name != scan.TIFF {
		return nil
	}
	var order binary.ByteOrder = le
	if data[0] == 'M' {
		order = be
	}
	// read returns the integer of size bytes at an offset, or -1.
	read := func(at, size int) int {
		if at < 0 || at > len(data)-size {
			return -1
		}
		switch size {
		case 1:
			return int(data[at])
		case 2:
			return int(order.Uint16(data[at:]))
		case 4:
			return int(min(order.Uint32(data[at:]), math.MaxInt32))
		}
		return int(min(order.Uint64(data[at:]), math.MaxInt32))
	}
	word, countSize := 4, 2
	if read(2, 2) == '+' {
		word, countSize = 8, 8
	}

	tags := map[int]field{}
	directory := read(word, word)
	for i := range min(read(directory, countSize), math.MaxUint16) {
		entry := directory + countSize + i*(4+2*word)
		tag, size, at := read(entry, 2), integerSizes[read(entry+2, 2)], entry+4+word
		if _, seen := tags[tag]; seen || size == 0 {
			continue
		}
		if read(entry+4, word) > word/size {
			at = read(at, word)
		}
		if value := read(at, size); value >= 0 {
			if order == be {
				at += size - 1
			}
			tags[tag] = field{value, at}
		}
	}
	return tags
}

// integerSizes gives the bytes in each integer type of TIFF.
var integerSizes = map[int]int{1: 1, 3: 2, 4: 4, 6: 1, 8: 2, 9: 4, 13: 4, 16: 8, 17: 8, 18: 8}
