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
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/camtest"
)

// A served is a process that runs streamcode serve.
type served struct {
	*exec.Cmd
	t   testing.TB
	url string
}

func startServe(t testing.TB, line string) *served { return startServeOn(t, nil, line) }

// restart kills the server, and starts another at its address.
func (s *served) restart(line string) *served {
	_ = s.Process.Kill() // it may be dead already
	_ = s.Wait()
	return startServe(s.t, "--listen "+strings.TrimPrefix(s.url, "http://")+" "+line)
}

// startServeOn is startServe with a standard input.
func startServeOn(t testing.TB, stdin io.Reader, line string) *served {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, strings.Fields("serve --listen 127.0.0.1:0 "+line)...)
	cmd.Env, cmd.Stdin = append(os.Environ(), beStreamcode+"=1", tokenVariable+"="), stdin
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

func TestServeTeachesFromWholeFramesThoughTheEmbeddedModelReducesThem(t *testing.T) {
	t.Chdir(t.TempDir())
	camera := camtest.Start(t, camtest.HTTP, camtest.Film(t, camtest.HTTP, "-f lavfi -i testsrc2=d=0.2:s=960x96"), 10)
	s := startServe(t, camera.URL(camtest.Password))
	var frozen struct{ ID string }
	require.NoError(t, json.Unmarshal(s.ask("POST /api/sources/0/freeze", nil), &frozen))
	var example struct{ Paint struct{ Width int } }
	require.NoError(t, json.Unmarshal(s.ask("GET /api/examples/"+frozen.ID, nil), &example))
	assert.Equal(t, 960, example.Paint.Width)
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
