package stream

import (
	"bytes"
	"errors"
	"time"

	"streamcode/cmd/streamcode/internal/live"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
)

// refreshTime is how long an H.265 stream without key frames is given to renew its whole picture.
const refreshTime = 5 * time.Second

var errNoKeyFrame = errors.New("the camera's data arrives, but not the key frame from which it can be decoded")

// A player decodes units. It starts where decoding can, and skips to the next
// such place if a frame is lost or decoding falls behind. It never shows a frame
// that was predicted from a missing one.
type player struct {
	codec   media.Codec
	options media.Options
	out     *live.Output

	decoder   *media.StreamDecoder // nil while frames are skipped
	sequence  []byte               // the parameter set that the decoder was started for
	cleanFrom time.Time            // frames that arrived earlier are not shown
	unshown   []time.Time          // when the decoder's units arrived, until it gives a clean frame
	clean     bool                 // it has given one
	shown     bool                 // some decoder has, so a skipped frame is a dropped one
}

// play decodes u, at once if it is the newest.
func (p *player) play(u unit, newest bool) error {
	p.out.Alive()
	p.drop(u.lostBefore)
	if p.codec == "" {
		var f pipeline.Frame
		loadJPEG(&f, u.data, p.options)
		p.out.Send(&f)
		p.shown = true
		return nil
	}
	late := time.Since(u.arrived) > maxLag
	changed := u.entry && !bytes.Equal(u.sequence, p.sequence) // FFmpeg would keep the old range of luma
	if late || changed || u.lostBefore > 0 {
		p.stop()
	}
	if p.decoder == nil {
		if late || !u.entry {
			p.drop(1)
			p.out.Await(errNoKeyFrame)
			return nil
		}
		if err := p.start(u); err != nil {
			return err
		}
	}
	if !p.clean {
		p.unshown = append(p.unshown, u.arrived)
		if u.key && u.arrived.Before(p.cleanFrom) {
			p.cleanFrom = u.arrived
		}
	}
	if err := p.decoder.Write(u.data, u.arrived); err != nil || !newest {
		return err
	}
	return p.decoder.Flush()
}

func (p *player) start(u unit) (err error) {
	p.sequence, p.cleanFrom, p.clean = u.sequence, u.arrived, false
	if p.codec == media.H265 && !u.key { // for H.264, FFmpeg itself holds frames back until the picture is whole
		p.cleanFrom = u.arrived.Add(refreshTime)
	}
	p.decoder, err = media.NewStreamDecoder(p.codec, p.options, p.show)
	return err
}

func (p *player) show(f *pipeline.Frame) {
	if !p.clean {
		if f.Captured.Before(p.cleanFrom) {
			return
		}
		for _, arrived := range p.unshown {
			if arrived.Before(f.Captured) {
				p.drop(1)
			}
		}
		p.clean, p.shown, p.unshown = true, true, nil
	}
	p.out.Send(f)
}

func (p *player) drop(frames int) {
	if p.shown {
		p.out.Drop(frames)
	}
}

// stop ends decoding, after the frames that the decoder still holds.
func (p *player) stop() {
	if p.decoder == nil {
		return
	}
	_ = p.decoder.Flush() // a frame that fails now would have been discarded anyway
	p.decoder.Close()
	p.drop(len(p.unshown))
	p.decoder, p.unshown = nil, nil
}
