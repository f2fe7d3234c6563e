package serve

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"streamcode/pipeline"
)

func TestOnlyACameraWithMovingPicturesIsHealthy(t *testing.T) {
	r, now, why := newRig(t, ""), time.Now(), errors.New("why")
	good := pipeline.Frame{Source: "belt", Captured: now}
	requireHealth := func(status int, text string) {
		t.Helper()
		w := r.ask("GET /healthz", nil)
		require.Equal(t, status, w.Code, text)
		require.Contains(t, w.Body.String(), text)
	}
	for state, f := range map[string]pipeline.Frame{
		"failed": {Source: "belt", Captured: now, Err: why},
		"dark":   {Source: "belt", Captured: now, Event: pipeline.Dark, Err: why},
		"frozen": {Source: "belt", Captured: now, Repeated: true},
	} {
		r.feed(f)
		requireHealth(http.StatusServiceUnavailable, state+" in 1 of 1 sources")
		require.Contains(t, r.ask("GET /metrics", nil).Body.String(), `streamcode_source_up{source="belt"} 0`)
		r.feed(good)
		requireHealth(http.StatusOK, "ok")
	}
	r.feed(pipeline.Frame{Source: "bad.png", Err: why})
	requireHealth(http.StatusOK, "ok")

	r.Ended("belt")
	r.feed(good) // its last frame was still being labelled
	requireHealth(http.StatusServiceUnavailable, "ended in 1 of 2 sources")
}

func TestStalledUploadsHoldUpNoOther(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(newRig(t, ""))
	defer server.Close()
	var stalled []net.Conn
	for i := range 3 * maxUploads {
		conn, err := net.Dial("tcp", server.Listener.Addr().String())
		require.NoError(t, err)
		defer conn.Close()
		sent := 100
		if i < maxUploads {
			sent += smallUpload
		}
		_, err = fmt.Fprintf(conn, "POST /api/label HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", 2*sent, make([]byte, sent))
		require.NoError(t, err)
		stalled = append(stalled, conn)
	}
	post := func(body []byte) int {
		response, err := http.Post(server.URL+"/api/label", "", bytes.NewReader(body))
		require.NoError(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	require.Equal(t, http.StatusOK, post(noiseFile()))
	require.NoError(t, stalled[0].SetReadDeadline(time.Now().Add(time.Millisecond)))
	_, err := stalled[0].Read(make([]byte, 1))
	require.ErrorContains(t, err, "timeout", "the others are still waiting")

	if testing.Short() {
		return
	}
	require.Equal(t, http.StatusUnprocessableEntity, post(make([]byte, 2*smallUpload)), "a large one gets its turn")
	status, err := bufio.NewReader(stalled[maxUploads]).ReadString('\n')
	require.NoError(t, err)
	require.Contains(t, status, "408")
}
