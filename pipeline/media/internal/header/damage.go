package header

import (
	"bytes"
	"slices"
)

// zeroRun is half a disk sector, so that a lost sector always fills one such step.
const zeroRun = 256

// A jpegInspector finds where a JPEG's coded pixels stop making sense, without
// decoding them. A decoder would go on, and make up the rest of the picture.
type jpegInspector struct {
	file        []byte
	scanStart   int  // where the first scan's data begins, or 0
	zerosAreOdd bool // the codes do not spell a flat area with zeros
	progressive bool
	damagedAt   int // or 0
}

// see takes each segment in turn.
func (j *jpegInspector) see(marker byte, segment []byte) {
	const huffmanTables, progressiveFrame = 0xc4, 0xc2
	start := cap(j.file) - cap(segment)
	switch {
	case j.damagedAt != 0:
	case marker == progressiveFrame:
		j.progressive = true
	case marker == huffmanTables:
		j.zerosAreOdd = j.zerosAreOdd || zerosSpellDetail(segment)
	case marker == markerScan && j.scanStart == 0:
		j.scanStart = start + len(segment)
	case j.scanStart == 0:
	case marker < firstMarker:
		j.damagedAt = start - 2
	case marker == markerEnd && j.zerosAreOdd && !j.progressive:
		coded := bytes.TrimRight(j.file[j.scanStart:start-2], "\x00") // cameras pad their frames
		var zeros [zeroRun]byte
		at := j.scanStart
		for step := range slices.Chunk(coded, zeroRun) {
			if bytes.Equal(step, zeros[:]) {
				j.damagedAt = at
				return
			}
			at += zeroRun
		}
	}
}

// zerosSpellDetail reports whether, in any table of AC codes, the code of all
// zeros stands for something other than the end of a block.
func zerosSpellDetail(tables []byte) bool {
	const symbolsStart = 17 // after the table's name, and its counts of codes by length
	for len(tables) > symbolsStart {
		if isAC := tables[0]>>4 == 1; isAC && tables[symbolsStart] != 0 {
			return true
		}
		size := symbolsStart
		for _, count := range tables[1:symbolsStart] {
			size += int(count)
		}
		tables = tables[min(size, len(tables)):]
	}
	return false
}
