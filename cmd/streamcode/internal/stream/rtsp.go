package stream

import (
	"bytes"
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/pion/rtp"

	"streamcode/cmd/streamcode/internal/live"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
)

// unitBacklog is how many coded frames may wait for the decoder.
const unitBacklog = 256

// playRTSP speaks RTSP itself, since OpenCV's client cannot be interrupted,
// gives no cause for a failure and misses a change of size.
func playRTSP(ctx context.Context, u *url.URL, o media.Options, out *live.Output) error {
	tcp := gortsplib.ProtocolTCP
	client := &gortsplib.Client{
		Scheme: u.Scheme, Host: u.Host, Protocol: &tcp,
		ReadTimeout:   time.Hour, // the feed decides what a stall is
		OnPacketsLost: func(uint64) {}, OnDecodeError: func(error) {},
	}
	if err := client.Start(); err != nil {
		return err
	}
	defer client.Close()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	context.AfterFunc(ctx, client.Close)

	session, _, err := client.Describe((*base.URL)(u))
	if refusal, ok := errors.AsType[liberrors.ErrClientBadStatusCode](err); ok && refusal.Code == base.StatusUnauthorized {
		return errPassword
	} else if err != nil {
		return err
	}
	t, err := findTrack(session)
	if err != nil {
		return err
	}
	if _, err := client.Setup(session.BaseURL, t.video, 0, 0); err != nil {
		return err
	}
	units := make(chan unit, unitBacklog)
	client.OnPacketRTP(t.video, t.format, func(packet *rtp.Packet) {
		if u, ok := t.assemble(packet); ok {
			u.arrived = time.Now()
			select {
			case units <- u:
			case <-ctx.Done():
			}
		}
	})
	if _, err := client.Play(nil); err != nil {
		return err
	}
	go func() { stop(client.Wait()) }()

	p := player{codec: t.codec, options: o, out: out}
	defer p.close()
	for {
		select {
		case u := <-units:
			if err := p.play(u, len(units) == 0); err != nil {
				return err
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// A player decodes units. It starts at a key frame, and skips to the next one
// if decoding falls behind.
type player struct {
	codec   media.Codec
	options media.Options
	out     *live.Output

	decoder  *media.StreamDecoder
	sequence []byte // what the decoder was started for
	skipping bool
}

// play decodes u, at once if it is the newest.
func (p *player) play(u unit, newest bool) (err error) {
	p.out.Alive()
	if p.codec == "" {
		var f pipeline.Frame
		loadJPEG(&f, u.data, p.options)
		p.out.Send(&f)
		return nil
	}
	p.skipping = time.Since(u.arrived) > maxLag || !u.key && (p.skipping || p.decoder == nil)
	if p.skipping {
		if p.decoder != nil {
			p.out.Drop()
		}
		return nil
	}
	if p.decoder == nil || u.key && !bytes.Equal(u.sequence, p.sequence) { // FFmpeg would keep the old range of luma
		p.close()
		if p.decoder, err = media.NewStreamDecoder(p.codec, p.options, p.out.Send); err != nil {
			return err
		}
		p.sequence = u.sequence
	}
	if err := p.decoder.Write(u.data, u.arrived); err != nil || !newest {
		return err
	}
	return p.decoder.Flush()
}

func (p *player) close() {
	if p.decoder != nil {
		p.decoder.Close()
	}
}
