package main

import (
	"encoding/json"
	"fmt"
	"image"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"

	"streamcode/cmd/streamcode/internal/teach"
	"streamcode/internal/testkit/camtest"
	"streamcode/plugins"
)

// BenchmarkServe labels cameras at 30 frames a second, while a viewer asks for
// previews as the page does. The model is the embedded one, a taught one of the default
// preset, or a detector whose defects are kept. An iteration is a frame: run it with -benchtime 600x.
func BenchmarkServe(b *testing.B) {
	masks := func(cameras int, size string) func(*testing.B) {
		return func(b *testing.B) {
			s := serveClip(b, cameras, size)
			for stripe := range 5 {
				s.teachStripe(stripe)
			}
			s.measure(b, cameras)
		}
	}
	b.Run("1080p", func(b *testing.B) { serveClip(b, 1, "1920x1080").measure(b, 1) })
	b.Run("1080p-taught", masks(1, "1920x1080"))
	b.Run("4x480p-taught", masks(4, "640x480"))
	b.Run("1080p-defects", func(b *testing.B) {
		filmLargeBelt(b)
		startServe(b, "belt.mp4 --keep kept"+withBeltModel).measure(b, 1)
	})
}

// measure reports the latency, the processor time and the peak memory of the server with a viewer.
func (s *served) measure(b *testing.B, cameras int) {
	process, err := procfs.NewProc(s.Process.Pid)
	require.NoError(b, err)
	before, err := process.Stat()
	require.NoError(b, err)
	start, previews, frames := time.Now(), s.view(), 0
	measureLatency(b, cameras, func(yield func(liveRecord) bool) {
		s.records()(func(r servedRecord) bool {
			frames++
			return yield(r.liveRecord)
		})
	})
	after, err := process.Stat()
	require.NoError(b, err)
	status, err := process.NewStatus()
	require.NoError(b, err)
	b.ReportMetric(float64(previews.Load())/time.Since(start).Seconds(), "previews/s")
	b.ReportMetric(1000*(after.CPUTime()-before.CPUTime())/float64(frames), "cpu-ms/frame")
	b.ReportMetric(float64(status.VmHWM)/1e6, "peak-MB")
	b.ReportMetric(float64(status.VmRSS)/1e6, "end-MB")
}

// BenchmarkTeach times a stroke on a 1080p stream, from the request to the first
// record of the retrained model. Each iteration adds a frame, a fifth of which is
// painted with one of five classes: run it with -benchtime 20x.
func BenchmarkTeach(b *testing.B) {
	s := serveClip(b, 1, "1920x1080")
	s.view()
	var worst time.Duration
	for i := 0; b.Loop(); i++ {
		worst = max(worst, s.teachStripe(i%5))
	}
	b.ReportMetric(worst.Seconds(), "worst-s")
}

// BenchmarkPost times POST /api/label with the embedded model. An iteration is a JPEG.
func BenchmarkPost(b *testing.B) {
	for _, size := range []image.Point{{256, 256}, {1920, 1080}, {4000, 3000}} {
		b.Run(fmt.Sprintf("%dx%d", size.X, size.Y), func(b *testing.B) {
			picture := oneJPEG(b, size)
			b.Chdir(b.TempDir())
			s := startServe(b, "")
			for b.Loop() {
				s.ask("POST /api/label", picture)
			}
		})
	}
}

func oneJPEG(b *testing.B, size image.Point) []byte {
	file, err := os.ReadFile(filepath.Join(jpegTree(b, 1, size.X, size.Y), "roll-000/IMG_000000.jpg"))
	require.NoError(b, err)
	return file
}

// teachStripe paints a class on one of five stripes of a new frame, and returns
// the time until a record comes from the retrained model.
func (s *served) teachStripe(stripe int) time.Duration {
	var example struct {
		ID            string
		Width, Height int
	}
	require.NoError(s.t, json.Unmarshal(s.ask("POST /api/sources/0/freeze", nil), &example))
	require.NoError(s.t, json.Unmarshal(s.ask("GET /api/examples/"+example.ID, nil), &example))
	grid, stroke := plugins.Grid{Width: example.Width, Height: example.Height}, teach.Stroke{Class: fmt.Sprint("stripe ", stripe)}
	for block := range grid.Len() {
		if block%grid.Cols()*5/grid.Cols() == stripe {
			stroke.Blocks = append(stroke.Blocks, block)
		}
	}
	body, err := json.Marshal([]teach.Stroke{stroke})
	require.NoError(s.t, err)

	start := time.Now()
	s.ask("POST /api/examples/"+example.ID+"/paint", body)
	var trained time.Time
	for r := range s.records() {
		if !trained.IsZero() && r.Captured.After(trained) {
			break
		}
		if state := s.state(); trained.IsZero() && state.Taught && !state.Training {
			trained = time.Now()
		}
	}
	return time.Since(start)
}

// serveClip replays copies of a clip.
func serveClip(b *testing.B, copies int, size string) *served {
	footage := benchFootage(size, 10)
	b.Chdir(b.TempDir())
	camtest.FFmpeg(b, footage+" -pix_fmt yuv420p -preset veryfast clip.mp4")
	return startServe(b, strings.Repeat(" clip.mp4", copies))
}

// view asks for the previews of the first source until the server stops, and counts them.
func (s *served) view() *atomic.Int64 {
	previews := new(atomic.Int64)
	go func() {
		for preview := (struct{ Serial string }{}); ; {
			response, err := http.Get(s.url + "/api/sources/0/view?seen=" + preview.Serial)
			if err != nil {
				return
			}
			if json.NewDecoder(response.Body).Decode(&preview) == nil {
				previews.Add(1)
			}
			response.Body.Close()
		}
	}()
	return previews
}
