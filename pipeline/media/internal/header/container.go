package header

import (
	"io"
	"math/bits"

	"streamcode/internal/scan"
)

// CutShort reports whether a video file ends before its container says that it
// does. Frame counts cannot tell: they are estimates in many whole files.
func CutShort(format scan.Format, file *io.SectionReader) bool {
	switch format.Name {
	case scan.MP4:
		return overruns(file, 0, boxLength)
	case scan.Matroska:
		return overruns(file, 0, elementLength)
	case scan.AVI:
		return overruns(file, 0, riffLength)
	case scan.FLV:
		return overruns(file, 13, flvTagLength)
	case scan.TS:
		return file.Size()%188 != 0
	case scan.M2TS:
		return file.Size()%192 != 0
	}
	return false
}

// overruns steps through a chain of records and reports whether one reaches
// past the end. length gives the size of the record that begins with head, or
// 0 where the chain ends.
func overruns(file *io.SectionReader, at int64, length func(head []byte) int64) bool {
	head := make([]byte, 16)
	for at < file.Size() {
		n, _ := file.ReadAt(head, at) // a short head ends in zeros
		clear(head[n:])
		step := length(head)
		if step <= 0 {
			return false
		}
		if step > file.Size()-at {
			return true
		}
		at += step
	}
	return false
}

// boxLength measures a top-level MP4 box. It stops at unknown ones, because
// cameras append data of their own.
func boxLength(head []byte) int64 {
	switch string(head[4:8]) {
	case "ftyp", "styp", "moov", "mdat", "moof", "mfra", "sidx", "free", "skip", "wide", "uuid", "meta":
		if size := be.Uint32(head); size != 1 {
			return int64(size)
		}
		return int64(be.Uint64(head[8:]))
	}
	return 0
}

// elementLength measures a Matroska element. It steps into one of unknown
// size, as live recorders write.
func elementLength(head []byte) int64 {
	idSize := bits.LeadingZeros8(head[0]) + 1
	if idSize > 4 || head[idSize] == 0 {
		return 0
	}
	sizeSize := bits.LeadingZeros8(head[idSize]) + 1
	unknown := uint64(1)<<(7*sizeSize) - 1
	size := be.Uint64(head[idSize:]) >> (64 - 8*sizeSize) & unknown
	if size == unknown {
		size = 0
	}
	return int64(idSize+sizeSize) + int64(size)
}

func riffLength(head []byte) int64 {
	size := le.Uint32(head[4:])
	if string(head[:4]) != "RIFF" || size == 1<<32-1 { // the latter was written to a pipe
		return 0
	}
	return 8 + int64(size)
}

func flvTagLength(head []byte) int64 {
	if kind := head[0] & 0x1f; kind != 8 && kind != 9 && kind != 18 {
		return 0
	}
	return 15 + int64(be.Uint32(head)&0xffffff)
}
