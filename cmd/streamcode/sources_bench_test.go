package main

import (
	"cmp"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/camtest"
)

// benchFootage returns ffmpeg's arguments for some of the video $CLIP, or else of a test pattern.
func benchFootage(size string, seconds int) string {
	input := "-f lavfi -i testsrc2=r=30:s=" + size
	if clip := os.Getenv("CLIP"); clip != "" {
		input = "-i " + clip
	}
	return fmt.Sprintf("%s -t %d -s %s", input, seconds, size)
}

// BenchmarkLive labels cameras at 30 frames a second. An iteration is a frame,
// so run it with -benchtime 600x or so.
func BenchmarkLive(b *testing.B) {
	b.Run("1080p/replay", func(b *testing.B) {
		clip := cmp.Or(os.Getenv("CLIP"), filepath.Join(b.TempDir(), "clip.mp4"))
		if os.Getenv("CLIP") == "" {
			camtest.FFmpeg(b, benchFootage("1920x1080", 30)+" -preset veryfast "+clip)
		}
		measureLatency(b, 1, follow(b, "label -f jsonl --replay --loop "+clip))
	})
	cameras := func(n int, kind camtest.Kind, input string) func(*testing.B) {
		return func(b *testing.B) {
			footage, urls := camtest.Film(b, kind, input), ""
			for range n {
				urls += " " + camtest.Start(b, kind, footage, 30).URL(camtest.Password)
			}
			measureLatency(b, n, follow(b, "label -f jsonl"+urls))
		}
	}
	for _, kind := range []camtest.Kind{camtest.HTTP, camtest.RTSPH264} {
		b.Run("1080p/"+string(kind), cameras(1, kind, benchFootage("1920x1080", 2)))
		b.Run("4x480p/"+string(kind), cameras(4, kind, benchFootage("640x480", 2)))
	}
	// A camera's limit on its bit rate bounds its key frames, and so the time to decode them.
	b.Run("1080p/rtsp-h264-4Mbit", cameras(1, camtest.RTSPH264, benchFootage("1920x1080", 2)+" -maxrate 4M -bufsize 2M"))
}

// measureLatency counts b.N frames a camera, after each one's first second.
func measureLatency(b *testing.B, cameras int, records iter.Seq[liveRecord]) {
	const warmUp = 30
	var latencies []float64
	dropped, seen, before := 0, map[string]int{}, map[string]int{}
	for r := range records {
		require.Empty(b, r.Error)
		if seen[r.Source]++; seen[r.Source] > warmUp {
			latencies, dropped = append(latencies, 1000*r.Latency), dropped+r.Dropped-before[r.Source]
			if len(latencies)%cameras == 0 && !b.Loop() {
				break
			}
		}
		before[r.Source] = r.Dropped
	}
	slices.Sort(latencies)
	b.ReportMetric(float64(dropped), "dropped")
	b.ReportMetric(latencies[len(latencies)/2], "p50-ms")
	b.ReportMetric(latencies[len(latencies)*99/100], "p99-ms")
}

// BenchmarkEndurance labels small frames as fast as they come, and cuts the
// connection after each thousand, which is an iteration: run it with -benchtime 100x.
// It compares what the process holds after the tenth and the last, on Linux.
func BenchmarkEndurance(b *testing.B) {
	for _, kind := range []camtest.Kind{camtest.HTTP, camtest.RTSPH264} {
		b.Run(string(kind), func(b *testing.B) {
			camera := camtest.Start(b, kind, camtest.Film(b, kind, benchFootage("160x128", 2)), 2000)
			frames := 0
			for r := range follow(b, "label -f jsonl --smooth 1s "+camera.URL(camtest.Password)) {
				if r.Label == "" {
					continue
				}
				if frames++; frames%1000 != 0 {
					continue
				}
				if frames == 10_000 {
					defer reportHoldings(b, "early")()
				}
				if !b.Loop() {
					reportHoldings(b, "late")()
					break
				}
				camera.SetDown(false)
			}
		})
	}
}

// reportHoldings measures the process now, and returns a function that reports it.
func reportHoldings(b *testing.B, when string) func() {
	debug.FreeOSMemory()
	statm, err := os.ReadFile("/proc/self/statm")
	require.NoError(b, err)
	var size, resident int
	_, err = fmt.Sscan(string(statm), &size, &resident)
	require.NoError(b, err)
	files, err := os.ReadDir("/proc/self/fd")
	require.NoError(b, err)
	goroutines := runtime.NumGoroutine()
	return func() {
		b.ReportMetric(float64(resident*os.Getpagesize())/(1<<20), when+"-MiB")
		b.ReportMetric(float64(len(files)), when+"-files")
		b.ReportMetric(float64(goroutines), when+"-goroutines")
	}
}
