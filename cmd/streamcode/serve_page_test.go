package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/camtest"
	"streamcode/internal/testkit/texture"
	"streamcode/models"
)

// The offsets of the sample picture's brick, grass and gravel from its middle, in a tab.
const onBrick, onGrass, onGravel = -290, 0, 290

// newMosaicWorkshop returns a workshop with the sample picture, and a film of it in
// which a corner blinks, or it would count as frozen.
func newMosaicWorkshop(t *testing.T) workshop {
	mosaic, err := filepath.Abs("../../samples/mosaic.png")
	require.NoError(t, err)
	w := newWorkshop(t, 0)
	w.write("mosaic.png", w.read(mosaic))
	camtest.FFmpeg(t, "-loop 1 -r 4 -i mosaic.png -t 1 -vf drawbox=0:0:32:32:white:fill:enable=lt(n\\,2) -crf 12 -pix_fmt yuv420p belt.mp4")
	return w
}

func TestPageTeachesByPainting(t *testing.T) {
	p, w := newTab(t), newMosaicWorkshop(t)
	s := startServe(t, "belt.mp4 --stall 5m")
	p.MustNavigate(s.url)
	p.await("#status", "LIVE")
	p.await("#verdict", "% sure")
	p.drag(onGrass)
	p.await("#toast", "Press Freeze and teach")

	p.press("#freeze", 2)
	p.await("#verdict", "Frozen")
	p.drag(onBrick) // which waits for a class
	p.await("#toast", "Name or choose a class")
	p.name("-")
	p.await("#toast", "lone dash cannot name a class")
	const wall = "<img src=x>/../wall"
	form := func() int { return p.MustEval(`() => document.querySelector("#naming").offsetTop`).Int() }
	top := form()
	p.name(wall)
	p.await("#brushes", wall+" 1.K px")
	p.await("#about", "This model knows only what you painted")
	assert.Equal(t, top, form(), "the form stays under the pointer when a stroke is learned")
	p.paint("mistake", onGravel)
	p.paint("lawn", onGrass)
	p.await("#legend", "mistake [1-9][0-9]% lawn [1-9][0-9]%")
	colourOfLawn := func() string {
		return p.MustEval(`() => [...document.querySelectorAll("[data-key=lawn] .swatch")].map((e) => e.style.background).join()`).Str()
	}
	colour := colourOfLawn()
	p.press(`#brushes [data-key=mistake] .remove`, 2)
	p.await("#legend", "^"+wall+" [0-9]+% lawn [0-9]+% unknown")
	assert.Len(t, s.state().Classes, 2, "a double click removes one class")
	assert.Equal(t, colour, colourOfLawn())

	for _, size := range [][2]int{{768, 1024}, {1024, 768}, {1280, 720}} {
		p.MustSetViewport(size[0], size[1], 1, false)
		p.assertInView("#picture", "#legend", "#freeze", "#undo", "#redo", "#size", "#keep", "#name", "#measure", "#save")
	}

	// Undo takes back the last change of any kind, and shows the frame that it was on.
	p.slide("#threshold", 1)
	p.await("#threshold-value", "2.00")
	before := s.state().Classes
	p.drag(onGrass + 70)
	p.await("#brushes", "lawn 3.K px")
	p.click("#freeze")
	p.await("#verdict", "% sure")
	p.click("#undo")
	p.await("#verdict", "Frozen")
	assert.Equal(t, before, s.state().Classes)
	assert.Equal(t, 2.0, s.state().Threshold)
	p.KeyActions().Press(input.ControlLeft).Type(input.KeyZ).MustDo()
	p.await("#threshold-value", "1.00")
	p.click("#redo")
	p.await("#threshold-value", "2.00")

	// A pinch zooms and paints nothing. The brush then goes down to single pixels.
	zoom := p.text("#zoom-fit")
	p.pinch()
	p.until(`(before) => parseInt(document.querySelector("#zoom-fit").innerText) > 1.9 * parseInt(before)`, zoom)
	p.slide("#size", 0)
	p.paint("hair", 200)
	p.await("#brushes", "hair [12][0-9][0-9] px")
	assert.Equal(t, before, s.state().Classes[:2])
	p.click("#undo")
	p.await("#brushes", "hair 0 px")
	p.await("#learning", "1 frame saved")
	plain := p.pixels()
	p.MustElement("#unsure").MustClick()
	assert.False(t, plain == p.pixels(), "the least sure blocks are marked") //nolint:testifylint // The pictures are too long to print.

	p.click("#freeze")
	p.click("#measure")
	p.await("#toast", "The threshold is now")
	p.await("#legend", "unknown [01]%")
	download := p.Browser().MustWaitDownload()
	p.click("#save")
	w.write("saved.model", string(download()))
	saved, err := models.Load("saved.model")
	require.NoError(t, err)
	assert.Equal(t, []string{wall, "lawn"}, saved.Classes)

	// A stroke on a new frame outlasts the server, and so does all that was taught.
	labelled := s.ask("POST /api/label?blocks", []byte(w.read("mosaic.png")))
	p.click("#freeze")
	p.await("#verdict", "Frozen")
	p.slide("#size", 6)
	p.click("#brushes [data-key=lawn] .brush")
	require.NoError(t, s.Process.Kill())
	p.await("#status", "OFFLINE")
	p.drag(onGrass)
	p.await("#toast", "your strokes are saved when it is back")
	p.await("#learning", "1 stroke not saved")
	elsewhere := startServe(t, "")
	assert.Equal(t, string(labelled), string(elsewhere.ask("POST /api/label?blocks", []byte(w.read("mosaic.png")))))
	require.NoError(t, elsewhere.Process.Kill())
	s.restart("belt.mp4 --stall 5m")
	p.await("#learning", "2 frames saved")

	w.expect(exitOK, "train streamcode-examples --preset fast --out trained.model")
	trained, err := models.Load("trained.model")
	require.NoError(t, err)
	assert.Equal(t, saved.Classes, trained.Classes)
}

func TestPageCorrectsALoadedModel(t *testing.T) {
	p, w := newTab(t), newMosaicWorkshop(t)
	w.surfaces("surfaces", 3, 1)
	w.expect(exitOK, "train surfaces --preset fast --out prod.model")
	const line = "surfaces/kind0 --model prod.model --preset fast"
	s := startServe(t, line)
	p.MustNavigate(s.url)
	p.await("#verdict", "kind0")
	p.slide("#threshold", 1)
	p.await("#threshold-value", "2.00")
	p.click("#freeze")
	p.await("#verdict", "Frozen")
	p.paint("rust", 0)
	p.await("#about", "The line runs on prod.model until you press Taught, which knows only what you painted")
	p.await("#learning", "1 frame saved")
	assert.False(t, s.state().Taught)
	s = s.restart(line)
	assert.False(t, s.state().Taught)
	assert.Equal(t, 2.0, s.state().Threshold)

	p.MustNavigate(s.url)
	p.click("#freeze")
	p.click("#keep")
	p.click("#use-taught")
	p.await("#about", "This model is prod.model with your corrections")
	p.await("#learning", "2 frames saved")
	others, _ := filepath.Glob("surfaces/kind2/*")
	assert.Contains(t, string(s.ask("POST /api/label", []byte(w.read(others[0])))), `"label":"kind2"`)
}

func TestPageShowsEverySourceAndItsHealth(t *testing.T) {
	p, w := newTab(t), newMosaicWorkshop(t)
	const long = "the-second-camera-over-the-belt-of-line-number-4.mp4"
	w.write(long, w.read("belt.mp4"))
	camtest.FFmpeg(t, "-i belt.mp4 piped.y4m")
	piped, camera, err := os.Pipe()
	require.NoError(t, err)
	s := startServeOn(t, piped, "belt.mp4 "+long+" - --stall 5m")
	_, err = camera.WriteString(w.read("piped.y4m"))
	require.NoError(t, err)
	p.MustNavigate(s.url)
	p.await("#sources", "^belt.mp4 LIVE "+long+" LIVE - LIVE$")
	require.NoError(t, camera.Close())
	p.await("#sources", "- ENDED$") // though it is not on view
	p.click(`#sources [data-key="-"] button`)
	p.await("#status", "ENDED")
	p.await("#trouble", "has ended")

	p.MustSetViewport(360, 740, 2, true)
	p.assertInView("body > header", "#sources li:nth-child(2) .name", "#picture", "#freeze")
	assert.Equal(t, 360, p.MustEval(`() => document.documentElement.scrollWidth`).Int(), "it fits a phone")
	p.MustSetViewport(1280, 720, 1, false)

	p.click("#sources li:nth-child(2) button")
	p.await("#verdict", "% sure")
	require.NoError(t, s.Process.Signal(syscall.SIGSTOP))
	p.await("#status", "OFFLINE")
	assert.Equal(t, "–", p.text("#rate"))
	assert.Empty(t, p.text("#legend"))
	p.until(`() => { // the chart's latest column is a gap
		const chart = document.querySelector("#chart")
		return chart.getContext("2d").getImageData(chart.width - 1, 0, 1, chart.height).data.every((value) => value === 0)
	}`)
	require.NoError(t, s.Process.Signal(syscall.SIGCONT))
	p.await("#status", "LIVE")

	s.restart(long + " belt.mp4 --stall 5m")
	p.await("#sources", "^"+long+" LIVE belt.mp4 LIVE$")
	p.await("#sources [aria-pressed=true]", long)
	p.click("#sources li:nth-child(2) button")
	p.MustReload()
	p.await("#sources [aria-pressed=true]", "^belt.mp4")
}

func TestPageReachesEveryPictureOfAFolder(t *testing.T) {
	p, w := newTab(t), newWorkshop(t, 0)
	w.write("a.png", greyPNG(t, 0, 0, false))
	w.write("b.png", greyPNG(t, 1, 0, false))
	w.write("c.png", "damaged")
	s := startServe(t, ". --preset fast")
	p.MustNavigate(s.url)
	p.await("#pager", "of 3 › ./b.png")
	p.await("#verdict", "% sure") // the bad file does not cover it
	assert.Equal(t, "–", p.text("#rate"))
	p.click("#next")
	p.await("#file", "c.png")
	p.await("#trouble", ".")
	p.slide("#number", 1)
	p.await("#file", "a.png")
	p.click("#freeze")
	p.await("#verdict", "Frozen")
	p.paint("first", 0)
	p.await("#learning", "1 frame saved")
	frozen, err := png.Decode(bytes.NewReader(s.ask("GET /api/examples/"+s.state().Examples[0]+"/picture", nil)))
	require.NoError(t, err)
	for x, want := range texture.Draw(0, pictureSide, pictureSide, 0).Pix[:pictureSide] {
		got, _, _, _ := frozen.At(x, 0).RGBA()
		require.Equal(t, want, uint8(got>>8))
	}
	p.click("#freeze")

	w.write("0.png", greyPNG(t, 2, 0, false))
	s = s.restart(". --preset fast")
	p.await("#pager", "of 4 › ./0.png") // and not the examples too

	s = s.restart("a.png --examples none")
	p.await("#pager", "of 1 › a.png")
	p.MustNavigate(s.url)
	p.await("#verdict", "% sure")
	old := p.pixels()
	s.restart("b.png --examples none")
	p.await("#pager", "of 1 › b.png")
	assert.False(t, old == p.pixels(), "a new photo is shown under the new name") //nolint:testifylint // The pictures are too long to print.
}

const pictureSide = 256

// greyPNG returns a specimen of a kind of texture, which may have a scratch.
func greyPNG(t testing.TB, kind int, specimen uint64, scratched bool) string {
	img := texture.Draw(kind, pictureSide, pictureSide, specimen)
	for y := 100; y < 112 && scratched; y++ {
		copy(img.Pix[y*pictureSide+80:], bytes.Repeat([]byte{255}, 60))
	}
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, &image.Gray{Pix: img.Pix, Stride: pictureSide, Rect: image.Rect(0, 0, pictureSide, pictureSide)}))
	return file.String()
}

func TestPageInspectsPostedPictures(t *testing.T) {
	p, w := newTab(t), newWorkshop(t, 0)
	for specimen := range uint64(12) {
		w.write(fmt.Sprintf("parts/good/%d.png", specimen), greyPNG(t, 0, specimen, false))
	}
	w.expect(exitOK, "train parts --preset fast --out parts.model")
	s := startServe(t, "--model parts.model")
	p.MustNavigate(s.url)
	p.await("#trouble", "posted to /api/label")
	good, scratched := []byte(greyPNG(t, 0, 3, false)), []byte(greyPNG(t, 0, 3, true))
	s.ask("POST /api/label", good)
	p.await("#verdict", "^PASS$")
	s.ask("POST /api/label?name=part-2", scratched)
	p.await("#verdict", "^FAIL$")
	p.await(".counts", "frames passed 1 frames failed 1 defects kept 1")
	p.await("#defects", `\d:\d\d:\d\d.* part-2`)
	p.assertInView("#verdict", "#defects .fine", "#defects .defect", "#save")
	assert.Contains(t, string(s.ask("GET /metrics", nil)), `streamcode_defects_total{source="posted"} 1`)
	p.click("#defects .look")
	p.until(`() => [...document.querySelectorAll("#defects img, dialog[open] img")].filter((e) => e.naturalWidth > 0).length === 3`)
	p.click("dialog button")

	p.click("#defects .fine")
	p.await("#verdict", "^PASS$")
	p.click("#undo")
	p.await("#verdict", "^FAIL$")
	assert.NotContains(t, string(s.ask("GET /api/defects", nil)), `"review"`)
	p.click("#redo")
	p.await("#verdict", "^PASS$")

	s = s.restart("--model parts.model")
	p.MustReload()
	p.await("#defects [aria-pressed=true]", "That was fine")
	assert.Contains(t, string(s.ask("POST /api/label", scratched)), `"verdict":"pass"`)
	p.await("#verdict", "^PASS$")
	p.click("#defects .defect")
	p.await("#verdict", "^FAIL$")

	p.click("#measure")
	p.await("#toast", "flaw in every frame")
	assert.Equal(t, 1.0, s.state().Threshold)
	p.click("#freeze")
	p.click("#frame-fine")
	p.click("#freeze")
	p.await("#verdict", "^PASS$")
}

func TestPageRetriesAndTellsOfARefusedToken(t *testing.T) {
	p, _ := newTab(t), newMosaicWorkshop(t)
	s := startServe(t, "mosaic.png --token first")
	target, err := url.Parse(s.url)
	require.NoError(t, err)
	var failed sync.Map
	var refusals, challenges atomic.Int64
	forward := &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", target.Host },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
		ModifyResponse: func(r *http.Response) error {
			if r.StatusCode == http.StatusUnauthorized {
				refusals.Add(1)
			}
			challenges.Add(int64(len(r.Header.Values("WWW-Authenticate")))) // each of which may open a prompt
			return nil
		},
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, again := failed.LoadOrStore(r.URL.Path, true); !again && (r.URL.Path == "/api/state" || r.URL.Path == "/store.js") {
			http.Error(w, "not this time", http.StatusBadGateway)
			return
		}
		forward.ServeHTTP(w, r)
	}))
	defer proxy.Close()

	p.MustNavigate(strings.Replace(proxy.URL, "://", "://me:first@", 1))
	p.await("#verdict", "% sure")
	before := challenges.Load()
	s.restart("mosaic.png --token second")
	p.await("#status", "TOKEN REFUSED")
	p.await("#trouble", "Enter the token")
	require.Eventually(t, func() bool { return refusals.Load() > before+3 }, browserPatience, 50*time.Millisecond)
	assert.Equal(t, before, challenges.Load())
	p.MustNavigate(strings.Replace(proxy.URL, "://", "://me:second@", 1))
	p.await("#verdict", "% sure")
}
