package output

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A mark is a few words near the end of a file, in a part that its format tells
// readers to skip. It names the kind and the file's size. So it survives a copy,
// but not an edit: a mask that someone has corrected is no longer ours to replace.
func markText(kind string, size int64) []byte {
	text := fmt.Appendf(nil, "streamcode %s, %016d bytes", kind, size)
	return append(text, " "[:len(text)%2]...) // RIFF wants an even length
}

// tailSize holds any mark with its wrapping.
const tailSize = 128

func (c *candidate) hasMark(kind string) bool {
	size := c.info.Size()
	return bytes.Contains(c.read(max(0, size-tailSize), tailSize), markText(kind, size))
}

// A wrapping is how a format holds a mark.
type wrapping struct {
	wrap func(text []byte) []byte
	end  string // closes a file of this format, and so follows the mark
	riff bool   // the header counts the mark
}

var (
	be, le = binary.BigEndian, binary.LittleEndian

	inJPEG = wrapping{end: "\xff\xd9", wrap: func(text []byte) []byte { // a comment
		return slices.Concat(be.AppendUint16([]byte("\xff\xfe"), uint16(2+len(text))), text)
	}}
	inPNG = wrapping{end: "\x00\x00\x00\x00IEND\xae\x42\x60\x82", wrap: func(text []byte) []byte { // a private chunk
		chunk := slices.Concat(be.AppendUint32(nil, uint32(len(text))), []byte("stRM"), text)
		return be.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
	}}
	inMP4 = wrapping{wrap: func(text []byte) []byte {
		return slices.Concat(be.AppendUint32(nil, uint32(8+len(text))), []byte("free"), text)
	}}
	inMatroska = wrapping{wrap: func(text []byte) []byte { // a void element
		return slices.Concat([]byte{0xec, 0x80 | byte(len(text))}, text)
	}}
	inHTML = wrapping{wrap: func(text []byte) []byte { return fmt.Appendf(nil, "<!-- %s -->\n", text) }}

	// wrappings are by extension. Any other format, such as TIFF or BMP, gets the bare text.
	wrappings = map[string]wrapping{
		".jpg": inJPEG, ".jpeg": inJPEG, ".png": inPNG, ".webp": {wrap: junkChunk, riff: true},
		".mp4": inMP4, ".m4v": inMP4, ".mov": inMP4, ".mkv": inMatroska, ".webm": inMatroska, ".avi": {wrap: junkChunk},
		".html": inHTML, ".htm": inHTML,
	}
)

func junkChunk(text []byte) []byte {
	return slices.Concat(le.AppendUint32([]byte("JUNK"), uint32(len(text))), text)
}

func appendMark(file *os.File, kind, path string) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	w, known := wrappings[strings.ToLower(filepath.Ext(path))]
	if !known {
		w.wrap = slices.Clone[[]byte]
	}
	size := info.Size() + int64(len(w.wrap(markText(kind, 0))))
	tail := append(w.wrap(markText(kind, size)), w.end...)
	if _, err := file.WriteAt(tail, size-int64(len(tail))); err != nil || !w.riff {
		return err
	}
	_, err = file.WriteAt(le.AppendUint32(nil, uint32(size-8)), 4)
	return err
}

// A stamp is a mark in an extended attribute. It names the time of the last change too.
const stampAttribute = "user.streamcode"

func stampText(kind string, info os.FileInfo) []byte {
	return fmt.Appendf(markText(kind, info.Size()), " at %d", info.ModTime().UnixNano())
}

func stamp(file *os.File, kind, _ string) error {
	info, err := file.Stat()
	if err == nil {
		_ = unix.Fsetxattr(int(file.Fd()), stampAttribute, stampText(kind, info), 0) // without it, only Force replaces the file
	}
	return err
}

func (c *candidate) hasStamp(kind string) bool {
	value := make([]byte, tailSize)
	n, err := unix.Fgetxattr(int(c.Fd()), stampAttribute, value)
	return err == nil && bytes.Equal(value[:n], stampText(kind, c.info))
}
