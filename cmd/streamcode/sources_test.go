package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/camtest"
	"streamcode/pipeline/media"
)

// A liveRecord holds the keys of a record that concern sources.
type liveRecord struct {
	Source, Event, Error, Label string
	Frame, Dropped              int
	Captured                    time.Time
	Latency, Novelty            float64
	Crop                        []int
	Blocks                      struct{ Cols, Rows int }
}

// follow yields the records of a command line as they come, and interrupts it
// when the loop ends. The command must succeed, and show no password.
func follow(t testing.TB, line string) iter.Seq[liveRecord] {
	return func(yield func(liveRecord) bool) {
		ctx, interrupt := context.WithTimeout(t.Context(), 9*time.Minute)
		defer interrupt()
		r, w := io.Pipe()
		go func() {
			var stderr strings.Builder
			assert.Equal(t, exitOK, run(ctx, strings.Fields(line), w, &stderr), "%s", &stderr)
			assert.NotContains(t, stderr.String(), camtest.Password[:3])
			w.Close()
		}()
		wanted := true
		for lines := bufio.NewScanner(r); lines.Scan(); {
			var record liveRecord
			require.NoError(t, json.Unmarshal(lines.Bytes(), &record))
			require.NotContains(t, lines.Text(), camtest.Password[:3])
			if wanted = wanted && yield(record); !wanted {
				interrupt()
			}
		}
	}
}

const testPattern = "-f lavfi -i testsrc2=d=0.4:s=160x128"

func TestCamerasAndFilesRunSideBySide(t *testing.T) {
	t.Chdir(t.TempDir())
	camtest.FFmpeg(t, testPattern+" -pix_fmt yuv420p clip.mp4")
	belt := camtest.Start(t, camtest.RTSPH264, camtest.Film(t, camtest.RTSPH264, testPattern), 50)
	stalled := camtest.Start(t, camtest.HTTP, camtest.Film(t, camtest.HTTP, testPattern), 50)
	capped := camtest.Start(t, camtest.HTTP, camtest.Film(t, camtest.HTTP, "-f lavfi -i color=black:d=0.1"), 50)
	stalled.Stalled.Store(true)

	seen := map[string]int{}
	for r := range follow(t, "label -f jsonl --stall 1s --smooth 1s --overlay seen.avi "+
		belt.URL(camtest.Password)+" "+stalled.URL(camtest.Password)+" "+capped.URL(camtest.Password)+" clip.mp4") {
		assert.Equal(t, r.Source == "clip.mp4", r.Captured.IsZero())
		assert.Equal(t, r.Source == belt.Name() && r.Event == "", r.Latency > 0)
		seen[r.Source+r.Event]++
		if seen["clip.mp4"] == 10 && seen[belt.Name()] > 10 && seen[stalled.Name()+"outage"] > 0 && seen[capped.Name()+"dark"] > 0 {
			break
		}
	}
	require.Zero(t, seen[stalled.Name()]+seen[capped.Name()])
	for _, path := range []string{"seen.avi", "seen-1.avi"} {
		video, err := media.OpenVideo(path, media.Options{})
		require.NoError(t, err)
		require.GreaterOrEqual(t, video.Frames(), 10)
		video.Close()
	}
}

func TestCropScaleAndStride(t *testing.T) {
	t.Chdir(t.TempDir())
	camtest.FFmpeg(t, testPattern+" -pix_fmt gray whole.y4m")
	camtest.FFmpeg(t, "-i whole.y4m -vf crop=96:64:10:20 part.y4m")
	label := func(file, flags string) []liveRecord {
		stdin, err := os.Open(file)
		require.NoError(t, err)
		defer stdin.Close()
		defer func(before *os.File) { os.Stdin = before }(os.Stdin)
		os.Stdin = stdin
		return slices.Collect(follow(t, "label - -f jsonl --blocks "+flags))
	}
	want, got := label("part.y4m", "--scale 2"), label("whole.y4m", "--crop 10,20,96,64 --scale 2 --stride 4")
	require.Len(t, want, 10)
	require.Len(t, got, 3)
	require.Equal(t, 6, got[0].Blocks.Cols)
	for i, r := range got {
		want[4*i].Crop = []int{10, 20, 96, 64}
		require.Equal(t, want[4*i], r)
	}
}

func TestAReaderThatLeavesSpoilsNoFile(t *testing.T) {
	w := newWorkshop(t, 0)
	camtest.FFmpeg(t, "-f lavfi -i testsrc=s=640x480 -frames:v 100 -c:v mjpeg clip.avi") // its records overfill a pipe
	for _, line := range []string{"label -f jsonl --blocks --overlay out/seen.mp4", "encode --out - --descriptors out/points.npy"} {
		log, err := w.shell(`"$STREAMCODE" -q ` + line + " clip.avi | head -n 2 >/dev/null").CombinedOutput()
		require.NoError(t, err)
		assert.Empty(t, string(log))
		files, err := filepath.Glob("out/*")
		require.NoError(t, err)
		assert.Equal(t, []string{"out/seen.mp4"}, files)
	}
}

func TestEventsReachTheBroker(t *testing.T) {
	broker := camtest.StartBroker(t)
	camera := camtest.Start(t, camtest.HTTP, camtest.Film(t, camtest.HTTP, testPattern), 50)
	var events []string
	for r := range follow(t, "label --events --stall 1m --debounce 1h --mqtt "+broker.URL(camtest.Password)+" "+camera.URL(camtest.Password)) {
		assert.Contains(t, <-broker.Messages, `streamcode/events {"source":"`+camera.Name()+`","event":"`+r.Event)
		camera.SetDown(true)
		if events = append(events, r.Event); len(events) == 2 {
			break
		}
	}
	require.Equal(t, []string{"changed", "outage"}, events)
}

func TestWrongSourceFlags(t *testing.T) {
	for _, args := range []string{
		"a --crop 1,2,3", "a --crop 0,0,0,0", "a --scale 0", "a --stride 0", "a --camera-size 640", "a --smooth -1s", "a --events -f csv",
		"a --mqtt admin:secret@localhost", "- -", "ftp://admin:secret@localhost/", "rtsp://admin:secret@",
		"admin:secret@localhost/1", "rtsp:/admin:secret@localhost/1", "a --loop",
	} {
		var output strings.Builder
		require.Equal(t, exitUsage, run(t.Context(), strings.Fields("label "+args), &output, &output), args)
		require.NotContains(t, output.String(), "secret")
	}
}
