// Package metadata holds what people write into a picture's file: its rating,
// keywords, caption and the like.
package metadata

// Picture is the metadata of one file. Its texts are in the file's own encoding.
type Picture struct {
	XMP  []byte           // the packet
	EXIF map[int]string   // by tag
	IPTC map[int][]string // by the number of the dataset in the application record
}

// The EXIF tags that are read.
const (
	EXIFDescription = 270
	EXIFArtist      = 315
	EXIFCopyright   = 33432
)
