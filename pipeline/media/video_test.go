package media

import (
	"bytes"
	"fmt"
	"math"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/scan"
	"streamcode/pipeline"
)

// film makes 20 frames of the scene, 10 a second.
func film(t testing.TB, args string) {
	t.Helper()
	ffmpeg(t, "-loop 1 -r 10 -t 2 -i scene.png "+args)
}

const h264 = " -c:v libx264 -preset veryfast -crf 8 -pix_fmt yuv420p "

func openRoute(t testing.TB, path string, luma bool) *Video {
	format, err := scan.Sniff(path)
	require.NoError(t, err)
	lumaFrom := math.Inf(1)
	if luma {
		lumaFrom = 0
	}
	v, err := openVideo(path, format, Options{}, lumaFrom)
	require.NoError(t, err)
	require.NoError(t, v.start())
	return v
}

// onBothRoutes checks a video's frames as read through BGR and, if it can be, as luma.
func onBothRoutes(t *testing.T, path string, check func(*testing.T, []pipeline.Frame)) {
	for _, luma := range []bool{false, true} {
		t.Run(fmt.Sprint(path, "/luma=", luma), func(t *testing.T) { check(t, drain(t, openRoute(t, path, luma))) })
	}
}

// showScene checks for n upright frames of the scene, in order.
func showScene(n int) func(*testing.T, []pipeline.Frame) {
	return func(t *testing.T, frames []pipeline.Frame) {
		require.Equal(t, n, len(frames)) //nolint:testifylint // Len would print every pixel.
		last := time.Duration(-1)
		for i, f := range frames {
			require.NoError(t, f.Err)
			require.Equal(t, i, f.Index)
			require.Greater(t, f.Time, last)
			require.Equal(t, sceneWidth, f.Width)
			requireAlike(t, greyScene(t), &f.Image, 2.5)
			last = f.Time
		}
	}
}

func TestEveryKindOfVideoShowsTheSameScene(t *testing.T) {
	inStudio(t)
	for path, args := range map[string]string{
		"a.mp4": h264, "a.mov": h264, "a.mkv": h264, "a.ts": h264, "a.m2ts": h264, "a.flv": h264, "a.h264": h264,
		"fragments.mp4": h264 + "-g 5 -movflags frag_keyframe+empty_moov",
		"live.mkv":      h264 + "-live 1",
		"full.mp4":      h264 + "-pix_fmt yuvj420p",
		"444.mp4":       h264 + "-pix_fmt yuv444p",
		"deep.mp4":      h264 + "-pix_fmt yuv420p10le",
		"hevc.mp4":      "-c:v libx265 -preset ultrafast -crf 8 -pix_fmt yuv420p",
		"a.webm":        "-c:v libvpx -crf 4 -qmax 4", "a.avi": "-c:v mjpeg -q:v 2", "a.mjpeg": "-q:v 2",
		"a.wmv": "-q:v 2", "a.y4m": "-pix_fmt yuv420p", "a.ogv": "-q:v 10 -g 1",
		"./12:30,!%d.mp4": h264,
	} {
		film(t, args+" "+path)
		if path[0] == '.' {
			path = path[2:]
		}
		onBothRoutes(t, path, showScene(20))
	}
	frames := drain(t, Open([]string{"a.mp4"}, Options{Colour: true}))
	requireAlike(t, scene(), &frames[19].Image, 3)
	assert.Equal(t, 1900*time.Millisecond, frames[19].Time)
}

func requireLumaRoute(t *testing.T) {
	if openCVBefore(13) && exec.CommandContext(t.Context(), "dpkg", "-s", "gstreamer1.0-libav", "gstreamer1.0-plugins-good").Run() != nil {
		t.Skip("this OpenCV needs GStreamer's plugins for the luma route")
	}
}

func TestLumaRouteFindsTheRange(t *testing.T) {
	requireLumaRoute(t)
	inStudio(t)
	for format, limited := range map[string]bool{"yuv420p": true, "yuvj420p": false, "yuv422p": true, "yuv444p": true} {
		film(t, "-vf crop=94:62"+h264+"-pix_fmt "+format+" a.mp4") // so that rows are padded
		v := openRoute(t, "a.mp4", true)
		assert.True(t, v.capture.luma, format)
		assert.Equal(t, limited, v.capture.limited, format)
		require.NoError(t, v.Close())
	}
}

func TestLumaRouteIsShunnedIfTheRangeIsUnclear(t *testing.T) {
	inStudio(t)
	film(t, "-vf drawbox=c=0x727272:t=fill:enable=eq(n\\,0)"+h264+"a.mp4") // the same level in both ranges
	v := openRoute(t, "a.mp4", true)
	assert.False(t, v.capture.luma)
	requireAlike(t, greyScene(t), &drain(t, v)[19].Image, 2.5)
}

func TestFFmpegTakesOverFromGStreamer(t *testing.T) {
	requireLumaRoute(t)
	inStudio(t)
	film(t, h264+"a.mp4")
	v := openRoute(t, "a.mp4", true)
	if v.times == nil {
		v.Close()
		t.Skip("this OpenCV does not use GStreamer")
	}
	require.NoError(t, v.capture.Grab(12)) // so that it ends early
	showScene(20)(t, drain(t, v))
}

func TestTurnedVideoComesOutUpright(t *testing.T) {
	inStudio(t)
	for path, turn := range map[string]struct{ filter, matrix string }{
		"90.mp4":  {"transpose=cclock", "\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\xff\xff\x00\x00\x00\x00\x00\x00"},
		"180.mp4": {"hflip,vflip", "\xff\xff\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff\x00\x00"},
		"270.mp4": {"transpose=clock", "\x00\x00\x00\x00\xff\xff\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00"},
	} {
		// FFmpeg's option for the track's matrix differs between versions.
		film(t, "-vf "+turn.filter+h264+path)
		data := content(t, path)
		copy(data[bytes.LastIndex(data, []byte("tkhd"))+44:], turn.matrix)
		save(t, path, data)
		onBothRoutes(t, path, showScene(20))
	}
}

func TestVariableRateKeepsEveryFrameAndItsTime(t *testing.T) {
	inStudio(t)
	for _, path := range []string{"a.mkv", "a.mp4"} {
		film(t, "-vf setpts=N*N*0.1/TB -vsync vfr"+h264+"-bf 0 "+path)
		onBothRoutes(t, path, func(t *testing.T, frames []pipeline.Frame) {
			showScene(20)(t, frames)
			assert.Equal(t, 10*time.Second, frames[10].Time)
		})
	}
}

func TestTrimmedVideoStartsAtItsEdit(t *testing.T) {
	inStudio(t)
	film(t, h264+"whole.mp4")
	ffmpeg(t, "-ss 0.5 -i whole.mp4 -c copy a.mp4")
	onBothRoutes(t, "a.mp4", showScene(15))
}

func TestMuchSoundLosesNoFrame(t *testing.T) {
	inStudio(t)
	film(t, "-f lavfi -i sine=d=60:r=8000 -af asetnsamples=16 -c:a pcm_s16le -vf trim=end_frame=5,setpts=N*12/TB -vsync vfr"+h264+"a.mkv")
	onBothRoutes(t, "a.mkv", showScene(5))
}

func TestVideoCutShortGivesItsFramesThenAnError(t *testing.T) {
	inStudio(t)
	for path, args := range map[string]string{
		"a.mp4": "-movflags faststart", "a.mkv": "", "live.mkv": "-live 1", "a.avi": "", "a.ts": "", "a.flv": "",
	} {
		film(t, h264+"-g 1 "+args+" "+path)
		cutShort(t, path)
		onBothRoutes(t, path, func(t *testing.T, frames []pipeline.Frame) {
			require.Greater(t, len(frames), 10)
			showScene(10)(t, frames[:10])
			assert.ErrorContains(t, frames[len(frames)-1].Err, "cut short")
		})
	}
}

func TestDamageInTheMiddleIsReadPastAndReported(t *testing.T) {
	inStudio(t)
	film(t, h264+"-g 1 a.mp4")
	data := content(t, "a.mp4")
	clear(data[len(data)*4/10 : len(data)*6/10])
	save(t, "a.mp4", data)
	onBothRoutes(t, "a.mp4", func(t *testing.T, frames []pipeline.Frame) {
		require.Greater(t, len(frames), 12)
		assert.Greater(t, frames[len(frames)-2].Time, 1500*time.Millisecond)
		assert.ErrorContains(t, frames[len(frames)-1].Err, "of its 20 frames cannot be decoded")
	})
}

func TestChangeOfSizeNeverGivesStaleFrames(t *testing.T) {
	inStudio(t)
	for path, codec := range map[string]string{
		"h264.ts": h264, "h264.mp4": h264, "hevc.ts": " -c:v libx265 -preset ultrafast -crf 8 -pix_fmt yuv420p ",
		"vp8.webm": " -c:v libvpx -crf 4 -qmax 4 ", "vp9.webm": " -c:v libvpx-vp9 -crf 4 -pix_fmt yuv420p ", "mjpeg.avi": " -c:v mjpeg -q:v 2 ",
	} {
		part := ".nut"
		if path[0] == 'h' {
			part = ".ts"
		}
		film(t, codec+"1"+part)
		film(t, "-vf scale=128:96,drawbox=c=white:t=fill"+codec+"2"+part)
		save(t, "list", []byte("file 1"+part+"\nfile 2"+part))
		ffmpeg(t, "-f concat -i list -c copy "+path)
		onBothRoutes(t, path, func(t *testing.T, frames []pipeline.Frame) {
			require.Greater(t, len(frames), 20)
			showScene(20)(t, frames[:20])
			if err := frames[20].Err; err != nil {
				assert.ErrorContains(t, err, "size changes from 96×64 to 128×96")
				return
			}
			for _, f := range frames[20:] {
				require.Greater(t, slices.Min(f.Image.Pix), uint8(220))
			}
			assert.Equal(t, 39, frames[len(frames)-1].Index)
		})
	}
}

func BenchmarkVideo(b *testing.B) {
	inStudio(b)
	ffmpeg(b, "-f lavfi -i testsrc2=1920x1080:d=4,hue=s=0 -preset veryfast -pix_fmt yuv420p a.mp4")
	for _, luma := range []bool{false, true} {
		b.Run(fmt.Sprint("1080p/luma=", luma), func(b *testing.B) {
			var f pipeline.Frame
			frames := 0
			for b.Loop() {
				v := openRoute(b, "a.mp4", luma)
				for v.Read(b.Context(), &f) == nil {
					frames++
				}
				v.Close()
			}
			b.ReportMetric(float64(frames)/b.Elapsed().Seconds(), "frames/s")
		})
	}
}
