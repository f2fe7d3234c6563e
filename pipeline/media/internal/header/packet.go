package header

import (
	"bytes"
	"image"
	"strings"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/av1"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h265"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/vp9"
)

// A Sizer returns the frame size that a packet of compressed video declares,
// or zero if it declares none.
type Sizer func(packet []byte) image.Point

// SizerFor returns the Sizer for a codec, given its four-character code or
// MPEG-TS stream type, or nil if there is none.
func SizerFor(codec string) Sizer {
	switch strings.ToUpper(strings.TrimRight(codec, "\x00")) {
	case "AVC1", "AVC3", "H264", "X264", "\x1b":
		return eachUnit(h264Size)
	case "HVC1", "HEV1", "HEVC", "H265", "\x24":
		return eachUnit(h265Size)
	case "MPG1", "MPG2", "MPEG", "\x01", "\x02":
		return eachUnit(mpegSize)
	case "VP80", "VP90", "VP09", "AV01", "": // OpenCV 4.6 names none of these in Matroska
		return firstToAnswer(vp8FrameSize, vp9Size, av1Size)
	case "MJPG", "MJPE", "JPEG":
		return jpegSize
	}
	return nil
}

// firstToAnswer tries every sizer until one finds a size, and then keeps to it.
func firstToAnswer(sizers ...Sizer) Sizer {
	return func(packet []byte) image.Point {
		for i, sizer := range sizers {
			if size := sizer(packet); size != (image.Point{}) {
				sizers = sizers[i : i+1]
				return size
			}
		}
		return image.Point{}
	}
}

// eachUnit splits a packet at its start codes, and gives the last size declared.
func eachUnit(sizer Sizer) Sizer {
	return func(packet []byte) (size image.Point) {
		for unit := range bytes.SplitSeq(packet, []byte{0, 0, 1}) {
			if len(unit) < 4 {
				continue
			}
			if s := sizer(unit); s != (image.Point{}) {
				size = s
			}
		}
		return size
	}
}

func h264Size(unit []byte) image.Point {
	var sps h264.SPS
	if h264.NALUType(unit[0]&0x1f) != h264.NALUTypeSPS || sps.Unmarshal(unit) != nil {
		return image.Point{}
	}
	return image.Pt(sps.Width(), sps.Height())
}

func h265Size(unit []byte) image.Point {
	var sps h265.SPS
	const baseLayerSPS = "\x42\x01"
	if string(unit[:2]) != baseLayerSPS || sps.Unmarshal(unit) != nil {
		return image.Point{}
	}
	return image.Pt(sps.Width(), sps.Height())
}

func mpegSize(unit []byte) image.Point {
	const sequenceHeader = 0xb3
	if unit[0] != sequenceHeader {
		return image.Point{}
	}
	return image.Pt(int(be.Uint32(unit)>>12&0xfff), int(be.Uint32(unit)&0xfff))
}

func vp8FrameSize(packet []byte) image.Point {
	if len(packet) < 10 || packet[0]&1 != 0 || string(packet[3:6]) != "\x9d\x01\x2a" {
		return image.Point{}
	}
	return image.Pt(vp8Size(packet))
}

func vp9Size(packet []byte) image.Point {
	var h vp9.Header
	if h.Unmarshal(packet) != nil {
		return image.Point{}
	}
	return image.Pt(h.Width(), h.Height())
}

func av1Size(packet []byte) image.Point {
	var units av1.Bitstream
	if units.Unmarshal(packet) != nil {
		return image.Point{}
	}
	for _, unit := range units {
		var h av1.SequenceHeader
		if h.Unmarshal(unit) == nil {
			return image.Pt(h.Width(), h.Height())
		}
	}
	return image.Point{}
}

func jpegSize(packet []byte) image.Point {
	p, _ := parseJPEG(packet) // the size is known before any error
	return image.Pt(p.Width, p.Height)
}
