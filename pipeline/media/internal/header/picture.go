// Package header reads what OpenCV does not tell about a file: a picture's
// size before it is decoded, its depth, orientation, colours and metadata, and
// whether a file was cut short.
package header

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image/gif"
	"maps"
	"slices"
	"strconv"

	"streamcode/internal/scan"
)

// Picture is what a picture file declares.
type Picture struct {
	Width, Height int  // as stored, before Orientation is applied
	Orientation   int  // as in EXIF, 1 to 8; anything else means upright
	Bits          int  // significant bits of a deep sample, or 0
	White         int  // the sample value of white, or 0
	Alpha         bool // it may hold transparent pixels
	Cut           bool // the file lacks its end

	Inks       int    // the colour channels: 1 for grey, 3 for RGB, 4 for CMYK
	Profile    []byte // the ICC profile, if any
	CodePoints [2]int // the primaries and the transfer function as H.273 numbers them, or zeros
	AdobeRGB   bool   // JPEG: EXIF says so, as cameras do in place of a profile

	DamagedAt int // JPEG: where the coded pixels seem to break off, or 0

	GreyKey bool // PNG: one grey level is transparent
	Raster  int  // PNM: where binary samples start, or 0
	Planes  int  // PNM: samples a pixel

	Inverted bool // TIFF: deep samples, of which zero is white
	Doubled  bool // TIFF: PlainTIFF shows grey and alpha as pixels side by side
	DeltaRun int  // TIFF: if Doubled, samples are differences within runs of this many pixels
	Bands    bool // TIFF: three or four bands of no declared colour, which PlainTIFF shows as RGB

	NoData *float64 // TIFF: the sample value that stands for no pixel, if any

	Still []byte // WebP: the first frame of an animation, as a file of its own
}

var (
	be, le = binary.BigEndian, binary.LittleEndian

	errDamaged = errors.New("damaged")
)

var parsers = map[string]func([]byte) (Picture, error){
	scan.JPEG: parseJPEG, scan.PNG: parsePNG, scan.TIFF: parseTIFF, scan.WebP: parseWebP,
	scan.BMP: parseBMP, scan.GIF: parseGIF, scan.PNM: parsePNM,
}

// Parse reads the header of data, for which scan.Detect gave format.
func Parse(format scan.Format, data []byte) (Picture, error) {
	parse, ok := parsers[format.Name]
	if !ok {
		return Picture{}, format.Unsupported()
	}
	p, err := parse(data)
	if errors.Is(err, errDamaged) || err == nil && (p.Width <= 0 || p.Height <= 0) {
		err = fmt.Errorf("the %s header is damaged or cut short", format.Name)
	}
	return p, err
}

// parseJPEG reads up to the end of the first picture. What follows that, such as
// a motion photo's video, is ignored.
func parseJPEG(data []byte) (Picture, error) {
	p := Picture{Cut: true}
	profileParts := map[byte][]byte{} // by number, from 1
	inspector := jpegInspector{file: data}
	for marker, segment := range jpegSegments(data) {
		inspector.see(marker, segment)
		switch {
		case marker == markerEnd:
			p.Cut = false
		case marker == markerEXIF && p.Orientation == 0:
			p.Orientation = exifOrientation(segment)
			p.AdobeRGB = p.AdobeRGB || exifSaysAdobeRGB(segment)
		case marker == markerICC && len(segment) > len(iccPrefix)+2 && bytes.HasPrefix(segment, []byte(iccPrefix)):
			profileParts[segment[len(iccPrefix)]] = segment[len(iccPrefix)+2:]
		case marker <= 0xcf && marker != 0xc4 && marker != 0xc8 && marker != 0xcc && len(segment) >= 5 && p.Width == 0:
			p.Height, p.Width = int(be.Uint16(segment[1:])), int(be.Uint16(segment[3:]))
			p.Inks = (len(segment) - 6) / 3
			if segment[0] != 8 {
				return p, fmt.Errorf("%d-bit JPEG files are not supported: export it as PNG or TIFF", segment[0])
			}
		}
	}
	p.DamagedAt = inspector.damagedAt
	for _, number := range slices.Sorted(maps.Keys(profileParts)) {
		p.Profile = append(p.Profile, profileParts[number]...)
	}
	return p, nil
}

func parsePNG(data []byte) (Picture, error) {
	if len(data) < 33 || string(data[12:16]) != "IHDR" {
		return Picture{}, errDamaged
	}
	colourType := data[25]
	p := Picture{Width: int(be.Uint32(data[16:])), Height: int(be.Uint32(data[20:])), Alpha: colourType&4 != 0, Cut: true}
	p.Inks = 1 + int(colourType&2)
	for name, body := range pngChunks(data) {
		switch name {
		case "iCCP":
			p.Profile = inflate(afterText(body, 1))
		case "cICP":
			if len(body) >= 2 {
				p.CodePoints = [2]int{int(body[0]), int(body[1])}
			}
		case "sBIT":
			if len(body) > 0 && body[0] <= 16 {
				p.Bits = int(body[0])
			}
		case "tRNS":
			p.Alpha, p.GreyKey = true, colourType == 0
		case "eXIf":
			p.Orientation = exifOrientation(body)
		case "IEND":
			p.Cut = false
		}
	}
	return p, nil
}

func parseWebP(data []byte) (Picture, error) {
	if len(data) < 20 {
		return Picture{}, errDamaged
	}
	p := Picture{Inks: 3, Cut: int64(le.Uint32(data[4:]))+8 > int64(len(data))}
	uint24 := func(b []byte) int { return int(le.Uint16(b)) | int(b[2])<<16 }
	for name, body := range webpChunks(data) {
		switch size := len(body); {
		case name == "ICCP":
			p.Profile = body
		case name == "VP8X" && size >= 10 && p.Width == 0:
			p.Alpha, p.Width, p.Height = body[0]&0x10 != 0, uint24(body[4:])+1, uint24(body[7:])+1
		case name == "VP8 " && size >= 10 && p.Width == 0:
			p.Width, p.Height = vp8Size(body)
		case name == "VP8L" && size >= 5 && p.Width == 0:
			bits := le.Uint32(body[1:])
			p.Alpha, p.Width, p.Height = bits>>28&1 != 0, int(bits&0x3fff)+1, int(bits>>14&0x3fff)+1
		case name == "ANMF" && size >= 16 && p.Still == nil:
			p.Width, p.Height = uint24(body[6:])+1, uint24(body[9:])+1
			p.Still = bytes.Join([][]byte{[]byte("RIFF....WEBPVP8X\x0a\x00\x00\x00\x10\x00\x00\x00"), body[6:12], body[16:]}, nil)
			le.PutUint32(p.Still[4:], uint32(len(p.Still)-8))
		case name == "EXIF":
			p.Orientation = exifOrientation(body)
		}
	}
	return p, nil
}

// vp8Size reads the size from the first ten bytes of a VP8 key frame.
func vp8Size(frame []byte) (width, height int) {
	return int(le.Uint16(frame[6:]) & 0x3fff), int(le.Uint16(frame[8:]) & 0x3fff)
}

func parseBMP(data []byte) (Picture, error) {
	if len(data) < 30 {
		return Picture{}, errDamaged
	}
	if le.Uint32(data[14:]) == 12 { // OS/2
		return Picture{Width: int(le.Uint16(data[18:])), Height: int(le.Uint16(data[20:]))}, nil
	}
	width, height := int(int32(le.Uint32(data[18:]))), int(int32(le.Uint32(data[22:])))
	masked := len(data) >= 70 && le.Uint32(data[14:]) >= 56 && le.Uint32(data[66:]) != 0
	return Picture{Width: width, Height: max(height, -height), Alpha: masked && le.Uint16(data[28:]) == 32}, nil
}

func parseGIF(data []byte) (Picture, error) {
	config, err := gif.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return Picture{}, errDamaged
	}
	return Picture{Width: config.Width, Height: config.Height, Alpha: true}, nil
}

// parsePNM reads the header of a PBM, PGM, PPM or PAM file.
func parsePNM(data []byte) (Picture, error) {
	kind, at := data[1], 2
	word := func() string {
		for comment := false; at < len(data) && (comment || data[at] <= ' ' || data[at] == '#'); at++ {
			comment = data[at] == '#' || comment && data[at] != '\n' && data[at] != '\r'
		}
		start := at
		for at < len(data) && data[at] > ' ' && data[at] != '#' {
			at++
		}
		return string(data[start:at])
	}
	number := func() int {
		n, _ := strconv.ParseUint(word(), 10, 31) // 0 or the largest, and refused either way
		return int(n)
	}

	p := Picture{Planes: 1}
	switch kind {
	case '1', '4':
		p.Width, p.Height = number(), number()
		return p, nil
	case '7':
		fields := map[string]*int{"WIDTH": &p.Width, "HEIGHT": &p.Height, "DEPTH": &p.Planes, "MAXVAL": &p.White}
		for w := word(); w != "ENDHDR" && w != ""; w = word() {
			if field, ok := fields[w]; ok {
				*field = number()
			}
		}
	case '3', '6':
		p.Planes = 3
		fallthrough
	default:
		p.Width, p.Height, p.White = number(), number(), number()
	}
	if p.White < 1 || p.White > 0xffff || p.Planes < 1 || p.Planes > 4 || at >= len(data) {
		return p, errDamaged
	}
	p.Alpha = p.Planes%2 == 0
	if kind >= '5' {
		p.Raster = at + 1
	}
	return p, nil
}
