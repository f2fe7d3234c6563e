package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/cmd/streamcode/internal/keep"
	"streamcode/cmd/streamcode/internal/maskfile"
	"streamcode/cmd/streamcode/internal/station"
	"streamcode/cmd/streamcode/internal/teach"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/plugins"
	"streamcode/train"
)

// A rig is a Server of the embedded model.
type rig struct {
	*Server
	t testing.TB
}

func newRig(t testing.TB, token string, streams ...string) *rig {
	m, err := models.Embedded()
	require.NoError(t, err)
	teacher, err := teach.New(t.Context(), &teach.Folder{Path: t.TempDir()}, teach.Options{Model: m, Threshold: 1, Training: train.Options{Preset: train.Fast}})
	require.NoError(t, err)
	line, err := station.Open(station.Options{Keep: &keep.Options{Folder: t.TempDir()}})
	require.NoError(t, err)
	t.Cleanup(func() { line.Close(0) })
	return &rig{t: t, Server: New(Options{
		Teacher: teacher, Station: line, Token: token, Streams: streams,
		Posting: func(*models.Model) media.Options { return media.Options{} },
	})}
}

// noiseFile returns noise as a picture file.
func noiseFile() []byte { return append([]byte("P5 64 64 255\n"), noise()...) }

func noise() []byte {
	pixels := make([]byte, 64*64)
	_, _ = rand.NewChaCha8([32]byte{}).Read(pixels)
	return pixels
}

// ask sends a request such as "GET /", with pairs of header names and values.
func (r *rig) ask(line string, body io.Reader, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(line, " ")
	request, w := httptest.NewRequest(method, "http://localhost:8080"+path, body), httptest.NewRecorder()
	for pair := range slices.Chunk(headers, 2) {
		if request.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			request.Host = pair[1]
		}
	}
	r.ServeHTTP(w, request)
	return w
}

func (r *rig) feed(f pipeline.Frame) {
	var result *pipeline.Result
	if f.Err == nil {
		f.Image, result = plugins.Image{Format: plugins.Grey, Width: 64, Height: 64, Pix: noise()}, new(pipeline.Result)
		require.NoError(r.t, r.options.Teacher.Process(result, &f))
	}
	require.NoError(r.t, r.Write(&f, result))
}

func TestGuard(t *testing.T) {
	rigs := map[string]*rig{"": newRig(t, ""), "secret": newRig(t, "secret")}
	for _, c := range []struct {
		token, line string
		headers     []string
		want        int
	}{
		{"", "GET /", nil, 200},
		{"", "GET /", []string{"Host", "[::1]:9"}, 200},
		{"", "GET /", []string{"Sec-Fetch-Site", "cross-site"}, 200},
		{"", "GET /api/state", []string{"Host", "127.0.0.1", "Origin", "http://127.0.0.1"}, 200},
		{"", "GET /api/state", []string{"Host", "localhost.example:8080"}, 403},
		{"", "GET /api/state", []string{"Sec-Fetch-Site", "same-site"}, 403},
		{"", "POST /api/undo", []string{"Origin", "http://localhost:3000"}, 403},
		{"", "POST /api/undo", []string{"Origin", "null"}, 403},
		{"secret", "GET /", nil, 401},
		{"secret", "GET /metrics", []string{"Authorization", "Bearer secre"}, 401},
		{"secret", "GET /healthz/../api/state", nil, 401},
		{"secret", "GET /healthz", nil, 200},
		{"secret", "GET /metrics", []string{"Host", "robot.example", "Authorization", "Bearer secret"}, 200},
		{"secret", "GET /", []string{"Authorization", "Basic bWU6c2VjcmV0"}, 200}, // me:secret
		{"secret", "POST /api/undo", []string{"Authorization", "Bearer secret", "Origin", "http://other.example"}, 403},
	} {
		assert.Equal(t, c.want, rigs[c.token].ask(c.line, nil, c.headers...).Code, "%v", c)
	}
}

func TestUploads(t *testing.T) {
	r := newRig(t, "")
	plain := r.ask("POST /api/label?blocks&name=a.png", bytes.NewReader(noiseFile())).Body.String()
	assert.Regexp(t, `^\{"source":"a.png",.*"cols":2,`, plain)

	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	require.NoError(t, form.WriteField("note", "first"))
	file, _ := form.CreateFormFile("picture", "b.png")
	_, err := file.Write(noiseFile())
	require.NoError(t, errors.Join(err, form.Close()))
	assert.Equal(t, plain, r.ask("POST /api/label?blocks=1&name=a.png", &body, "Content-Type", form.FormDataContentType()).Body.String())

	bad := r.ask("POST /api/label", strings.NewReader("text"))
	assert.Equal(t, http.StatusUnprocessableEntity, bad.Code)
	assert.Regexp(t, `^\{"source":"upload","error":"[^"]+"\}`, bad.Body.String())
	assert.Contains(t, r.ask("GET /metrics", nil).Body.String(), `streamcode_frames_total{source="posted"} 2`)

	var answer struct{ Mask []byte }
	require.NoError(t, json.Unmarshal(r.ask("POST /api/label?mask", bytes.NewReader(noiseFile())).Body.Bytes(), &answer))
	mask, err := png.Decode(bytes.NewReader(answer.Mask))
	require.NoError(t, err)
	assert.Equal(t, image.Rect(0, 0, 64, 64), mask.Bounds())
	assert.Equal(t, http.StatusRequestEntityTooLarge, r.ask("POST /api/label", rand.NewChaCha8([32]byte{})).Code, "an endless body")
}

func TestBadRequestsAreExplained(t *testing.T) {
	r := newRig(t, "")
	r.feed(pipeline.Frame{Source: "belt", Event: pipeline.Outage, Err: errors.New("no frame")})
	for _, c := range []struct {
		line, body string
		want       int
	}{
		{"GET /api/sources/1/view", "", 404},
		{"POST /api/sources/0/freeze", "", 409},
		{"GET /api/examples/..%2Fx/picture", "", 404},
		{"POST /api/examples/x/paint", "[", 400},
		{"POST /api/examples/x/paint", `[{"label":"rust","blocks":[0]}]`, 400},
		{"PUT /api/examples/..%2Fx/picture", string(noiseFile()), 404},
		{"GET /api/sources/0/view?picture=0", "", 400},
		{"POST /api/classes", `{"class":"-"}`, 400},
		{"POST /api/redo", "", 400},
		{"GET /api/defects?limit=0", "", 400},
		{"GET /api/defects/..%2Fx/picture", "", 404},
		{"POST /api/defects/x/review", `{"review":"good"}`, 400},
		{"PUT /api/model", `{"tought":true}`, 400},
		{"PUT /api/threshold", `{"threshold":0}`, 400},
		{"POST /api/threshold/measure", `{"seconds":31}`, 400},
		{"POST /api/threshold/measure", `{"seconds":0.001}`, 400},
		{"GET /api/records?blocks=maybe", "", 400},
	} {
		w := r.ask(c.line, strings.NewReader(c.body))
		assert.Equal(t, c.want, w.Code, c.line)
		assert.Contains(t, w.Body.String(), `{"error":"`, c.line)
	}
}

func TestAMeasurementWaitsForASlowCamera(t *testing.T) {
	r, frame := newRig(t, ""), pipeline.Frame{Source: "belt", Captured: time.Now()}
	r.feed(frame)
	status := make(chan int)
	go func() { status <- r.ask("POST /api/threshold/measure", strings.NewReader(`{"seconds":1e-6}`)).Code }()
	for {
		select {
		case code := <-status:
			assert.Equal(t, http.StatusOK, code)
			return
		case <-time.After(200 * time.Millisecond):
			r.feed(frame)
		}
	}
}

func TestHealthAndMetricsFollowAnOutage(t *testing.T) {
	r := newRig(t, "")
	frame := pipeline.Frame{Source: "belt", Captured: time.Now(), Dropped: 3}
	outage := pipeline.Frame{Source: "belt", Event: pipeline.Outage, Err: errors.New("no frame")}
	for _, f := range []pipeline.Frame{frame, outage, outage, frame} {
		r.feed(f)
		assert.Equal(t, f.Err == nil, r.ask("GET /healthz", nil).Code == http.StatusOK)
	}
	for i := range 2 * maxFeeds {
		r.feed(pipeline.Frame{Source: fmt.Sprint("caf\xe9", i)})
	}
	assert.Len(t, r.allFeeds(), maxFeeds+1)
	metrics := r.ask("GET /metrics", nil).Body.String()
	for name, want := range map[string]int{"frames_total": 2, "dropped_frames_total": 3, "outages_total": 1, "source_up": 1, "latency_seconds_count": 2} {
		assert.Contains(t, metrics, fmt.Sprintf("\nstreamcode_%s{source=\"belt\"} %d\n", name, want))
	}
}

func TestAReaderThatStopsIsCutOff(t *testing.T) {
	r := newRig(t, "")
	stopped, reading := r.records.join(false), r.records.join(true)
	for i := range maxBehind + 5 {
		r.feed(pipeline.Frame{Source: "belt", Index: i})
		require.Regexp(t, fmt.Sprintf(`"frame":%d,.*"blocks"`, i), string(<-reading.lines))
	}
	assert.Len(t, stopped.lines, maxBehind)
	assert.Equal(t, map[*reader]bool{reading: true}, r.records.readers)
}

func (r *rig) look(seen string) (p preview) {
	require.NoError(r.t, json.Unmarshal(r.ask("GET /api/sources/0/view?seen="+seen, nil).Body.Bytes(), &p))
	return p
}

func TestPreviewsAreMadeOnlyForViewers(t *testing.T) {
	r := newRig(t, "")
	r.feed(pipeline.Frame{Source: "a.png", Still: true})
	assert.Nil(t, r.allFeeds()[0].screen.encoded)
	first := r.look("")
	assert.Equal(t, first, r.look(""))
	assert.Equal(t, http.StatusNoContent, r.ask("GET /api/sources/0/view?seen="+first.Serial, nil).Code)

	for threshold, unknown := range map[string]bool{"0.01": true, "1000": false} {
		require.Equal(t, http.StatusOK, r.ask("PUT /api/threshold", strings.NewReader(`{"threshold":`+threshold+`}`)).Code)
		first = r.look(first.Serial)
		assert.Equal(t, unknown, first.View.Label == models.Unknown, "a picture follows the model")
	}
}

func TestAViewerDoesNotHoldUpAVideo(t *testing.T) {
	r := newRig(t, "", "belt")
	screen := &r.allFeeds()[0].screen
	screen.mu.Lock() // as while a preview is encoded
	defer screen.mu.Unlock()
	r.feed(pipeline.Frame{Source: "belt"})
	assert.Equal(t, 1, r.allFeeds()[0].status().Frames)
}

func TestSourcesKeepTheirOrderAndPicturesHaveNoRate(t *testing.T) {
	r := newRig(t, "", "first", "second")
	for _, f := range []pipeline.Frame{{Source: "a.png", Still: true}, {Source: "b.png", Still: true}, {Source: "second", Captured: time.Now()}} {
		r.feed(f)
	}
	var got []string
	for _, source := range r.currentState().Sources {
		got = append(got, fmt.Sprint(source.ID, " ", source.State, " ", source.Rate, source.Pictures))
	}
	assert.Equal(t, []string{"first waiting 0 0", "second live 0 0", "files file 0 2"}, got)
}

func TestThePageGetsTheMaskOfTheRecords(t *testing.T) {
	r, f, result := newRig(t, ""), new(pipeline.Frame), new(pipeline.Result)
	require.NoError(t, media.ReadPicture("../../../../samples/mosaic.png", media.Options{Colour: true}, f))
	require.NoError(t, r.options.Teacher.Process(result, f))
	require.NoError(t, r.Write(f, result))
	file, err := png.Decode(bytes.NewReader(maskfile.NewEncoder(result.Classes).Append(nil, f, result)))
	require.NoError(t, err)

	var pixels []uint8
	for run := range slices.Chunk(r.look("").View.Mask.Runs, 2) {
		pixels = append(pixels, bytes.Repeat([]byte{uint8(run[0])}, run[1])...)
	}
	assert.True(t, bytes.Equal(file.(*image.Paletted).Pix, pixels))
}
