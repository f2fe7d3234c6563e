package stream

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h265"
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

// maxFreshSets bounds the parameter sets that are kept for one frame.
const maxFreshSets = 512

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
	switch t := h264.NALUType(header & 0x1f); {
	case t == h264.NALUTypeIDR:
		return keySlice
	case t >= h264.NALUTypeNonIDR && t < h264.NALUTypeIDR:
		return slice
	case t == h264.NALUTypeSPS:
		return sequenceSet
	case t == h264.NALUTypePPS:
		return pictureSet
	}
	return otherNAL
}

func h265Kind(header byte) nalKind {
	switch t := h265.NALUType(header >> 1 & 0x3f); {
	case t < h265.NALUType_BLA_W_LP:
		return slice
	case t <= h265.NALUType_RSV_IRAP_VCL23:
		return keySlice
	case t == h265.NALUType_VPS_NUT:
		return videoSet
	case t == h265.NALUType_SPS_NUT:
		return sequenceSet
	case t == h265.NALUType_PPS_NUT:
		return pictureSet
	}
	return otherNAL
}

// An assembler joins packets into units in Annex B form. Cameras send parameter
// sets with a frame, on their own or only in the session's description.
type assembler struct {
	decode func(*rtp.Packet) ([][]byte, error)
	kind   func(header byte) nalKind
	sets   [pictureSet + 1][]byte // the latest of each kind
	fresh  [][]byte               // those that came since the last frame
	entry  bool                   // they include a sequence set, as where a camera without key frames can be joined
}

func (a *assembler) add(packet *rtp.Packet) (u unit, ok bool) {
	nals, err := a.decode(packet)
	if err != nil {
		return u, false
	}
	var picture [][]byte
	for _, nal := range nals {
		if len(nal) == 0 {
			continue
		}
		switch kind := a.kind(nal[0]); kind {
		case otherNAL:
		case slice, keySlice:
			picture = append(picture, nal)
			u.key = u.key || kind == keySlice
		default:
			a.sets[kind] = bytes.Clone(nal)
			a.entry = a.entry || kind == sequenceSet
			if len(a.fresh) < maxFreshSets {
				a.fresh = append(a.fresh, a.sets[kind])
			}
		}
	}
	if picture == nil {
		return u, false
	}
	nals = slices.Concat(a.fresh, picture)
	u.key = u.key || a.entry
	if u.key {
		known := slices.DeleteFunc(slices.Clone(a.sets[:]), func(set []byte) bool { return len(set) == 0 })
		nals = slices.Concat(known, nals)
		u.sequence = a.sets[sequenceSet]
	}
	a.fresh, a.entry = nil, false
	u.data, err = h264.AnnexB(nals).Marshal() // H.265 has the same form
	return u, err == nil
}
