package header

import (
	"bytes"
	"encoding/binary"
	"math"

	"streamcode/internal/scan"
)

// A tiffFile is a TIFF or BigTIFF structure: a whole file, or an EXIF block.
type tiffFile struct {
	data            []byte
	order           binary.ByteOrder
	word, countSize int // the bytes in an offset, and in the count of a directory's entries
}

// A field is a TIFF tag's entry. Its slices lie in the file.
type field struct {
	value int    // the first, if the values are integers
	first []byte // that value
	all   []byte // every value
	tag   []byte
}

// text returns the value of a field of characters.
func (f field) text() string {
	text, _, _ := bytes.Cut(f.all, []byte{0})
	return string(bytes.TrimSpace(text))
}

// typeSizes gives the bytes in each type of TIFF that is read: integers, characters and bytes.
var typeSizes = map[int]int{1: 1, 2: 1, 3: 2, 4: 4, 6: 1, 7: 1, 8: 2, 9: 4, 13: 4, 16: 8, 17: 8, 18: 8}

// openTIFF returns a file with no directories unless data is a TIFF structure or an EXIF block.
func openTIFF(data []byte) tiffFile {
	data = bytes.TrimPrefix(data, []byte(exifPrefix))
	f := tiffFile{order: le, word: 4, countSize: 2}
	if scan.Detect(data).Name != scan.TIFF {
		return f
	}
	f.data = data
	if data[0] == 'M' {
		f.order = be
	}
	if f.integer(2, 2) == '+' {
		f.word, f.countSize = 8, 8
	}
	return f
}

// integer returns the integer of size bytes at an offset, or -1.
func (f tiffFile) integer(at, size int) int {
	if at < 0 || at > len(f.data)-size {
		return -1
	}
	switch size {
	case 1:
		return int(f.data[at])
	case 2:
		return int(f.order.Uint16(f.data[at:]))
	case 4:
		return int(min(f.order.Uint32(f.data[at:]), math.MaxInt32))
	}
	return int(min(f.order.Uint64(f.data[at:]), math.MaxInt32))
}

func (f tiffFile) firstDirectory() map[int]field { return f.directory(f.integer(f.word, f.word)) }

// directory returns the fields that can be read from the directory at an offset.
func (f tiffFile) directory(offset int) map[int]field {
	if offset <= 0 {
		return nil
	}
	fields := map[int]field{}
	for i := range min(f.integer(offset, f.countSize), math.MaxUint16) {
		entry := offset + f.countSize + i*(4+2*f.word)
		tag, size := f.integer(entry, 2), typeSizes[f.integer(entry+2, 2)]
		if _, seen := fields[tag]; seen || size == 0 {
			continue
		}
		count, at := f.integer(entry+4, f.word), entry+4+f.word
		if count > f.word/size {
			at = f.integer(at, f.word)
		}
		if value := f.integer(at, size); value >= 0 {
			values := f.data[at:]
			fields[tag] = field{value, values[:size], values[:min(count*size, len(values))], f.data[entry:][:2]}
		}
	}
	return fields
}
