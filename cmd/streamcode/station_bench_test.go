package main

import (
	"bufio"
	"fmt"
	"image"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"streamcode/cmd/streamcode/internal/event"
	"streamcode/cmd/streamcode/internal/keep"
	"streamcode/internal/testkit/camtest"
)

// filmLargeBelt writes belt.mp4, two seconds of 1080p in which a defect passes, and
// belt.model. That is taught from a clean belt, through the same compression.
func filmLargeBelt(b *testing.B) {
	b.Chdir(b.TempDir())
	require.NoError(b, os.Mkdir("good", 0o777))
	view := image.Pt(1920, 1080)
	for path, belt := range map[string]*belt{"good/clean.mp4": newBelt(view, 61, 60), "belt.mp4": newBelt(view, 64, 60, image.Pt(2200, 500))} {
		belt.film(b, "belt.y4m")
		camtest.FFmpeg(b, "-i belt.y4m -pix_fmt yuv420p -preset veryfast -tune zerolatency -b:v 16M "+path)
	}
	var log strings.Builder
	require.Equal(b, exitOK, run(b.Context(), strings.Fields("train good --preset fast --out belt.model"), &log, &log), "%s", &log)
}

// BenchmarkDefectEvent times the event of a defect from its frame's arrival, as
// serve inspects 1080p at 30 frames a second with --keep. An iteration is a
// defect, and one passes every two seconds: run it with -benchtime 30x.
func BenchmarkDefectEvent(b *testing.B) {
	filmLargeBelt(b)
	var delays []time.Duration
	for r := range follow(b, "serve belt.mp4 --listen 127.0.0.1:0 --events --keep kept"+withBeltModel) {
		if r.Event == event.Defect {
			delays = append(delays, time.Since(r.Captured))
		}
		if len(delays) == b.N {
			break
		}
	}
	slices.Sort(delays)
	require.GreaterOrEqual(b, len(checkKept(b, "kept")), b.N)
	b.ReportMetric(delays[b.N/2].Seconds()*1000, "median-ms")
	b.ReportMetric(delays[b.N-1].Seconds()*1000, "worst-ms")
}

// BenchmarkWatch times a 1080p JPEG from its arrival in a watched folder to its
// record, with the embedded model. An iteration is a file.
func BenchmarkWatch(b *testing.B) {
	picture := oneJPEG(b, image.Pt(1920, 1080))
	b.Chdir(b.TempDir())
	arrive := func(i int) { require.NoError(b, os.WriteFile(fmt.Sprint(i, ".jpg"), picture, 0o666)) }
	arrive(0) // its record shows that the watching has begun
	files := 1
	for r := range follow(b, "label . --watch --format jsonl") {
		require.Empty(b, r.Error)
		if !b.Loop() {
			break
		}
		arrive(files)
		files++
	}
}

// BenchmarkSoak has serve inspect 200,000 small frames of a camera that comes
// and goes. In the first half it is killed ten times, each soon after a defect.
// The second half is one run, whose memory is reported. Run it with -benchtime 1x.
func BenchmarkSoak(b *testing.B) {
	const frames, kills = 200_000, 10
	view := image.Pt(128, 96)
	teachBelt(b, view, 30)
	newBelt(view, 8, 120, image.Pt(200, 10), image.Pt(620, 70)).film(b, "belt.y4m")
	s := &soak{B: b, camera: camtest.Start(b, camtest.HTTP, camtest.Film(b, camtest.HTTP, "-i belt.y4m"), 1000)}
	for kill := range kills {
		s.start()
		s.inspect(frames / 2 / kills)
		s.kill(time.Duration(kill) * time.Millisecond)
	}
	s.start()
	for part := range 10 {
		s.inspect(frames / 2 / 10)
		if part%3 == 0 {
			b.ReportMetric(s.metric("process_resident_memory_bytes")/1e6, fmt.Sprintf("MB-at-%d0%%", part+1))
		}
	}
	s.kill(0)
	b.ReportMetric(float64(s.signalled), "defects")
	b.ReportMetric(float64(len(s.kept)), "kept-at-end")
	b.ReportMetric(float64(s.inFlight), "unsaved-at-kills")
}

// A soak is a station that is killed and started again.
type soak struct {
	*testing.B
	camera *camtest.Camera

	process *exec.Cmd
	url     string
	defects chan string // IDs

	kept                []keep.Defect
	signalled, inFlight int
}

func (s *soak) start() {
	self, err := os.Executable()
	require.NoError(s, err)
	line := "serve --listen 127.0.0.1:0 --events --keep kept --keep-limit 20MB" + withBeltModel + s.camera.URL(camtest.Password)
	s.process = exec.CommandContext(s.Context(), self, strings.Fields(line)...)
	s.process.Env = append(os.Environ(), beStreamcode+"=1")
	output, err := s.process.StdoutPipe()
	require.NoError(s, err)
	s.process.Stderr = s.process.Stdout
	require.NoError(s, s.process.Start())

	url, defects := make(chan string, 1), make(chan string, 1<<20)
	go func() {
		defer close(defects)
		defer close(url)
		for lines := bufio.NewScanner(output); lines.Scan(); {
			if _, address, ok := strings.Cut(lines.Text(), "serving "); ok {
				url <- address
			} else if _, rest, ok := strings.Cut(lines.Text(), `"id":"`); ok {
				id, _, _ := strings.Cut(rest, `"`)
				defects <- id
			}
		}
	}()
	s.url, s.defects = <-url, defects
}

// metric returns the first value of that name, or 0.
func (s *soak) metric(name string) float64 {
	response, err := http.Get(s.url + "metrics")
	require.NoError(s, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(s, err)
	for line := range strings.Lines(string(text)) {
		if fields := strings.Fields(line); strings.HasPrefix(line, name) {
			value, err := strconv.ParseFloat(fields[len(fields)-1], 64)
			require.NoError(s, err)
			return value
		}
	}
	return 0
}

// inspect waits until so many more frames are labelled, with an outage in the middle.
func (s *soak) inspect(frames int) {
	wait := func(name string, more float64) {
		for goal := s.metric(name) + more; s.metric(name) < goal; {
			time.Sleep(200 * time.Millisecond)
		}
	}
	wait("streamcode_frames_total", float64(frames/2))
	s.camera.SetDown(true)
	time.Sleep(300 * time.Millisecond)
	s.camera.SetDown(false)
	wait("streamcode_frames_total", float64(frames/2))
	require.Positive(s, s.metric("streamcode_outages_total"))
}

// kill ends the station a moment after its next defect, and checks what it has kept.
func (s *soak) kill(delay time.Duration) {
	var want []string
	for _, d := range s.kept {
		want = append(want, d.ID)
	}
	for range len(s.defects) + 1 {
		want = append(want, <-s.defects)
	}
	visible, err := os.ReadDir("kept")
	require.NoError(s, err)
	time.Sleep(delay)
	require.NoError(s, s.process.Process.Kill())
	for id := range s.defects {
		want = append(want, id)
	}
	require.Error(s, s.process.Wait())
	s.signalled += len(want) - len(s.kept)

	// Only the oldest may have made room, and only the newest may have been on their way.
	s.kept = checkKept(s, "kept")
	first := slices.Index(want, s.kept[0].ID)
	for i, d := range s.kept {
		require.Equal(s, want[first+i], d.ID)
	}
	require.LessOrEqual(s, visible[len(visible)-1].Name(), s.kept[len(s.kept)-1].ID)
	s.inFlight += len(want) - first - len(s.kept)
}
