package header

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"

	"streamcode/internal/scan"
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
	tagPredictor    = 317
	tagTileWidth    = 322
	tagSubIFDs      = 330
	tagExtraSamples = 338
	tagDNGVersion   = 50706
)

// Values of tags.
const (
	whiteIsZero, blackIsZero, photometricRGB = 0, 1, 2

	separatePlanes = 2
	differenced    = 2
)

// A field is the first value of a TIFF tag.
type field struct {
	value int
	bytes []byte // where it lies in the file
}

func parseTIFF(data []byte) (Picture, error) {
	tags := firstDirectory(data)
	_, dng := tags[tagDNGVersion]
	_, nested := tags[tagSubIFDs]
	if dng || nested && tags[tagSubfileType].value&1 != 0 { // a preview, with the sensor's data beneath
		return Picture{}, scan.Format{Kind: scan.Picture, Name: scan.RAW}.Unsupported()
	}
	depth, samples := tags[tagBits].value, tags[tagSamples].value
	photometric, declared := tags[tagPhotometric]
	planar := samples > 1 && tags[tagPlanar].value == separatePlanes
	p := Picture{
		Width:       tags[tagWidth].value,
		Height:      tags[tagHeight].value,
		Orientation: tags[tagOrientation].value,
		Alpha:       tags[tagExtraSamples].value != 0,
		Inverted:    depth > 8 && declared && photometric.value == whiteIsZero,
		Doubled:     samples == 2 && photometric.value == blackIsZero && !planar && (depth == 8 || depth == 16),
	}
	if p.Doubled && tags[tagPredictor].value == differenced {
		p.DeltaRun = cmp.Or(tags[tagTileWidth].value, p.Width)
	}
	switch brightest := tags[tagMaxSample].value; {
	case depth > 8 && (planar || photometric.value > photometricRGB):
		return p, errors.New("TIFF files of over 8 bits must be grey or interleaved RGB: export it so")
	case depth > 8 && depth < 16: // packed samples, which OpenCV shifts up
		p.White = math.MaxUint16
	case depth == 16 && brightest > math.MaxUint8:
		// Some writers store the brightest pixel here, so round up to a usual depth.
		p.Bits = min(16, max(10, (bits.Len(uint(brightest))+1)&^1))
	}
	return p, nil
}

// PlainTIFF returns a TIFF file in a form that every OpenCV reads as stored:
// without an orientation, which only some apply, and with grey and alpha as one
// picture of twice the width, since all drop that alpha.
func PlainTIFF(data []byte, p Picture) []byte {
	if p.Orientation <= 1 && !p.Doubled {
		return data
	}
	data = bytes.Clone(data)
	tags := firstDirectory(data)
	set := func(tag, value int) {
		word := tags[tag].bytes
		for i := range word {
			word[i] = byte(value >> (8 * i))
		}
		if data[0] == 'M' {
			slices.Reverse(word)
		}
	}
	set(tagOrientation, 1)
	if p.Doubled {
		set(tagWidth, 2*p.Width)
		set(tagTileWidth, 2*tags[tagTileWidth].value)
		set(tagSamples, 1)
		set(tagPredictor, 1)
	}
	return data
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
			tags[tag] = field{value, data[at : at+size]}
		}
	}
	return tags
}

// integerSizes gives the bytes in each integer type of TIFF.
var integerSizes = map[int]int{1: 1, 3: 2, 4: 4, 6: 1, 8: 2, 9: 4, 13: 4, 16: 8, 17: 8, 18: 8}
