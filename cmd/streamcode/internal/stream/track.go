package stream

import (
	"bytes"
	"errors"
	"time"

	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/pion/rtp"

	"streamcode/pipeline/media"
)

// A unit is one coded frame.
type unit struct {
	data     []byte
	key      bool   // decoding can start here
	sequence []byte // the sequence parameter set, which holds the size and the range
	arrived  time.Time
}

// A track is the video of an RTSP session.
type track struct {
	video    *description.Media
	format   format.Format
	codec    media.Codec                    // empty for JPEG
	assemble func(*rtp.Packet) (unit, bool) // reports whether the packet ends a unit
}

// findTrack returns the first video in a codec that can be decoded.
func findTrack(session *description.Session) (track, error) {
	for _, m := range session.Medias {
		for _, f := range m.Formats {
			switch f := f.(type) {
			case *format.H264:
				d, err := f.CreateDecoder()
				a := assembler{decode: d.Decode, kind: h264Kind, sets: [...][]byte{nil, f.SPS, f.PPS}}
				return track{m, f, media.H264, a.add}, err
			case *format.H265:
				d, err := f.CreateDecoder()
				a := assembler{decode: d.Decode, kind: h265Kind, sets: [...][]byte{f.VPS, f.SPS, f.PPS}}
				return track{m, f, media.H265, a.add}, err
			case *format.MJPEG:
				d, err := f.CreateDecoder()
				return track{m, f, "", func(p *rtp.Packet) (unit, bool) {
					data, err := d.Decode(p)
					return unit{data: data}, err == nil
				}}, err
			}
		}
	}
	return track{}, errors.New("the stream has no video in H.264, H.265 or MJPEG")
}

// A nalKind is what a NAL unit of H.264 or H.265 holds.
type nalKind int

const (
	videoSet nalKind = iota
	sequenceSet
	pictureSet
	slice
	keySlice
	otherNAL
)

func h264Kind(header byte) nalKind {
	switch header & 0x1f {
	case 1, 2, 3, 4:
		return slice
	case 5:
		return keySlice
	case 7:
		return sequenceSet
	case 8:
		return pictureSet
	}
	return otherNAL
}

func h265Kind(header byte) nalKind {
	switch t := nalKind(header >> 1 & 0x3f); {
	case t < 16:
		return slice
	case t < 24:
		return keySlice
	case t >= 32 && t <= 34:
		return videoSet + t - 32
	}
	return otherNAL
}

// An assembler joins packets into units in Annex B form. Cameras send parameter
// sets with a frame, on their own or only in the session's description.
type assembler struct {
	decode func(*rtp.Packet) ([][]byte, error)
	kind   func(header byte) nalKind
	sets   [pictureSet + 1][]byte // the latest of each kind
	fresh  []byte                 // those that came since the last frame
	entry  bool                   // they include a sequence set, as where a camera without key frames can be joined
}

func (a *assembler) add(packet *rtp.Packet) (u unit, ok bool) {
	nals, err := a.decode(packet)
	if err != nil {
		return u, false
	}
	var slices [][]byte
	for _, nal := range nals {
		if len(nal) == 0 {
			continue
		}
		switch kind := a.kind(nal[0]); kind {
		case otherNAL:
		case slice, keySlice:
			slices, u.key = append(slices, nal), u.key || kind == keySlice
		default:
			a.sets[kind], a.entry = bytes.Clone(nal), a.entry || kind == sequenceSet
			if len(a.fresh) < bufferBytes {
				a.fresh = annexB(a.fresh, nal)
			}
		}
	}
	if slices == nil {
		return u, false
	}
	if u.key = u.key || a.entry; u.key {
		u.data, u.sequence = annexB(nil, a.sets[:]...), a.sets[sequenceSet]
	}
	u.data = annexB(append(u.data, a.fresh...), slices...)
	a.fresh, a.entry = a.fresh[:0], false
	return u, true
}

func annexB(dst []byte, nals ...[]byte) []byte {
	for _, nal := range nals {
		if len(nal) > 0 {
			dst = append(append(dst, 0, 0, 0, 1), nal...)
		}
	}
	return dst
}
