package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"iter"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/camtest"
	"streamcode/models"
)

// A served is a process that runs streamcode serve.
type served struct {
	*exec.Cmd
	t   testing.TB
	url string
}

func startServe(t testing.TB, line string) *served {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, strings.Fields("serve --listen 127.0.0.1:0 "+line)...)
	cmd.Env = append(os.Environ(), beStreamcode+"=1", tokenVariable+"=")
	stderr, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if found := regexp.MustCompile(`serving (http://\S+)/`).FindStringSubmatch(lines.Text()); found != nil {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return &served{cmd, t, found[1]}
		}
		t.Log(lines.Text())
	}
	require.FailNow(t, "serve did not start")
	return nil
}

// ask returns the answer to a request such as "GET /", which must succeed.
func (s *served) ask(line string, body []byte) []byte {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, bytes.NewReader(body))
	require.NoError(s.t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	require.Equal(s.t, http.StatusOK, response.StatusCode, "%s: %s", line, answer)
	return answer
}

type servedRecord struct {
	liveRecord
	Shares map[string]float64
}

// records yields the stream of records, for a few minutes at most.
func (s *served) records() iter.Seq[servedRecord] {
	return func(yield func(servedRecord) bool) {
		response, err := (&http.Client{Timeout: 5 * time.Minute}).Get(s.url + "/api/records")
		require.NoError(s.t, err)
		defer response.Body.Close()
		for decoder := json.NewDecoder(response.Body); ; {
			var r servedRecord
			if require.NoError(s.t, decoder.Decode(&r)); !yield(r) {
				return
			}
		}
	}
}

// A tab is a page in headless Chromium. Its methods wait for what they need.
type tab struct{ *rod.Page }

func openTab(t *testing.T, url string) tab {
	program, found := launcher.LookPath()
	require.True(t, found, "this test needs Chromium: run make setup-test")
	chromium := launcher.New().Bin(program).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update")
	control, err := chromium.Launch()
	require.NoError(t, err)
	t.Cleanup(func() { chromium.Kill(); chromium.Cleanup() })
	browser := rod.New().ControlURL(control).Timeout(8 * time.Minute).WithPanic(func(v any) { t.Fatal(v) }).MustConnect()
	page := browser.MustPage().MustSetViewport(1280, 800, 1, false)
	page.MustEvalOnNewDocument(`window.faults = []
		for (const type of ["error", "unhandledrejection", "securitypolicyviolation"])
			addEventListener(type, (e) => faults.push(String(e.message ?? e.reason ?? e.blockedURI)))`)
	return tab{page.MustNavigate(url)}
}

func (p tab) click(selector string) { p.MustElement(selector + ":enabled").MustClick() }

// await waits until the text of an element matches a regular expression.
func (p tab) await(selector, pattern string) {
	p.MustWait(`(s, p) => RegExp(p).test(document.querySelector(s)?.innerText.replace(/\s+/g, " "))`, selector, pattern)
}

// paint names a class, and drags the brush down a column of blocks of the sample picture.
func (p tab) paint(class string, column float64) {
	p.MustElement("#name").MustInput(class)
	p.click("#naming button")
	box := p.MustElement("#picture").MustScrollIntoView().MustShape().Box()
	block := min(box.Width/30, box.Height/16)
	x, y := box.X+box.Width/2+(column+0.5-15)*block, box.Y+box.Height/2
	p.Mouse.MustMoveTo(x, y-5.5*block).MustDown("left").MustMoveTo(x, y+5.5*block).MustUp("left")
}

func TestTeachingInABrowser(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts Chromium")
	}
	mosaic, err := filepath.Abs("../../samples/mosaic.png") // brick, grass and gravel
	require.NoError(t, err)
	w := newWorkshop(t, 0)
	w.write("mosaic.png", w.read(mosaic))
	camtest.FFmpeg(t, "-loop 1 -r 10 -i mosaic.png -t 1 -pix_fmt yuv420p belt.mp4")
	s := startServe(t, "belt.mp4 --stall 5m")
	p := openTab(t, s.url)
	p.await("#status", "LIVE")
	p.await("#about", "Painting starts a new model")

	const wall = "<img src=x>/../wall"
	p.click("#freeze")
	p.await("#verdict", "Frozen")
	form := func() int { return p.MustEval(`() => document.querySelector("#naming").offsetTop`).Int() }
	top := form()
	p.paint(wall, 4)
	p.paint("lawn", 14)
	p.paint("mistake", 24)
	p.await("#brushes", wall+" 42 blocks × lawn 42 blocks × mistake 42 blocks")
	assert.Equal(t, top, form(), "the form stays under the pointer when a stroke is saved")
	p.await("#legend", "mistake [1-5][0-9]%")
	p.click("#undo")
	p.await("#legend", "^"+wall+" [1-5][0-9]% lawn [0-9]+% unknown")

	p.click("#freeze")
	p.await("#verdict", "% sure")
	p.click("#measure")
	p.MustElement("#measure:enabled")
	assert.NotContains(t, string(s.ask("GET /api/state", nil)), `"threshold":1,`)
	p.await("#legend", "unknown 0%")

	download := p.Browser().MustWaitDownload()
	p.click("#save")
	w.write("saved.model", string(download()))
	saved, err := models.Load("saved.model")
	require.NoError(t, err)
	assert.Equal(t, []string{wall, "lawn"}, saved.Classes)

	p.MustSetViewport(360, 740, 2, true)
	p.click("#examples button")
	p.await("#verdict", "Frozen")
	assert.Equal(t, 360, p.MustEval(`() => document.documentElement.scrollWidth`).Int(), "it fits a phone")
	assert.Empty(t, p.MustEval(`() => faults`).Arr())
	assert.Empty(t, p.MustElement("#toast").MustText())

	for r := range s.records() {
		assert.Contains(t, r.Shares, "lawn")
		break
	}
	before := s.ask("POST /api/label?blocks", []byte(w.read("mosaic.png")))
	require.NoError(t, s.Process.Kill())
	p.await("#status", "OFFLINE")
	assert.True(t, p.MustElement("#inset.stale").MustVisible(), "an outage moves nothing")
	again := startServe(t, "mosaic.png")
	assert.Equal(t, string(before), string(again.ask("POST /api/label?blocks", []byte(w.read("mosaic.png")))))

	w.expect(exitOK, "train streamcode-examples --out trained.model")
	trained, err := models.Load("trained.model")
	require.NoError(t, err)
	assert.Equal(t, saved.Classes, trained.Classes)

	// What the loaded model says can be kept as paint.
	p.MustNavigate(again.url)
	p.await("#status", "FILE")
	p.await("#legend", "lawn") // the first frame moves the buttons
	p.click("#use-loaded")
	p.await("#about", "leaves the built-in model as it is")
	p.click("#freeze")
	p.await("#verdict", "Frozen")
	picture := func() string { return p.MustEval(`() => document.querySelector("#picture").toDataURL()`).Str() }
	plain := picture()
	p.click("#unsure")
	assert.False(t, plain == picture(), "the least sure blocks are marked") //nolint:testifylint // The pictures are too long to print.
	p.click("#keep")
	p.await("#learning", "2 frames saved")
	p.await("#about", "knows only what you painted")
}

func TestServeShowsNoPasswordAndStopsInAnOutage(t *testing.T) {
	t.Chdir(t.TempDir())
	camera := camtest.Start(t, camtest.HTTP, camtest.Film(t, camtest.HTTP, testPattern), 50)
	s := startServe(t, "--stall 1s "+camera.URL(camtest.Password))
	for r := range s.records() {
		if camera.Stalled.Store(true); r.Event == "outage" {
			break
		}
	}
	for _, line := range []string{"GET /api/state", "GET /metrics"} {
		answer := string(s.ask(line, nil))
		assert.Contains(t, answer, camera.Name())
		assert.NotContains(t, answer, camtest.Password[:3])
	}
	reader, err := http.Get(s.url + "/api/records")
	require.NoError(t, err)
	defer reader.Body.Close()
	require.NoError(t, s.Process.Signal(syscall.SIGTERM))
	assert.NoError(t, s.Wait())
	assert.NoDirExists(t, "streamcode-examples")
}

func TestServeRefusals(t *testing.T) {
	w := newWorkshop(t, 0)
	t.Setenv(tokenVariable, "")
	for _, flags := range []string{"--listen :0", "--listen 0.0.0.0:0", "--listen 8080", "--threshold 0", "--preset none", "--scale 0"} {
		w.expect(exitUsage, "serve a.png --listen 127.0.0.1:0 "+flags)
	}
	_, log := w.expect(exitFailed, "serve missing.png --listen 127.0.0.1:0")
	assert.Contains(t, log, "no source gave a frame")
}
