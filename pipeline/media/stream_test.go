package media

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/camtest"
	"streamcode/pipeline"
)

func TestAStreamGivesEachFrameBeforeTheNextArrives(t *testing.T) {
	for kind, codec := range map[camtest.Kind]Codec{camtest.RTSPH264: H264, camtest.RTSPH265: H265} {
		for _, c := range []struct {
			options, pixels string
			reordered       int
		}{
			{"", "gray", 0}, {"", "bgr24", 0}, {"-bf 2", "gray", 2}, {"-pix_fmt yuvj420p", "gray", 0}, {"-pix_fmt yuvj420p", "bgr24", 0}, {"-pix_fmt yuv420p10le", "gray", 0},
		} {
			t.Run(fmt.Sprint(kind, c), func(t *testing.T) {
				footage := camtest.Film(t, kind, "-f lavfi -i testsrc2=d=1.4:s=170x128 "+c.options)
				path := filepath.Join(t.TempDir(), "clip."+strings.TrimPrefix(string(kind), "rtsp-"))
				require.NoError(t, os.WriteFile(path, bytes.Join(footage, nil), 0o600))
				want := camtest.FFmpeg(t, "-i "+path+" -pix_fmt "+c.pixels+" -f rawvideo -")

				var frames []pipeline.Frame
				d, err := NewStreamDecoder(codec, Options{Colour: c.pixels == "bgr24"}, func(f *pipeline.Frame) {
					frames, *f = append(frames, *f), pipeline.Frame{}
				})
				require.NoError(t, err)
				defer d.Close()
				for i, frame := range footage {
					arrived := time.Now()
					require.NoError(t, d.Write(frame, arrived))
					require.NoError(t, d.Flush())
					require.GreaterOrEqual(t, len(frames), i+1-c.reordered, "a frame is held back")
					if c.reordered == 0 {
						require.WithinDuration(t, arrived, frames[i].Captured, 0)
					}
				}
				for i, f := range frames {
					require.Less(t, meanDifference(f.Image.Pix, want), 2.0, "frame %d", i)
					want = want[len(f.Image.Pix):]
				}
			})
		}
	}
}

func TestAStreamMayChangeItsSize(t *testing.T) {
	for kind, codec := range map[camtest.Kind]Codec{camtest.RTSPH264: H264, camtest.RTSPH265: H265} {
		var got, want []uint8
		d, err := NewStreamDecoder(codec, Options{}, func(f *pipeline.Frame) { got = append(got, f.Image.Pix...) })
		require.NoError(t, err)
		for _, options := range []string{"170x128", "64x240", "322x66 -pix_fmt yuvj420p"} {
			footage := camtest.Film(t, kind, "-f lavfi -i testsrc2=d=0.2:s="+options)
			path := filepath.Join(t.TempDir(), "clip."+strings.TrimPrefix(string(kind), "rtsp-"))
			require.NoError(t, os.WriteFile(path, bytes.Join(footage, nil), 0o600))
			want = append(want, camtest.FFmpeg(t, "-i "+path+" -pix_fmt gray -f rawvideo -")...)
			for _, frame := range footage {
				require.NoError(t, d.Write(frame, time.Now()))
			}
		}
		require.NoError(t, d.Flush())
		d.Close()
		require.Len(t, got, len(want), kind)
		require.Less(t, meanDifference(got, want), 0.5, kind)
	}
}

func TestAStreamIsReadPastDamageButNotForEver(t *testing.T) {
	footage, frames := camtest.Film(t, camtest.RTSPH264, "-f lavfi -i testsrc2=d=0.4:s=160x128"), 0
	d, err := NewStreamDecoder(H264, Options{}, func(*pipeline.Frame) { frames++ })
	require.NoError(t, err)
	defer d.Close()
	junk := []byte("\x00\x00\x00\x01\x61\x00\x00\x03\x00\x00\x03")
	for _, frame := range slices.Concat(footage[:3], [][]byte{junk, junk, junk}, footage) {
		require.NoError(t, errors.Join(d.Write(frame, time.Now()), d.Flush()))
	}
	require.Equal(t, 3+len(footage), frames)
	for range maxFruitless {
		require.NoError(t, d.Write(junk, time.Now()))
	}
	require.ErrorContains(t, d.Write(junk, time.Now()), "cannot be decoded")
}
