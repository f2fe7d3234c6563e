package stream

import (
	"bytes"
	"context"
	"errors"
	"net"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/pion/rtp"

	"streamcode/cmd/streamcode/internal/live"
)

const (
	unitBacklog    = 256     // coded frames that may wait for the decoder
	udpBufferBytes = 4 << 20 // holds a key frame's burst of packets
)

// A transportError says that a camera describes its video, but will not send it in the way asked for.
type transportError struct{ error }

func (e transportError) Unwrap() error { return e.error }

// playRTSP speaks RTSP itself, since OpenCV's client cannot be interrupted,
// gives no cause for a failure and misses a change of size. It prefers TCP,
// which loses no packets.
func (c *networkCamera) playRTSP(ctx context.Context, out *live.Output) error {
	err := c.playOver(ctx, gortsplib.ProtocolTCP, out)
	if errors.As(err, new(transportError)) && c.url.Scheme == "rtsp" {
		return c.playOver(ctx, gortsplib.ProtocolUDP, out)
	}
	return err
}

func (c *networkCamera) playOver(ctx context.Context, protocol gortsplib.Protocol, out *live.Output) error {
	client := &gortsplib.Client{
		Scheme: c.url.Scheme, Host: c.url.Host, Protocol: &protocol,
		ReadTimeout:   time.Hour, // the feed decides what a stall is
		AnyPortEnable: true,      // some cameras send from another port than they announce
		ListenPacket:  listenUDP,
		OnResponse:    keepOnlyVideo,
		OnDecodeError: out.Explain,
		OnPacketsLost: func(uint64) {}, // the track sees the gap
	}
	if err := client.Start(); err != nil {
		return err
	}
	defer client.Close()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	context.AfterFunc(ctx, client.Close)

	var t *track
	units := make(chan unit, unitBacklog)
	err := c.login.try(ctx, func() (err error) {
		t, err = startTrack(client, (*base.URL)(c.url), func(t *track, packet *rtp.Packet) {
			u, err := t.add(packet)
			if err != nil {
				out.Explain(err)
			}
			if u != nil {
				select {
				case units <- *u:
				case <-ctx.Done():
				}
			}
		})
		status, _ := errors.AsType[liberrors.ErrClientBadStatusCode](err)
		if status.Code == base.StatusUnauthorized {
			return errPassword
		}
		return err
	})
	if err != nil {
		return err
	}
	go func() { stop(client.Wait()) }()

	p := player{codec: t.codec, options: c.options, out: out}
	defer p.stop()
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

// startTrack has the camera send its video, and the client pass each packet to receive.
func startTrack(client *gortsplib.Client, u *base.URL, receive func(*track, *rtp.Packet)) (*track, error) {
	session, _, err := client.Describe(u)
	if err != nil {
		return nil, err
	}
	t, err := findTrack(session)
	if err != nil {
		return nil, err
	}
	if _, err := client.Setup(session.BaseURL, t.video, 0, 0); err != nil {
		return nil, transportError{err}
	}
	client.OnPacketRTP(t.video, t.format, func(packet *rtp.Packet) { receive(t, packet) })
	_, err = client.Play(nil)
	return t, err
}

// keepOnlyVideo removes the other media from a session description, because
// gortsplib refuses a whole description for a flaw in any of them.
func keepOnlyVideo(r *base.Response) {
	if !bytes.Contains(r.Body, []byte("\nm=video")) {
		return
	}
	var kept []byte
	wanted := true
	for line := range bytes.Lines(r.Body) {
		if bytes.HasPrefix(line, []byte("m=")) {
			wanted = bytes.HasPrefix(line, []byte("m=video"))
		}
		if wanted && !bytes.HasPrefix(line, []byte("a=group:")) { // a group may name what is removed
			kept = append(kept, line...)
		}
	}
	r.Body = kept
}

// listenUDP asks for a large buffer. Unlike gortsplib's own option, it makes do with what the system allows.
func listenUDP(network, address string) (net.PacketConn, error) {
	conn, err := net.ListenPacket(network, address)
	if udp, ok := conn.(*net.UDPConn); ok {
		_ = udp.SetReadBuffer(udpBufferBytes)
	}
	return conn, err
}
