package scan

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Kind says how a file is to be read.
type Kind int

// The kinds of file.
const (
	Other   Kind = iota // skipped in a folder
	Picture             // also one that is damaged or unsupported, so that reading it names the fault
	Video
)

// A Format is a type of file.
type Format struct {
	Kind Kind
	Name string // empty if only the file's extension suggests its kind
}

// Names of the formats that readers tell apart.
const (
	JPEG = "JPEG"
	PNG  = "PNG"
	TIFF = "TIFF"
	WebP = "WebP"
	BMP  = "BMP"
	GIF  = "GIF"
	PNM  = "PNM"
	HEIC = "HEIC"
	AVIF = "AVIF"
	RAW  = "camera RAW"

	MP4      = "MP4"
	Matroska = "Matroska"
	AVI      = "AVI"
	FLV      = "FLV"
	TS       = "MPEG-TS"
	M2TS     = "M2TS"
)

// HeadSize is the number of bytes that it takes to tell a format.
const HeadSize = 1024

// signatures lists how files begin, the more particular first. A question mark
// stands for any byte.
var signatures = []struct {
	Format
	prefixes []string
}{
	{Format{Picture, JPEG}, []string{"\xff\xd8\xff"}},
	{Format{Picture, PNG}, []string{"\x89PNG"}},
	{Format{Picture, RAW}, []string{"II*\x00????CR", "IIRO", "IIRS", "MMOR", "IIU\x00", "FUJIFILMCCD", "FOVb", "\x00MRM", "II????HEAPCCDR", "????ftypcrx "}},
	{Format{Picture, TIFF}, []string{"II*\x00", "MM\x00*", "II+\x00", "MM\x00+"}},
	{Format{Picture, WebP}, []string{"RIFF????WEBP"}},
	{Format{Picture, BMP}, []string{"BM????????????" + "?\x00\x00\x00"}},
	{Format{Picture, GIF}, []string{"GIF87a", "GIF89a"}},
	{Format{Picture, HEIC}, []string{"????ftyphei", "????ftyphev", "????ftypmif", "????ftypmsf1"}},
	{Format{Picture, AVIF}, []string{"????ftypavif", "????ftypavis"}},
	{Format{Picture, "JPEG XL"}, []string{"\xff\x0a", "\x00\x00\x00\x0cJXL "}},
	{Format{Picture, "JPEG 2000"}, []string{"\xff\x4f\xff\x51", "\x00\x00\x00\x0cjP  "}},
	{Format{Picture, "JPEG XR"}, []string{"II\xbc\x01"}},
	{Format{Picture, "Photoshop"}, []string{"8BPS\x00"}},
	{Format{Picture, "GIMP"}, []string{"gimp xcf"}},
	{Format{Picture, "OpenEXR"}, []string{"\x76\x2f\x31\x01"}},
	{Format{Picture, "Radiance HDR"}, []string{"#?RADIANCE", "#?RGBE"}},
	{Format{Picture, "QOI"}, []string{"qoif"}},
	{Format{Other, "audio"}, []string{"????ftypM4A ", "????ftypM4B ", "????ftypM4P "}},
	{Format{Video, MP4}, []string{"????ftyp", "\x00???moov", "????mdat", "\x00???wide", "\x00???free", "\x00???skip", "\x00???styp"}},
	{Format{Video, Matroska}, []string{"\x1a\x45\xdf\xa3"}},
	{Format{Video, AVI}, []string{"RIFF????AVI "}},
	{Format{Video, FLV}, []string{"FLV\x01"}},
	{Format{Video, "ASF"}, []string{"\x30\x26\xb2\x75\x8e\x66\xcf\x11"}},
	{Format{Video, "MPEG"}, []string{"\x00\x00\x01\xba", "\x00\x00\x01\xb3"}},
	{Format{Video, "H.26x"}, []string{
		// H.264: a sequence parameter set, an access unit delimiter, an SEI, or a slice.
		"\x00\x00\x00\x01\x67", "\x00\x00\x00\x01\x27", "\x00\x00\x00\x01\x09", "\x00\x00\x00\x01\x06", "\x00\x00\x00\x01\x41", "\x00\x00\x00\x01\x61",
		// H.265: likewise. A stream that begins otherwise is known by its extension.
		"\x00\x00\x00\x01\x40\x01", "\x00\x00\x00\x01\x46\x01", "\x00\x00\x00\x01\x4e\x01", "\x00\x00\x00\x01\x02\x01",
	}},
	{Format{Video, "Ogg"}, []string{"OggS" + strings.Repeat("?", 24) + "\x80theora", "OggS" + strings.Repeat("?", 24) + "fishead"}},
	{Format{Video, "MXF"}, []string{"\x06\x0e\x2b\x34\x02\x05\x01\x01"}},
	{Format{Video, "DV"}, []string{"\x1f\x07\x00"}},
	{Format{Video, "IVF"}, []string{"DKIF"}},
	{Format{Video, "Y4M"}, []string{"YUV4MPEG2 "}},
	{Format{Video, TS}, []string{strings.Repeat("G"+strings.Repeat("?", 187), 4) + "G"}},
	{Format{Video, M2TS}, []string{strings.Repeat("????G"+strings.Repeat("?", 187), 4) + "????G"}},
}

// Detect returns the format of a file that begins with head.
func Detect(head []byte) Format {
	for _, s := range signatures {
		if slices.ContainsFunc(s.prefixes, func(p string) bool { return matches(head, p) }) {
			return s.Format
		}
	}
	if isPNM(head) {
		return Format{Picture, PNM}
	}
	return Format{}
}

func matches(head []byte, prefix string) bool {
	for i := range len(prefix) {
		if i == len(head) || prefix[i] != '?' && prefix[i] != head[i] {
			return false
		}
	}
	return true
}

// isPNM looks past the magic number, with which a text might begin too.
func isPNM(head []byte) bool {
	if len(head) < 4 || head[0] != 'P' || head[1] < '1' || head[1] > '7' {
		return false
	}
	words := strings.Fields(string(head[:min(len(head), 32)]))
	return len(words) > 1 && len(words[0]) == 2 && strings.ContainsAny(words[1][:1], "#0123456789WHDMT")
}

// Sniff returns the format of a file by its content. The extension counts only
// where the content says too little: a RAW file may begin like a TIFF, an
// MJPEG video like a JPEG, and a damaged file like nothing at all. With an
// error comes the kind that the extension suggests.
func Sniff(path string) (Format, error) {
	head, err := readHead(path)
	if err != nil {
		return byExtension(path), Cause(err)
	}
	return Identify(path, head), nil
}

// Identify is Sniff for a file whose first HeadSize bytes, or all, have been read.
func Identify(path string, head []byte) Format {
	named, found := byExtension(path), Detect(head)
	switch {
	case found == Format{}, found.Name == TIFF && named.Name == RAW:
		return named
	case found.Name == JPEG && named.Kind == Video:
		return Format{Video, "MJPEG"}
	}
	return found
}

func readHead(path string) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	head := make([]byte, HeadSize)
	n, err := file.Read(head)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return head[:n], nil
}

// Open opens a regular file for reading. It refuses a pipe or device, which
// could block for ever.
func Open(path string) (*os.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, Cause(err)
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	file, err := os.Open(path)
	return file, Cause(err)
}

// Unsupported returns the error for a file whose format has no reader.
func (f Format) Unsupported() error {
	switch {
	case f.Kind == Picture && f.Name != "":
		return fmt.Errorf("%s files are not supported: export it as JPEG, PNG or TIFF", f.Name)
	case f.Kind == Video && f.Name != "":
		return fmt.Errorf("this is a video (%s), not a picture", f.Name)
	}
	return errors.New("the content is no picture or video in a known format")
}

var extensions = map[Format][]string{
	{Picture, RAW}:   strings.Fields("3fr arw cr2 cr3 crw dcr dng erf fff gpr iiq kdc mef mos mrw nef nrw orf pef raf raw rw2 rwl sr2 srf srw x3f"),
	{Picture, "TGA"}: {"tga"},
	{Picture, ""}:    strings.Fields("avif bmp gif heic heif hif jfif jpe jpeg jpg pam pbm pgm png pnm ppm tif tiff webp"),
	{Video, ""}:      strings.Fields("264 265 3gp avi flv h264 h265 hevc m2ts m4v mjpeg mjpg mkv mov mp4 mpeg mpg mxf ogv webm wmv y4m"),
}

func byExtension(path string) Format {
	ext := extension(path)
	for format, list := range extensions {
		if slices.Contains(list, ext) {
			return format
		}
	}
	return Format{}
}

func extension(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}
