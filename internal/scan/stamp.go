package scan

import (
	"fmt"
	"hash/crc64"

	"golang.org/x/sys/unix"
)

var crcTable = crc64.MakeTable(crc64.ECMA)

// Stamp returns a number that changes when a file does. The inode's change time
// gives away a file that was edited or swapped with its size and date kept.
// Stamps are stored, so that of a given file must not change between releases.
func Stamp(path string) uint64 {
	var s unix.Stat_t
	if unix.Stat(path, &s) != nil {
		return 0
	}
	return crc64.Checksum(fmt.Append(nil, s.Size, s.Mtim.Nano(), s.Ctim.Nano()), crcTable)
}

// IsPicture reports whether a file is a picture, or is named like one and cannot be opened.
func IsPicture(path string) bool {
	format, _ := Sniff(path) // reading the picture reports the error
	return format.Kind == Picture
}
