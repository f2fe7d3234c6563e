package header

import (
	"bytes"
	"encoding/hex"
	"strings"

	"streamcode/internal/metadata"
	"streamcode/internal/scan"
)

// What the segments of a JPEG file begin with.
const (
	exifPrefix      = "Exif\x00\x00"
	iccPrefix       = "ICC_PROFILE\x00"
	xmpPrefix       = "http://ns.adobe.com/xap/1.0/\x00"
	photoshopPrefix = "Photoshop 3.0\x00"
)

// HasScan reports whether the start of a JPEG file reaches its pixels, and so holds its metadata.
func HasScan(start []byte) bool {
	for marker := range jpegSegments(start) {
		if marker == markerScan {
			return true
		}
	}
	return false
}

// Metadata returns what can be read of a picture's metadata.
func Metadata(format scan.Format, data []byte) metadata.Picture {
	var xmp, exif, iptc []byte
	switch format.Name {
	case scan.JPEG:
		xmp, exif, iptc = jpegMetadata(data)
	case scan.PNG:
		xmp, exif, iptc = pngMetadata(data)
	case scan.TIFF:
		tags := openTIFF(data).firstDirectory()
		xmp, exif, iptc = tags[tagXMP].all, data, tags[tagIPTC].all
	case scan.WebP:
		for name, body := range webpChunks(data) {
			switch name {
			case "XMP ":
				xmp = body
			case "EXIF":
				exif = body
			}
		}
	}
	return metadata.Picture{XMP: bytes.Clone(xmp), EXIF: EXIFTexts(exif), IPTC: iptcTexts(iptc)}
}

func jpegMetadata(data []byte) (xmp, exif, iptc []byte) {
	for marker, segment := range jpegSegments(data) {
		switch {
		case marker == markerScan:
			return xmp, exif, iptc
		case marker == markerEXIF && xmp == nil && bytes.HasPrefix(segment, []byte(xmpPrefix)):
			xmp = segment[len(xmpPrefix):]
		case marker == markerEXIF && exif == nil && bytes.HasPrefix(segment, []byte(exifPrefix)):
			exif = segment
		case marker == markerIPTC && bytes.HasPrefix(segment, []byte(photoshopPrefix)):
			iptc = append(iptc, segment[len(photoshopPrefix):]...)
		}
	}
	return xmp, exif, iptc
}

func pngMetadata(data []byte) (xmp, exif, iptc []byte) {
	for name, body := range pngChunks(data) {
		keyword, _, _ := bytes.Cut(body[:min(len(body), 80)], []byte{0})
		switch {
		case name == "eXIf":
			exif = body
		case string(keyword) == "XML:com.adobe.xmp":
			xmp = pngText(name, body)
		case string(keyword) == "Raw profile type xmp":
			xmp = rawProfile(pngText(name, body))
		case string(keyword) == "Raw profile type exif":
			exif = rawProfile(pngText(name, body))
		case string(keyword) == "Raw profile type iptc":
			iptc = rawProfile(pngText(name, body))
		}
	}
	return xmp, exif, iptc
}

// pngText returns the text in a chunk of any of the three kinds that hold one.
func pngText(name string, body []byte) []byte {
	switch name {
	case "zTXt":
		return inflate(afterText(body, 1))
	case "iTXt":
		text := afterText(afterText(afterText(body, 2), 0), 0) // past the flags, the language and the translated keyword
		if bytes.HasPrefix(afterText(body, 0), []byte{1}) {
			return inflate(text)
		}
		return text
	}
	return afterText(body, 0)
}

// rawProfile decodes ImageMagick's form of binary data as text: an empty line,
// a line with a name, and then the length and hexadecimal digits.
func rawProfile(text []byte) []byte {
	_, rest, _ := strings.Cut(strings.TrimSpace(string(text)), "\n")
	words := strings.Fields(rest)
	data, _ := hex.DecodeString(strings.Join(words[min(1, len(words)):], "")) // as much as is whole
	return data
}

// EXIFTexts returns the texts that describe a picture in an EXIF block.
func EXIFTexts(exif []byte) map[int]string {
	tags, texts := openTIFF(exif).firstDirectory(), map[int]string{}
	for _, tag := range []int{metadata.EXIFDescription, metadata.EXIFArtist, metadata.EXIFCopyright} {
		if text := tags[tag].text(); text != "" {
			texts[tag] = text
		}
	}
	return texts
}

// iptcTexts returns the texts of the application record, which may lie among Photoshop's resources.
func iptcTexts(data []byte) map[int][]string {
	const (
		resourceIPTC      = 0x0404
		datasetStart      = 0x1c
		applicationRecord = 2
	)
	for len(data) >= 12 && string(data[:4]) == "8BIM" {
		id, nameEnd := be.Uint16(data[4:]), (8+int(data[6]))&^1
		if nameEnd+4 > len(data) {
			return nil
		}
		size := int64(be.Uint32(data[nameEnd:]))
		data = data[nameEnd+4:]
		if id == resourceIPTC {
			break
		}
		data = data[min(size+size&1, int64(len(data))):]
	}
	texts := map[int][]string{}
	for len(data) >= 5 && data[0] == datasetStart && 5+int(be.Uint16(data[3:])) <= len(data) {
		record, dataset, value := data[1], int(data[2]), data[5:5+int(be.Uint16(data[3:]))]
		if text := strings.Trim(string(value), " \x00"); record == applicationRecord && text != "" {
			texts[dataset] = append(texts[dataset], text)
		}
		data = data[5+len(value):]
	}
	return texts
}
