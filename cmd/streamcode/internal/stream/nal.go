package stream

import (
	"bytes"
	"slices"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h265"
	"github.com/pion/rtp"
)

// maxFreshSets bounds the parameter sets that are kept for one frame.
const maxFreshSets = 512

// A nalKind is what a NAL unit of H.264 or H.265 holds.
type nalKind int

const (
	videoSet nalKind = iota
	sequenceSet
	pictureSet
	recoveryPoint // from which a camera without key frames renews the picture, part by part
	slice
	keySlice
	otherNAL
)

// A syntax is what differs between the NAL units of H.264 and H.265.
type syntax struct {
	headerBytes int
	kind        func(nal []byte) nalKind
}

var (
	h264Syntax = syntax{1, h264Kind}
	h265Syntax = syntax{2, h265Kind}
)

func h264Kind(nal []byte) nalKind {
	switch t := h264.NALUType(nal[0] & 0x1f); {
	case t == h264.NALUTypeIDR:
		return keySlice
	case t >= h264.NALUTypeNonIDR && t < h264.NALUTypeIDR:
		return slice
	case t == h264.NALUTypeSPS:
		return sequenceSet
	case t == h264.NALUTypePPS:
		return pictureSet
	case t == h264.NALUTypeSEI && hasRecoveryPoint(h264.EmulationPreventionRemove(nal[1:])):
		return recoveryPoint
	}
	return otherNAL
}

// hasRecoveryPoint looks through SEI messages, each a type, a size and that many bytes.
func hasRecoveryPoint(messages []byte) bool {
	const recoveryType, extended = 6, 0xff
	for len(messages) > 2 && messages[0] != extended && messages[1] != extended {
		if messages[0] == recoveryType {
			return true
		}
		messages = messages[min(2+int(messages[1]), len(messages)):]
	}
	return false
}

func h265Kind(nal []byte) nalKind {
	switch t := h265.NALUType(nal[0] >> 1 & 0x3f); {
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

// startsPicture reports whether a slice is a picture's first, which both codecs say in its first bit.
func (s syntax) startsPicture(slice []byte) bool { return slice[s.headerBytes]&0x80 != 0 }

// An assembler makes units in Annex B form. Cameras send parameter sets with a
// frame, on their own or only in the session's description.
type assembler struct {
	syntax
	sets  [pictureSet + 1][]byte // the latest of each kind
	fresh [][]byte               // the sets and recovery points that came since the last frame
	entry bool                   // they show a place where the stream can be joined
}

// A nalDecoder is gortsplib's depacketiser of H.264 or H.265.
type nalDecoder interface {
	Decode(*rtp.Packet) ([][]byte, error)
}

// fedBy returns a depacketiser that gets its NAL units from d.
func (a *assembler) fedBy(d nalDecoder) depacketiser {
	first := true
	return func(packet *rtp.Packet) (*unit, error) {
		nals, err := d.Decode(packet)
		if err != nil {
			return nil, err
		}
		mayBeTorn := first // its earlier packets were lost, or sent before the connection
		first = false
		return a.assemble(nals, mayBeTorn)
	}
}

func (a *assembler) assemble(nals [][]byte, mayBeTorn bool) (u *unit, err error) {
	u = new(unit)
	var picture [][]byte
	for _, nal := range nals {
		if len(nal) <= a.headerBytes {
			continue
		}
		switch kind := a.kind(nal); kind {
		case otherNAL:
		case slice, keySlice:
			picture = append(picture, nal)
			u.key = u.key || kind == keySlice
		default:
			a.keep(kind, bytes.Clone(nal))
		}
	}
	if picture == nil {
		return nil, nil
	}
	nals = slices.Concat(a.fresh, picture)
	u.entry = u.key || a.entry
	a.fresh, a.entry = nil, false
	if mayBeTorn && !a.startsPicture(picture[0]) {
		return nil, nil
	}
	if u.entry {
		known := slices.DeleteFunc(slices.Clone(a.sets[:]), func(set []byte) bool { return len(set) == 0 })
		nals = slices.Concat(known, nals)
		u.sequence = a.sets[sequenceSet]
	}
	u.data, err = h264.AnnexB(nals).Marshal() // H.265 has the same form
	return u, err
}

// keep holds a parameter set or a recovery point for the next frame.
func (a *assembler) keep(kind nalKind, nal []byte) {
	if kind != recoveryPoint {
		a.sets[kind] = nal
	}
	a.entry = a.entry || kind == sequenceSet || kind == recoveryPoint
	if len(a.fresh) < maxFreshSets {
		a.fresh = append(a.fresh, nal)
	}
}
