package media

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"streamcode/internal/camtest"
	"streamcode/pipeline"
	"streamcode/plugins"
)

func TestAStreamGivesEachFrameBeforeTheNextArrives(t *testing.T) {
	for kind, codec := range map[camtest.Kind]Codec{camtest.RTSPH264: H264, camtest.RTSPH265: H265} {
		for options, reordered := range map[string]int{"": 0, "-bf 2": 2} {
			t.Run(string(kind)+options, func(t *testing.T) {
				footage := camtest.Film(t, kind, "-f lavfi -i testsrc2=d=2:s=160x128 "+options)
				path := filepath.Join(t.TempDir(), "clip."+strings.TrimPrefix(string(kind), "rtsp-"))
				require.NoError(t, os.WriteFile(path, bytes.Join(footage, nil), 0o600))
				want := camtest.FFmpeg(t, "-i "+path+" -pix_fmt gray -f rawvideo -")

				frames := make(chan pipeline.Frame, 100)
				d, err := NewStreamDecoder(codec, Options{}, func(img *plugins.Image, arrived time.Time) {
					frames <- pipeline.Frame{Image: *img, Captured: arrived}
					*img = plugins.Image{}
				})
				require.NoError(t, err)
				defer d.Close()
				for i, frame := range footage {
					arrived := time.Now()
					require.NoError(t, d.Write(frame, arrived))
					require.NoError(t, d.Flush())
					if i < reordered {
						continue
					}
					select {
					case f := <-frames:
						require.Less(t, meanDifference(f.Image.Pix, want), 2.0, "frame %d", i)
						if want = want[len(f.Image.Pix):]; reordered == 0 {
							require.WithinDuration(t, arrived, f.Captured, (primers+2)*tick)
						}
					case <-time.After(20 * time.Second):
						require.FailNow(t, "a frame is held back", "frame %d", i)
					}
				}
			})
		}
	}
}
