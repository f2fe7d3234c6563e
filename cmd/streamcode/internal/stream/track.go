package stream

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph264"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph265"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtpmjpeg"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/jpeg"
	"github.com/pion/rtp"

	"streamcode/pipeline/media"
)

// A unit is one coded frame.
type unit struct {
	data       []byte
	key        bool   // it needs no earlier frame
	entry      bool   // decoding can start here, though without a key frame the picture takes a while to be whole
	sequence   []byte // the sequence parameter set, which holds the size and the range
	lostBefore int    // the frames known to be lost since the last unit
	arrived    time.Time
}

// A depacketiser takes a packet, and returns the unit that it completes, if any.
type depacketiser func(*rtp.Packet) (*unit, error)

// incomplete lists the errors by which gortsplib says that no frame is complete yet.
var incomplete = []error{
	rtph264.ErrMorePacketsNeeded, rtph264.ErrNonStartingPacketAndNoPrevious,
	rtph265.ErrMorePacketsNeeded, rtph265.ErrNonStartingPacketAndNoPrevious,
	rtpmjpeg.ErrMorePacketsNeeded, rtpmjpeg.ErrNonStartingPacketAndNoPrevious,
}

var errPacketsLost = errors.New("packets from the camera are being lost")

// A track is the video of an RTSP session. It joins packets into units, and notices what is lost.
type track struct {
	video  *description.Media
	format format.Format
	codec  media.Codec // empty for JPEG

	newDepacketiser func() (depacketiser, error)
	depacketise     depacketiser

	started   bool
	next      uint16 // the sequence number that is due
	lost      int    // frames since the last unit
	lostStamp uint32 // the time stamp at which the last of them was counted
}

// findTrack returns the first video in a codec that can be decoded.
func findTrack(session *description.Session) (_ *track, err error) {
	for _, m := range session.Medias {
		for _, f := range m.Formats {
			t := &track{video: m, format: f}
			switch f := f.(type) {
			case *format.H264:
				a := &assembler{syntax: h264Syntax, sets: [...][]byte{nil, f.SPS, f.PPS}}
				t.codec, t.newDepacketiser = media.H264, func() (depacketiser, error) {
					d, err := f.CreateDecoder()
					return a.fedBy(d), err
				}
			case *format.H265:
				a := &assembler{syntax: h265Syntax, sets: [...][]byte{f.VPS, f.SPS, f.PPS}}
				t.codec, t.newDepacketiser = media.H265, func() (depacketiser, error) {
					d, err := f.CreateDecoder()
					return a.fedBy(d), err
				}
			case *format.MJPEG:
				t.newDepacketiser = func() (depacketiser, error) {
					d, err := f.CreateDecoder()
					return func(p *rtp.Packet) (*unit, error) { return depacketiseJPEG(d, p) }, err
				}
			default:
				continue
			}
			t.depacketise, err = t.newDepacketiser()
			return t, err
		}
	}
	return nil, errors.New("the stream has no video in H.264, H.265 or MJPEG")
}

// add takes a packet, and returns the unit that it completes, if any. An error
// says why a frame is lost, and may come with a unit.
func (t *track) add(packet *rtp.Packet) (u *unit, loss error) {
	if t.started && packet.SequenceNumber != t.next {
		loss = errPacketsLost
		t.lose(packet)
	}
	t.started, t.next = true, packet.SequenceNumber+1
	if len(packet.Payload) == 0 { // padding
		return nil, loss
	}
	u, err := t.depacketise(packet)
	if err != nil && !slices.Contains(incomplete, err) {
		t.lose(packet)
		return nil, cmp.Or(loss, fmt.Errorf("the camera's packets cannot be read: %w", err))
	}
	if u != nil {
		u.arrived, u.lostBefore = time.Now(), t.lost
		t.lost = 0
	}
	return u, loss
}

// lose counts a lost frame, and discards what has come of it.
func (t *track) lose(packet *rtp.Packet) {
	if t.lost == 0 || packet.Timestamp != t.lostStamp {
		t.lost++
	}
	t.lostStamp = packet.Timestamp
	t.depacketise, _ = t.newDepacketiser() // it has succeeded before
}

// depacketiseJPEG adds restart markers (RFC 2435, section 3.1.7) to what gortsplib reads.
func depacketiseJPEG(d *rtpmjpeg.Decoder, packet *rtp.Packet) (*unit, error) {
	const (
		typeAt, mainHeader, restartHeader = 4, 8, 4
		withRestarts                      = 64 // added to the type
	)
	var interval []byte
	if p := packet.Payload; len(p) >= mainHeader+restartHeader && p[typeAt]/withRestarts == 1 {
		interval = p[mainHeader:][:2]
		packet = &rtp.Packet{Header: packet.Header, Payload: slices.Concat(p[:mainHeader], p[mainHeader+restartHeader:])}
		packet.Payload[typeAt] -= withRestarts
	}
	data, err := d.Decode(packet)
	if err != nil {
		return nil, err
	}
	if interval != nil { // it goes after the marker that starts the picture
		data = slices.Insert(data, 2, 0xff, jpeg.MarkerDefineRestartInterval, 0, 4, interval[0], interval[1])
	}
	return &unit{data: data}, nil
}
