package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"streamcode/cmd/streamcode/internal/teach"
	"streamcode/internal/testkit/camtest"
	"streamcode/plugins"
)

// BenchmarkServe labels cameras at 30 frames a second, with a taught model of the
// default preset, while a viewer asks for previews as the page does.
// An iteration is a frame: run it with -benchtime 600x.
func BenchmarkServe(b *testing.B) {
	measure := func(cameras int, size string) func(*testing.B) {
		return func(b *testing.B) {
			s, previews := serveClip(b, cameras, size)
			for stripe := range 5 {
				s.teachStripe(stripe)
			}
			start, before := time.Now(), previews.Load()
			measureLatency(b, cameras, func(yield func(liveRecord) bool) {
				s.records()(func(r servedRecord) bool { return yield(r.liveRecord) })
			})
			b.ReportMetric(float64(previews.Load()-before)/time.Since(start).Seconds(), "previews/s")
		}
	}
	b.Run("1080p", measure(1, "1920x1080"))
	b.Run("4x480p", measure(4, "640x480"))
}

// BenchmarkTeach times a stroke on a 1080p stream, from the request to the first
// record of the retrained model. Each iteration adds a frame, a fifth of which is
// painted with one of five classes: run it with -benchtime 20x.
func BenchmarkTeach(b *testing.B) {
	s, _ := serveClip(b, 1, "1920x1080")
	var worst time.Duration
	for i := 0; b.Loop(); i++ {
		worst = max(worst, s.teachStripe(i%5))
	}
	b.ReportMetric(worst.Seconds(), "worst-s")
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
		if trained.IsZero() && strings.Contains(string(s.ask("GET /api/state", nil)), `"taught":true,"threshold":1,"training":false`) {
			trained = time.Now()
		}
	}
	return time.Since(start)
}

// serveClip replays copies of a clip to a viewer, and counts its previews.
func serveClip(b *testing.B, copies int, size string) (s *served, previews *atomic.Int64) {
	footage := benchFootage(size, 10)
	b.Chdir(b.TempDir())
	camtest.FFmpeg(b, footage+" -pix_fmt yuv420p -preset veryfast clip.mp4")
	s, previews = startServe(b, strings.Repeat(" clip.mp4", copies)), new(atomic.Int64)
	for range s.records() {
		break
	}
	go func() {
		for view := (struct{ Serial int }{}); ; {
			response, err := http.Get(fmt.Sprint(s.url, "/api/sources/0/view?seen=", view.Serial))
			if err != nil {
				return // the server has stopped
			}
			if json.NewDecoder(response.Body).Decode(&view) == nil {
				previews.Add(1)
			}
			response.Body.Close()
		}
	}()
	return s, previews
}
