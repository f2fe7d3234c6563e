package media

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
)

// film makes 20 frames of the scene, 10 a second.
func film(t testing.TB, args string) {
	t.Helper()
	ffmpeg(t, "-loop 1 -r 10 -t 2 -i scene.png "+args)
}

const h264 = " -c:v libx264 -preset veryfast -crf 8 -pix_fmt yuv420p "

func mustOpen(t testing.TB, path string, colour bool) *Video {
	v, err := OpenVideo(path, Options{Colour: colour})
	require.NoError(t, err)
	return v
}

func skipOffX86(t *testing.T) {
	t.Helper()
	if runtime.GOARCH != "amd64" {
		t.Skip("OpenCV decodes only RGB video here")
	}
}

func byOpenCV(v *Video) bool {
	_, ok := v.route.(*openCVRoute)
	return ok
}

// inGreyAndColour checks a video's frames as a grey model and a colour model get them.
func inGreyAndColour(t *testing.T, path string, check func(*testing.T, []pipeline.Frame)) {
	for _, colour := range []bool{false, true} {
		t.Run(fmt.Sprint(path, "/colour=", colour), func(t *testing.T) { check(t, drain(t, mustOpen(t, path, colour))) })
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
			requireAlike(t, scene().In(f.Image.Format, new(plugins.Image)), &f.Image, 3)
			last = f.Time
		}
	}
}

// toHDR converts the scene as ITU-R BT.2408 advises, with its white at 203 cd/m².
func toHDR(transfer string) string {
	return "-vf format=gbrp,zscale=tin=iec61966-2-1:pin=bt709:rin=full:t=" + transfer + ":p=bt2020:m=2020_ncl:r=limited:npl=203,format=yuv420p10le" +
		h264 + "-pix_fmt yuv420p10le -color_primaries bt2020 -colorspace bt2020nc -color_trc " + transfer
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
		"full.webm":      "-vf scale=out_range=pc -color_range pc -pix_fmt yuv420p -c:v libvpx-vp9 -lossless 1",
		"full.mkv":       "-vf scale=out_range=pc -color_range pc -pix_fmt yuv420p -c:v ffv1",
		"full10.mkv":     "-vf scale=out_range=pc -color_range pc -pix_fmt yuv420p10le -c:v ffv1",
		"full.y4m":       "-pix_fmt yuvj420p -strict -1",
		"rgb.mkv":        "-pix_fmt bgr0 -c:v ffv1",
		"packed.avi":     "-pix_fmt yuyv422 -c:v rawvideo",
		"709.mp4":        "-vf scale=out_color_matrix=bt709 -colorspace bt709" + h264,
		"interlaced.ts":  h264 + "-flags +ildct+ilme",
		"interlaced.mpg": "-r 25 -frames 20 -c:v mpeg2video -q:v 1 -flags +ildct+ilme",
		"narrow.mp4":     "-vf scale=64:64,setsar=3/2" + h264,
		"wide.mkv":       "-vf scale=192:64,setsar=1/2" + h264,
		"pq.mp4":         toHDR("smpte2084"), "hlg.mp4": toHDR("arib-std-b67"),
		"./12:30,!%d.mp4": h264,
	} {
		film(t, args+" "+path)
		if path[0] == '.' {
			path = path[2:]
		}
		inGreyAndColour(t, path, showScene(20))
	}
	frames := drain(t, Open([]string{"a.mp4"}, Options{Colour: true}))
	requireAlike(t, scene(), &frames[19].Image, 3)
	assert.Equal(t, 1900*time.Millisecond, frames[19].Time)
}

func TestTheRouteFollowsTheDeclaredFacts(t *testing.T) {
	skipOffX86(t)
	inStudio(t)
	for args, ordinary := range map[string]bool{
		"a.mp4": true, "a.mkv": true, "a.ts": true, "a.flv": true, "-c:v libvpx a.webm": true, "-c:v libx265 -preset ultrafast a.mov": true,
		"-pix_fmt yuvj420p a.mp4": false, "-pix_fmt yuv420p10le a.mp4": false, "-colorspace bt709 a.mp4": false,
		"-flags +ildct a.mp4": false, "-vf setsar=2 a.mp4": false, "-color_trc smpte2084 a.mp4": false,
	} {
		film(t, h264+args)
		path := args[strings.LastIndex(args, " ")+1:]
		grey, colour := mustOpen(t, path, false), mustOpen(t, path, true)
		assert.False(t, byOpenCV(grey), args)
		assert.Equal(t, ordinary, byOpenCV(colour), args)
		require.NoError(t, errors.Join(grey.Close(), colour.Close()))
	}
}

func TestBothRoutesGiveTheSameLabels(t *testing.T) {
	skipOffX86(t)
	path := filepath.Join(t.TempDir(), "pan.mp4")
	ffmpeg(t, "-loop 1 -i ../../samples/mosaic.png -vf crop=256:192:n*24:n*8 -frames 12"+h264+path)
	model, err := models.Embedded()
	require.NoError(t, err)
	labeller, err := pipeline.NewLabeller(model, pipeline.Options{})
	require.NoError(t, err)
	label := func(v *Video) (frames, blocks []pipeline.Label, times []time.Duration) {
		defer v.Close()
		require.NoError(t, pipeline.Run(t.Context(), v, labeller, pipeline.SinkFunc(func(f *pipeline.Frame, r *pipeline.Result) error {
			frames, times = append(frames, r.Label), append(times, f.Time)
			for _, block := range r.Blocks {
				blocks = append(blocks, block.Label)
			}
			return f.Err
		})))
		return frames, blocks, times
	}
	reference := mustOpen(t, path, true)
	require.True(t, byOpenCV(reference))
	route := reference.route.(*openCVRoute)
	wantFrames, wantBlocks, wantTimes := label(reference)
	require.Equal(t, 12, route.index, "OpenCV read every frame")

	forced := mustOpen(t, path, false)
	forced.route.(*ffmpegRoute).converter.colour = true
	frames, blocks, times := label(forced)
	assert.Equal(t, wantFrames, frames)
	assert.Equal(t, wantBlocks, blocks)
	assert.Equal(t, wantTimes, times)
}

func TestAStrideGivesTheSameFramesOnBothRoutes(t *testing.T) {
	skipOffX86(t)
	inStudio(t)
	film(t, "-vf noise=alls=30:allf=t"+h264+"a.mp4")
	for _, colour := range []bool{false, true} {
		all := drain(t, mustOpen(t, "a.mp4", colour))
		v, err := OpenVideo("a.mp4", Options{Colour: colour, Stride: 3})
		require.NoError(t, err)
		require.Equal(t, colour, byOpenCV(v))
		route := v.route
		some := drain(t, v)
		require.Equal(t, 7, len(some)) //nolint:testifylint // Len would print every pixel.
		for i, f := range some {
			assert.Equal(t, 3*i, f.Index)
			assert.Equal(t, all[3*i].Time, f.Time)
			assert.True(t, bytes.Equal(all[3*i].Image.Pix, f.Image.Pix))
		}
		if colour {
			assert.Nil(t, route.(*openCVRoute).rest, "OpenCV passed over the frames")
		}
	}
}

func TestCombedFieldsAreMended(t *testing.T) {
	inStudio(t)
	film(t, "-vf geq=lum='if(mod(Y,2),lum(X+12,Y),lum(X,Y))':cb='cb(X,Y)':cr='cr(X,Y)'"+h264+"-flags +ildct+ilme a.ts")
	requireAlike(t, greyScene(t), &drain(t, mustOpen(t, "a.ts", false))[5].Image, 2.5)
}

func TestRawStreamsMayBeginAnywhere(t *testing.T) {
	inStudio(t)
	for ext, codec := range map[string]string{".h264": h264, ".hevc": " -c:v libx265 -preset ultrafast -crf 8 -pix_fmt yuv420p -x265-params open-gop=0:repeat-headers=1 "} {
		film(t, codec+"-g 10 -bf 0 a.mp4")
		ffmpeg(t, "-i a.mp4 -c copy copied"+ext)
		save(t, "copied"+ext+".bin", content(t, "copied"+ext))
		inGreyAndColour(t, "copied"+ext+".bin", showScene(20))

		film(t, codec+"-g 10 -bf 0 whole"+ext)
		data := content(t, "whole"+ext)
		const startCode = "\x00\x00\x00\x01"
		fromASlice := startCode + strings.SplitN(string(data), startCode, 7)[6]
		save(t, "joined"+ext, []byte(fromASlice))
		inGreyAndColour(t, "joined"+ext, showScene(10))
		save(t, "torn"+ext, []byte(fromASlice[7:]))
		inGreyAndColour(t, "torn"+ext, showScene(10))
	}
}

func TestAPlaylistThatPosesAsAVideoOpensNothing(t *testing.T) {
	inStudio(t)
	film(t, h264+"other.ts")
	for _, list := range []string{"ffconcat version 1.0\nfile other.ts\n", "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nother.ts\n#EXT-X-ENDLIST\n"} {
		save(t, "a.mp4", []byte(list))
		_, err := OpenVideo("a.mp4", Options{})
		require.ErrorContains(t, err, "no picture or video in a known format")
	}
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
		inGreyAndColour(t, path, showScene(20))
	}
}

func TestVariableRateKeepsEveryFrameAndItsTime(t *testing.T) {
	inStudio(t)
	for _, path := range []string{"a.mkv", "a.mp4"} {
		film(t, "-vf setpts=N*N -vsync vfr"+h264+path)
		inGreyAndColour(t, path, func(t *testing.T, frames []pipeline.Frame) {
			showScene(20)(t, frames)
			assert.Equal(t, 10*time.Second, frames[10].Time)
			assert.Equal(t, 32400*time.Millisecond, frames[18].Time)
		})
	}
}

func TestTrimmedVideoStartsAtItsEdit(t *testing.T) {
	inStudio(t)
	film(t, h264+"whole.mp4")
	ffmpeg(t, "-ss 0.5 -i whole.mp4 -c copy a.mp4")
	inGreyAndColour(t, "a.mp4", showScene(15))
}

func TestMuchSoundLosesNoFrame(t *testing.T) {
	inStudio(t)
	film(t, "-f lavfi -i sine=d=60:r=8000 -af asetnsamples=16 -c:a pcm_s16le -vf trim=end_frame=5,setpts=N*12/TB -vsync vfr"+h264+"a.mkv")
	inGreyAndColour(t, "a.mkv", showScene(5))
}

func TestVideoCutShortGivesItsFramesThenAnError(t *testing.T) {
	inStudio(t)
	for path, args := range map[string]string{
		"a.mp4": "-movflags faststart", "a.mkv": "", "live.mkv": "-live 1", "a.avi": "", "a.ts": "", "a.flv": "",
	} {
		film(t, h264+"-g 1 "+args+" "+path)
		cutShort(t, path)
		inGreyAndColour(t, path, func(t *testing.T, frames []pipeline.Frame) {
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
	inGreyAndColour(t, "a.mp4", func(t *testing.T, frames []pipeline.Frame) {
		require.Greater(t, len(frames), 12)
		assert.Greater(t, frames[len(frames)-2].Time, 1500*time.Millisecond)
		assert.ErrorContains(t, frames[len(frames)-1].Err, "of its 20 frames cannot be decoded")
	})
}

func TestChangeOfSizeIsFollowed(t *testing.T) {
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
		inGreyAndColour(t, path, func(t *testing.T, frames []pipeline.Frame) {
			require.Greater(t, len(frames), 20)
			showScene(20)(t, frames[:20])
			for _, f := range frames[20:] {
				require.Equal(t, 128, f.Width)
				require.Greater(t, slices.Min(f.Image.Pix), uint8(220))
			}
			assert.Equal(t, 39, frames[len(frames)-1].Index)
		})
	}
}

func BenchmarkVideo(b *testing.B) {
	inStudio(b)
	ffmpeg(b, "-f lavfi -i testsrc2=1920x1080:d=4,hue=s=0 -preset veryfast -pix_fmt yuv420p a.mp4")
	for _, colour := range []bool{false, true} {
		b.Run(fmt.Sprint("1080p/colour=", colour), func(b *testing.B) {
			var f pipeline.Frame
			frames := 0
			for b.Loop() {
				v := mustOpen(b, "a.mp4", colour)
				for v.Read(b.Context(), &f) == nil {
					frames++
				}
				v.Close()
			}
			b.ReportMetric(float64(frames)/b.Elapsed().Seconds(), "frames/s")
		})
	}
}
