package stream

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/cmd/streamcode/internal/live"
	"streamcode/internal/testkit/camtest"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
)

func drain(t *testing.T, src pipeline.Source, pause time.Duration) (frames []*pipeline.Frame) {
	for {
		f := new(pipeline.Frame)
		err := src.Read(t.Context(), f)
		if errors.Is(err, io.EOF) {
			return frames
		}
		require.NoError(t, err)
		if f.Err == nil && f.Load != nil {
			f.Err = f.Load(f)
		}
		frames = append(frames, f)
		time.Sleep(pause)
	}
}

func TestPipedPixelsMatchFFmpeg(t *testing.T) {
	const input = "-f lavfi -i nullsrc=s=128x80:d=0.12,format=gbrp,geq=r=200-X:g=60+Y:b=40+X+Y,format=yuv444p,crop=97:65:0:0 "
	for _, format := range []string{
		"-pix_fmt yuv420p -f yuv4mpegpipe", "-pix_fmt yuv422p -f yuv4mpegpipe", "-pix_fmt yuvj444p -strict -1 -f yuv4mpegpipe",
		"-pix_fmt yuv444p10le -strict -1 -f yuv4mpegpipe", "-pix_fmt yuv444p16le -strict -1 -f yuv4mpegpipe", "-q:v 1 -f mjpeg", "-q:v 1 -f mpjpeg",
	} {
		data := camtest.FFmpeg(t, input+format+" -")
		for pixels, colour := range map[string]bool{"gray": false, "bgr24": true} {
			want := camtest.FFmpeg(t, input+"-frames 1 -pix_fmt "+pixels+" -f rawvideo -")
			frames := drain(t, Recording(t.Context(), iotest.HalfReader(bytes.NewReader(data)), media.Options{Colour: colour}), 0)
			require.Len(t, frames, 3, format)
			require.InDeltaSlice(t, want, frames[0].Image.Pix, 6, "%s to %s", format, pixels)
			require.Equal(t, 80*time.Millisecond, frames[2].Time)
		}
	}
}

func TestTheManualsPipesTakeEveryPixelFormat(t *testing.T) {
	const input = "-f lavfi -i nullsrc=s=128x80:d=0.12,format=gbrp,geq=r=200-X:g=60+Y:b=40+X+Y "
	want := camtest.FFmpeg(t, input+"-frames 1 -pix_fmt bgr24 -f rawvideo -")
	path := t.TempDir() + "/a.nut"
	for _, format := range []string{"rgb24", "nv12", "yuyv422", "yuv420p10le", "yuvj422p -c:v mjpeg -q:v 1", "yuv420p -c:v libx264 -crf 1"} {
		camtest.FFmpeg(t, input+"-c:v rawvideo -pix_fmt "+format+" "+path)
		for _, line := range []string{"-an -c:v copy -f nut -", "-pix_fmt yuv420p -f yuv4mpegpipe -"} {
			data := camtest.FFmpeg(t, "-i "+path+" "+line)
			frames := drain(t, Recording(t.Context(), bytes.NewReader(data), media.Options{Colour: true}), 0)
			require.Len(t, frames, 3, "%s with %s", format, line)
			require.InDeltaSlice(t, want, frames[0].Image.Pix, 8, "%s with %s", format, line)
			require.Equal(t, 80*time.Millisecond, frames[2].Time)
		}
	}
}

// grey returns a Y4M stream of n frames at 30 a second.
func grey(n int) string {
	return "YUV4MPEG2 W32 H32 F30:1 Cmono\n" + strings.Repeat("FRAME\n"+strings.Repeat("x", 32*32), n)
}

func TestBadPipes(t *testing.T) {
	jpeg := string(camtest.Film(t, camtest.HTTP, pattern("64x64"))[0])
	for input, want := range map[string]string{
		"":                            "is empty",
		"hello, world":                "no video that can be read",
		grey(0):                       "no frame",
		grey(2)[:1500]:                "middle of a frame",
		grey(1) + "junk\n":            "damaged",
		jpeg + jpeg[:300]:             "middle of a frame",
		"YUV4MPEG2 W99999 H99999\n":   "over the limit",
		"YUV4MPEG2 W32 H8000000\n":    "limit for a frame",
		"YUV4MPEG2 W64 H64 C420p11\n": "not supported",
	} {
		frames := drain(t, Recording(t.Context(), strings.NewReader(input), media.Options{}), 0)
		require.ErrorContains(t, frames[len(frames)-1].Err, want)
	}
}

func TestJPEGsAreFoundPastThumbnailsAndDamage(t *testing.T) {
	jpeg := camtest.Film(t, camtest.HTTP, pattern("64x64"))[0]
	withThumbnail := slices.Concat(jpeg[:2], []byte("\xff\xe5\x00\x06\xff\xd8\xff\xd9"), jpeg[2:])
	data := slices.Concat(withThumbnail, jpeg[:len(jpeg)-200], jpeg)
	frames := drain(t, Recording(t.Context(), bytes.NewReader(data), media.Options{}), 0)
	require.Len(t, frames, 3)
	require.NoError(t, frames[0].Err)
	require.ErrorContains(t, frames[1].Err, "ends before its last row")
	require.NoError(t, frames[2].Err)
}

func TestARecordingThatStallsCanBeInterrupted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stalled, w := io.Pipe()
		defer w.Close()
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		frames := drain(t, Recording(ctx, io.MultiReader(strings.NewReader(grey(2)[:1500]), stalled), media.Options{}), 0)
		require.Len(t, frames, 2)
		require.ErrorIs(t, frames[1].Err, context.DeadlineExceeded)
	})
}

func TestAPipedFileLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := view(t, live.Options{}, *Pipe(strings.NewReader(grey(500)), media.Options{}))
		require.Len(t, drain(t, v.feed, 15*time.Millisecond), 500)
	})
}

func TestAPipedCameraIsNotKeptWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		go func() {
			defer w.Close()
			start := time.Now()
			for i := range 300 {
				time.Sleep(time.Until(start.Add(time.Duration(i) * interval(30))))
				_, _ = io.WriteString(w, grey(1))
			}
			assert.Less(t, time.Since(start), 10*time.Second)
		}()
		frames := drain(t, view(t, live.Options{}, *Pipe(r, media.Options{})).feed, 100*time.Millisecond)
		last := frames[len(frames)-1]
		require.Equal(t, 299, last.Index)
		require.Equal(t, 300, len(frames)+last.Dropped)
	})
}

func TestReplayKeepsTheVideosPace(t *testing.T) {
	path := t.TempDir() + "/clip.mp4"
	camtest.FFmpeg(t, pattern("64x64")+" -pix_fmt yuv420p "+path)
	synctest.Test(t, func(t *testing.T) {
		frames := drain(t, view(t, live.Options{}, find(t, path, Options{Replay: true})).feed, 0)
		require.Len(t, frames, 10)
		require.Equal(t, 360*time.Millisecond, frames[9].Time)

		looped := view(t, live.Options{}, find(t, path, Options{Replay: true, Loop: true}))
		require.Equal(t, time.Second, looped.until(func(f *pipeline.Frame) bool { return f.Index == 25 }).Time)
	})
}
