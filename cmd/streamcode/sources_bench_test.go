package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"streamcode/internal/camtest"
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
		measureLatency(b, 1, "--replay --loop "+clip)
	})
	for _, kind := range []camtest.Kind{camtest.HTTP, camtest.RTSPH264} {
		cameras := func(n int, size string) func(*testing.B) {
			return func(b *testing.B) {
				footage, urls := camtest.Film(b, kind, benchFootage(size, 2)), ""
				for range n {
					urls += " " + camtest.Start(b, kind, footage, 30).URL(camtest.Password)
				}
				measureLatency(b, n, urls)
			}
		}
		b.Run("1080p/"+string(kind), cameras(1, "1920x1080"))
		b.Run("4x480p/"+string(kind), cameras(4, "640x480"))
	}
}

// measureLatency counts b.N frames a camera, after each one's first second.
func measureLatency(b *testing.B, cameras int, sources string) {
	const warmUp = 30
	var latencies []float64
	dropped, before := 0, map[string]int{}
	for r := range follow(b, "label -f jsonl "+sources) {
		require.Empty(b, r.Error)
		if r.Frame >= warmUp {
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
