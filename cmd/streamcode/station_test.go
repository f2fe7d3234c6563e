package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"streamcode/cmd/streamcode/internal/event"
	"streamcode/cmd/streamcode/internal/keep"
	"streamcode/internal/testkit/camtest"
	"streamcode/internal/testkit/texture"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/plugins"
)

// A belt is a strip of one surface, of which a camera sees a part.
type belt struct {
	view  image.Point
	speed int // pixels a frame
	strip plugins.Image
}

// newBelt returns a belt for so many frames, with a dark spot at each of the defects.
func newBelt(view image.Point, speed, frames int, defects ...image.Point) *belt {
	b := &belt{view, speed, texture.Draw(1, view.X+speed*(frames-1), view.Y, 1000)}
	spot := plugins.Image{Format: plugins.Grey, Width: 16, Height: 16, Pix: make([]uint8, 16*16)}
	for _, at := range defects {
		texture.Paste(&b.strip, &spot, at.X, at.Y)
	}
	return b
}

func (b *belt) frame(i int) *plugins.Image {
	img := new(plugins.Image)
	pipeline.Resize(img, &b.strip, image.Rectangle{Max: b.view}.Add(image.Pt(b.speed*i, 0)), b.view)
	return img
}

// film writes all the belt's frames to a Y4M file.
func (b *belt) film(t testing.TB, path string) {
	video := fmt.Appendf(nil, "YUV4MPEG2 W%d H%d F30:1 Ip A1:1 Cmono XCOLORRANGE=FULL\n", b.view.X, b.view.Y)
	for i := range (b.strip.Width-b.view.X)/b.speed + 1 {
		video = append(append(video, "FRAME\n"...), b.frame(i).Pix...)
	}
	require.NoError(t, os.WriteFile(path, video, 0o666))
}

// teachBelt moves to a new folder, and trains belt.model there.
func teachBelt(t testing.TB, view image.Point, pictures int) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("parts/good", 0o777))
	for i := range pictures {
		img := texture.Draw(1, view.X, view.Y, uint64(i))
		require.NoError(t, media.WritePicture(fmt.Sprintf("parts/good/%d.png", i), &img))
	}
	var log strings.Builder
	require.Equal(t, exitOK, run(t.Context(), strings.Fields("train parts --preset fast --out belt.model"), &log, &log), "%s", &log)
}

var smallView = image.Pt(192, 128)

// A clear spot is far above this threshold, and no good frame is.
const withBeltModel = " --model belt.model --threshold 1.5 "

func defectsIn(t *testing.T, lines string) []event.Event {
	return slices.DeleteFunc(decodeLines[event.Event](t, lines), func(e event.Event) bool { return e.Kind != event.Defect })
}

// checkKept returns the records in a folder of defects, oldest first, and fails if any defect is not whole.
func checkKept(t testing.TB, folder string) (defects []keep.Defect) {
	folders, err := filepath.Glob(folder + "/[0-9]*")
	require.NoError(t, err)
	for _, folder := range folders {
		var d keep.Defect
		record, err := os.ReadFile(filepath.Join(folder, "record.json"))
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(record, &d))
		for _, name := range []string{d.Picture, keep.Marked} {
			require.NoError(t, media.ReadPicture(filepath.Join(folder, name), media.Options{}, new(pipeline.Frame)))
		}
		defects = append(defects, d)
	}
	return defects
}

// startLine starts a command line as a process, and returns it with a function that waits for its next defect.
func (w workshop) startLine(line string) (*exec.Cmd, func() event.Event) {
	cmd := w.shell(line)
	stdout, err := cmd.StdoutPipe()
	require.NoError(w, err)
	cmd.Stderr = new(bytes.Buffer)
	require.NoError(w, cmd.Start())
	lines := bufio.NewScanner(stdout)
	return cmd, func() event.Event {
		for lines.Scan() {
			if defects := defectsIn(w.T, lines.Text()); len(defects) > 0 {
				return defects[0]
			}
		}
		require.FailNow(w, "the run has ended", "%v: %s", cmd.Wait(), cmd.Stderr)
		return event.Event{}
	}
}

func TestALine(t *testing.T) {
	teachBelt(t, smallView, 30)
	line := newBelt(smallView, 12, 70, image.Pt(300, 10), image.Pt(348, 100), image.Pt(720, 10))
	line.film(t, "belt.y4m")
	good, bad := *line.frame(0), *line.frame(20)

	t.Run("signals and keeps each defect of a video once", func(t *testing.T) {
		w, broker := workshop{t}, camtest.StartBroker(t)
		out, _ := w.expect(exitOK, "label belt.y4m --events --smooth 5s --debounce 1h --keep kept --mqtt "+broker.URL(camtest.Password)+withBeltModel)
		defects, kept := defectsIn(t, out), checkKept(t, "kept")
		require.Len(t, defects, 3)
		require.Len(t, kept, 3)
		for i, entered := range []int{10, 14, 45} {
			require.InDelta(t, entered, *defects[i].Frame, 1)
			require.Equal(t, defects[i], kept[i].Event)
			require.Len(t, kept[i].Boxes(), 1)
			require.InDelta(t, entered+6, kept[i].Later.Frame, 1, "when it is two blocks from the edge")
			require.FileExists(t, "kept/"+kept[i].ID+"/"+keep.Later)

			img, err := png.Decode(strings.NewReader(w.read("kept/" + kept[i].ID + "/picture.png")))
			require.NoError(t, err)
			var f pipeline.Frame
			f.SetImage(img)
			require.Equal(t, line.frame(*defects[i].Frame).Pix, f.Image.In(plugins.Grey, new(plugins.Image)).Pix)
		}
		for printed := range strings.Lines(out) {
			require.Equal(t, "streamcode/events "+strings.TrimSpace(printed), <-broker.Messages)
		}
	})

	t.Run("learns the whole passage of a defect from its review", func(t *testing.T) {
		w := workshop{t}
		s := startServe(t, "belt.y4m --replay=false --examples reviewed"+withBeltModel)
		var list struct{ Defects []keep.Defect }
		require.Eventually(t, func() bool {
			passed := strings.Contains(string(s.ask("GET /api/state", nil)), `"frames":70`)
			return passed && json.Unmarshal(s.ask("GET /api/defects", nil), &list) == nil && len(list.Defects) == 3
		}, browserPatience, 50*time.Millisecond)
		s.ask("POST /api/defects/"+list.Defects[0].ID+"/review", []byte(`{"review": "fine"}`))
		w.write("reviewed.model", string(s.ask("GET /api/model", nil)))
		out, _ := w.expect(exitOK, "label belt.y4m --events --model reviewed.model")
		for _, d := range defectsIn(t, out) {
			require.Less(t, *d.Frame, 44, "the last defect was fine")
		}
	})

	t.Run("takes each failed picture for one defect", func(t *testing.T) {
		w := workshop{t}
		for i, img := range []plugins.Image{bad, bad, good, bad} {
			w.grey(fmt.Sprintf("stills/%d.png", i), img)
		}
		out, _ := w.expect(exitOK, "label stills --events --keep kept-stills"+withBeltModel)
		require.Len(t, defectsIn(t, out), 3)
		last := checkKept(t, "kept-stills")[2]
		require.Len(t, last.Boxes(), 2)
		require.Equal(t, w.read("stills/3.png"), w.read("kept-stills/"+last.ID+"/picture.png"))
	})

	t.Run("goes on when nothing can be written", func(t *testing.T) {
		out, err := workshop{t}.shell(`ulimit -f 1; "$STREAMCODE" label belt.y4m --events --keep full` + withBeltModel).CombinedOutput()
		require.NoError(t, err, "%s", out)
		require.Equal(t, 3, strings.Count(string(out), `"event":"defect"`))
		require.Equal(t, 1, strings.Count(string(out), "cannot keep defects"))
		left, err := os.ReadDir("full")
		require.NoError(t, err)
		require.Empty(t, left)
	})

	t.Run("watches a folder across a restart", func(t *testing.T) {
		w := workshop{t}
		w.grey("incoming/1.png", bad)
		for _, name := range []string{"incoming/1.png", "incoming/3.png"} {
			cmd, next := w.startLine(`exec "$STREAMCODE" label incoming --watch --events` + withBeltModel)
			require.Equal(t, name, next().Source)
			whole, arriving := w.read(name), name+".png"
			w.write(arriving, whole[:len(whole)/2])
			w.grey(name+"-between.png", bad)
			require.Equal(t, name+"-between.png", next().Source)
			w.write(arriving, whole)
			require.Equal(t, arriving, next().Source)
			require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
			require.NoError(t, cmd.Wait(), "%s", cmd.Stderr)
			if name == "incoming/1.png" {
				w.grey("incoming/3.png", bad)
			}
		}
	})

	t.Run("runs from a settings file, and leaves a will", func(t *testing.T) {
		w, broker := workshop{t}, camtest.StartBroker(t)
		camera := camtest.Start(t, camtest.HTTP, camtest.Film(t, camtest.HTTP, "-i belt.y4m"), 30)
		w.write("station.conf", fmt.Sprintf("\ufeff# A belt\r\nsource = %s\r\nmqtt=\"%s/belt\"\r\nevents = true\r\nthreshold = 99\r\n",
			camera.URL(camtest.Password), broker.URL(camtest.Password)))
		cmd, next := w.startLine(`exec "$STREAMCODE" serve --listen 127.0.0.1:0 --settings station.conf` + withBeltModel)
		require.Equal(t, camera.Name(), next().Source)
		await := func(part string) {
			for !strings.Contains(<-broker.States, part) { //nolint:revive // a heartbeat may come between
			}
		}
		await(`"state":"online"`)
		camera.SetDown(true)
		await(`"state":"fault","faults":{"` + camera.Name() + `":"outage"}`)
		require.NoError(t, cmd.Process.Kill())
		require.Error(t, cmd.Wait())
		await("offline")
		require.JSONEq(t, `{"state":"offline","reason":"lost"}`, broker.Retained(t, "belt/state"))
		require.NotContains(t, fmt.Sprint(cmd.Stderr), camtest.Password)
	})
}

func TestWrongStationFlags(t *testing.T) {
	w := newWorkshop(t, 1)
	for line, want := range map[string]string{
		"label photos --keep kept":                                "one class",
		"label photos --keep-limit 1GB":                           "needs --keep",
		"label photos --keep kept --keep-limit 500":               "like 500MB",
		"label photos/0/0000.png --watch":                         "a folder",
		"serve photos --listen 127.0.0.1:0 --keep photos/defects": "input folder",
	} {
		_, log := w.expect(exitUsage, line)
		require.Contains(t, log, want)
	}
	for _, settings := range []string{"rtsp://admin:secret@belt/1?a=b", "stride = secret", "mqtt = admin:secret@localhost", "source = ftp://admin:secret@localhost"} {
		w.write("station.conf", settings)
		_, log := w.expect(exitUsage, "serve photos --listen 127.0.0.1:0 --settings station.conf")
		require.NotContains(t, log, "secret")
	}
}
