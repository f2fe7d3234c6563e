package stream

import (
	"bytes"
	"context"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"

	"streamcode/cmd/streamcode/internal/live"
	"streamcode/internal/testkit/camtest"
	"streamcode/pipeline"
)

// busy is footage in which every frame takes several packets, and differs all over from the last.
const busy = "-f lavfi -i testsrc2=d=1.2:s=160x128,noise=alls=30:allf=t,scroll=h=0.03 -qp 24 "

// requireGenuine returns a check that a frame is one of those that FFmpeg decodes from footage, but for some pixels.
func requireGenuine(t *testing.T, kind camtest.Kind, footage camtest.Footage, wrongPixels int) func(*pipeline.Frame) {
	path := t.TempDir() + "/clip." + string(kind[len("rtsp-"):])
	require.NoError(t, os.WriteFile(path, bytes.Join(footage, nil), 0o600))
	pictures := slices.Collect(slices.Chunk(camtest.FFmpeg(t, "-i "+path+" -pix_fmt gray -f rawvideo -"), 160*128))
	return func(f *pipeline.Frame) {
		require.NoError(t, f.Err)
		require.True(t, slices.ContainsFunc(pictures, func(want []byte) bool {
			wrong := 0
			for i, v := range f.Image.Pix {
				if max(v, want[i])-min(v, want[i]) > 2 {
					wrong++
				}
			}
			return wrong <= wrongPixels
		}), "frame %d is damaged", f.Index)
	}
}

func watchCamera(t *testing.T, camera *camtest.Camera, stall time.Duration) viewer {
	return view(t, live.Options{Stall: stall}, find(t, camera.URL(camtest.Password), Options{}))
}

func TestALostPacketSpoilsNoFrameAndIsCounted(t *testing.T) {
	for name, c := range map[string]struct {
		kind    camtest.Kind
		options string
		udp     bool
	}{
		"H.264":           {camtest.RTSPH264, "", false},
		"H.264 in slices": {camtest.RTSPH264, "-slices 4", false},
		"intra refresh":   {camtest.RTSPH264, "-intra-refresh 1 -g 10", false},
		"H.265":           {camtest.RTSPH265, "", false},
		"H.265 over UDP":  {camtest.RTSPH265, "", true},
		"JPEG":            {camtest.RTSPJPEG, "", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			footage := camtest.Film(t, c.kind, busy+c.options)
			check := requireGenuine(t, c.kind, footage, 0)
			var untilLoss atomic.Int32 // packets
			camera := camtest.StartWith(t, c.kind, footage, 50, camtest.Quirks{OnlyUDP: c.udp, Tamper: func(*rtp.Packet) bool {
				return untilLoss.Add(-1) != 0
			}})
			v := watchCamera(t, camera, time.Minute)
			last := v.until(picture)
			for _, packets := range []int32{3, 8, 13, 22} {
				untilLoss.Store(packets)
				before := last
				v.until(func(f *pipeline.Frame) bool {
					check(f)
					require.Equal(t, f.Index-last.Index-1, f.Dropped-last.Dropped, "every frame is given or counted")
					last = f
					return f.Index > before.Index+45
				})
				require.Greater(t, last.Dropped, before.Dropped)
			}
		})
	}
}

func TestCamerasWithQuirksGiveFrames(t *testing.T) {
	// Such a camera has no key frame after its first.
	refreshing := camtest.Film(t, camtest.RTSPH264, busy+"-intra-refresh 1 -g 10")
	joined := slices.Clone(refreshing[10:])
	withRestarts := camtest.Film(t, camtest.RTSPJPEG, busy+"-threads 2 -slices 2")
	require.Contains(t, string(withRestarts[0]), "\xff\xdd\x00\x04", "the JPEG has restart markers")
	refreshing265 := camtest.Film(t, camtest.RTSPH265, "-f lavfi -i testsrc2=d=12:s=160x128 -g 10 -x265-params aud=1:log-level=none:intra-refresh=1:repeat-headers=1")
	plain := camtest.Film(t, camtest.RTSPH264, busy)
	for name, c := range map[string]struct {
		kind          camtest.Kind
		whole, played camtest.Footage
		quirks        camtest.Quirks
	}{
		"intra refresh":          {camtest.RTSPH264, refreshing, joined, camtest.Quirks{}},
		"intra refresh in H.265": {camtest.RTSPH265, refreshing265, refreshing265[10:], camtest.Quirks{}},
		"restart markers":        {camtest.RTSPJPEG, withRestarts, withRestarts, camtest.Quirks{}},
		"flawed audio": {camtest.RTSPH264, plain, plain, camtest.Quirks{
			ExtraSDP: "m=audio 0 RTP/AVP 97\r\na=rtpmap:97 MPEG4-GENERIC/16000\r\na=fmtp:97 config=zz\r\n",
		}},
		"slow start": {camtest.RTSPH264, plain, plain, camtest.Quirks{Delay: 2 * time.Second}},
		"only UDP":   {camtest.RTSPH264, plain, plain, camtest.Quirks{OnlyUDP: true}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wrongPixels := 0
			if c.kind == camtest.RTSPH265 {
				wrongPixels = 1000 // x265's refresh is not exact
			}
			check := requireGenuine(t, c.kind, c.whole, wrongPixels)
			check(watchCamera(t, camtest.StartWith(t, c.kind, c.played, 25, c.quirks), time.Second).until(picture))
		})
	}
}

func TestAnOutageNamesWhatIsWrongWithThePackets(t *testing.T) {
	footage := camtest.Film(t, camtest.RTSPH264, busy)
	count := 0
	for want, c := range map[string]struct {
		footage camtest.Footage
		tamper  func(*rtp.Packet) bool
	}{
		"packet type not supported": {footage, func(p *rtp.Packet) bool { p.Payload = []byte{29, 0}; return true }},
		errPacketsLost.Error():      {footage, func(*rtp.Packet) bool { count++; return count%3 != 0 }},
		errNoKeyFrame.Error():       {footage[1:10], nil},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			v := watchCamera(t, camtest.StartWith(t, camtest.RTSPH264, c.footage, 50, camtest.Quirks{Tamper: c.tamper}), time.Second/2)
			v.until(func(f *pipeline.Frame) bool {
				require.True(t, outage(f))
				return strings.Contains(f.Err.Error(), want)
			})
		})
	}
}

func TestAWrongPasswordIsNotHammered(t *testing.T) {
	for _, kind := range []camtest.Kind{camtest.HTTP, camtest.RTSPH264} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			camera := camtest.Start(t, kind, camtest.Film(t, kind, pattern("64x64")), 10)
			v := view(t, live.Options{}, find(t, camera.URL("wrong"), Options{}))
			require.ErrorContains(t, v.until(outage).Err, "so as not to lock the account")
			time.Sleep(2 * time.Second) // in which another failure would be retried four times
			require.EqualValues(t, 1, camera.Refused.Load())
		})
	}
}

func TestTheStreamsOfOneAccountShareTheirTries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		tries := make(chan time.Duration, 1000)
		var cameras []live.Camera
		for range 8 {
			l := newLogin(&url.URL{Host: "recorder", User: url.UserPassword("u", "wrong")})
			defer accounts.Delete("u:wrong@recorder")
			cameras = append(cameras, live.Camera{Play: func(ctx context.Context, _ *live.Output) error {
				return l.try(ctx, func() error {
					tries <- time.Since(start).Truncate(time.Minute)
					return errPassword
				})
			}})
		}
		feed := live.Open(cameras, live.Options{Stall: time.Hour})
		time.Sleep(90 * time.Minute)
		feed.Close()
		close(tries)
		var got []time.Duration
		for at := range tries {
			got = append(got, at)
		}
		require.Equal(t, []time.Duration{0, 0, 35 * time.Minute, 70 * time.Minute}, got)
	})
}

func TestARepeatedPictureIsFrozenThroughACodec(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes over 10 s")
	}
	for _, kind := range []camtest.Kind{camtest.HTTP, camtest.RTSPH264} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			still := camtest.Film(t, kind, "-f lavfi -i testsrc2=s=160x128,noise=alls=30,trim=end_frame=1,loop=29:1 -g 10")
			v := watchCamera(t, camtest.Start(t, kind, still, 25), time.Minute)
			v.until(func(f *pipeline.Frame) bool { return f.Event == pipeline.Frozen })
			require.True(t, v.until(picture).Repeated)
		})
	}
}
