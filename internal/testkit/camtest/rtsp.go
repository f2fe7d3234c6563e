package camtest

import (
	"net"
	"sync"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/pion/rtp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// clockRate is that of RTP's time stamps for video.
const clockRate = 90000

func (c *Camera) serveRTSP() {
	video, packetise := c.packetiser()
	track := &description.Media{Type: description.MediaTypeVideo, Formats: []format.Format{video}}
	stream := &gortsplib.ServerStream{Desc: &description.Session{Medias: []*description.Media{track}}}
	stream.Server = &gortsplib.Server{
		Handler: handler{c, stream}, RTSPAddress: c.Addr().String(), WriteQueueSize: 4096,
		Listen: func(string, string) (net.Listener, error) { return c.port, nil },
	}
	if c.quirks.OnlyUDP {
		addresses, conns := listenRTP(c.t)
		stream.Server.UDPRTPAddress, stream.Server.UDPRTCPAddress = addresses[0], addresses[1]
		stream.Server.ListenPacket = func(_, address string) (net.PacketConn, error) { return conns[address], nil }
	}
	require.NoError(c.t, stream.Server.Start())
	require.NoError(c.t, stream.Initialize())

	var playing sync.WaitGroup
	start := time.Now()
	playing.Go(func() {
		c.play(c.t.Context().Done(), func(frame []byte) error {
			packets, err := packetise(frame)
			assert.NoError(c.t, err)
			stamp := uint32(int64(time.Since(start).Seconds() * clockRate))
			for _, packet := range packets {
				packet.Timestamp = stamp
				if c.quirks.Tamper == nil || c.quirks.Tamper(packet) {
					assert.NoError(c.t, stream.WritePacketRTP(track, packet))
				}
			}
			return err
		})
	})
	c.t.Cleanup(func() {
		playing.Wait()
		stream.Close()
		stream.Server.Close()
	})
}

func (c *Camera) packetiser() (format.Format, func([]byte) ([]*rtp.Packet, error)) {
	byNAL := func(encode func([][]byte) ([]*rtp.Packet, error)) func([]byte) ([]*rtp.Packet, error) {
		return func(frame []byte) ([]*rtp.Packet, error) {
			var nals h264.AnnexB
			if err := nals.Unmarshal(frame); err != nil {
				return nil, err
			}
			return encode(nals)
		}
	}
	switch c.kind {
	case RTSPH264:
		f := &format.H264{PayloadTyp: 96, PacketizationMode: 1}
		e, err := f.CreateEncoder()
		require.NoError(c.t, err)
		return f, byNAL(e.Encode)
	case RTSPH265:
		f := &format.H265{PayloadTyp: 96}
		e, err := f.CreateEncoder()
		require.NoError(c.t, err)
		return f, byNAL(e.Encode)
	}
	f := &format.MJPEG{}
	e, err := f.CreateEncoder()
	require.NoError(c.t, err)
	return f, e.Encode
}

type handler struct {
	camera *Camera
	stream *gortsplib.ServerStream
}

func (h handler) OnDescribe(ctx *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	if !ctx.Conn.VerifyCredentials(ctx.Request, User, Password) {
		if ctx.Request.Header["Authorization"] != nil {
			h.camera.Refused.Add(1)
		}
		return &base.Response{StatusCode: base.StatusUnauthorized}, nil, liberrors.ErrServerAuth{}
	}
	time.Sleep(h.camera.quirks.Delay)
	return &base.Response{StatusCode: base.StatusOK}, h.stream, nil
}

func (h handler) OnResponse(_ *gortsplib.ServerConn, r *base.Response) {
	if r.Body != nil {
		r.Body = append(r.Body, h.camera.quirks.ExtraSDP...)
	}
}

func (h handler) OnSetup(ctx *gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	if h.camera.quirks.OnlyUDP && ctx.Transport.Protocol != gortsplib.ProtocolUDP {
		return &base.Response{StatusCode: base.StatusUnsupportedTransport}, nil, nil
	}
	return &base.Response{StatusCode: base.StatusOK}, h.stream, nil
}

func (handler) OnPlay(*gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	return &base.Response{StatusCode: base.StatusOK}, nil
}

// These keep the server from logging.
func (handler) OnStreamWriteError(*gortsplib.ServerHandlerOnStreamWriteErrorCtx) {}
func (handler) OnDecodeError(*gortsplib.ServerHandlerOnDecodeErrorCtx)           {}
