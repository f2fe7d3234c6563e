// Package camtest runs network cameras and an MQTT broker on loopback, for tests
// and benchmarks. It needs the programs that `scripts/setup test` installs.
package camtest

import (
	"bytes"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"
)

// The login that every camera demands. The password is one that URL parsers trip over.
const (
	User     = "admin"
	Password = "s3c@ret#w/rd"
)

// A Kind is a protocol and a codec.
type Kind string

// The kinds of camera.
const (
	HTTP     Kind = "http-mjpeg"
	RTSPH264 Kind = "rtsp-h264"
	RTSPH265 Kind = "rtsp-h265"
	RTSPJPEG Kind = "rtsp-mjpeg"
)

// Footage is a run of coded frames that can be played in a loop.
type Footage [][]byte

// Film encodes what ffmpeg makes of the arguments in input, for a kind of camera.
// Options that follow input's "-i FILE" override the camera's, such as its lack of B-frames.
func Film(t testing.TB, kind Kind, input string) Footage {
	codec, start := "-c:v mjpeg -huffman default -q:v 4 -pix_fmt yuvj420p -force_duplicated_matrix 1 -f mjpeg", "\xff\xd8\xff"
	switch kind {
	case RTSPH264:
		codec, start = "-c:v libx264 -pix_fmt yuv420p -preset veryfast -bf 0 -g 30 -aud 1 -f h264", "\x00\x00\x00\x01\x09"
	case RTSPH265:
		codec, start = "-c:v libx265 -pix_fmt yuv420p -preset ultrafast -bf 0 -g 30 -x265-params aud=1:log-level=none -f hevc", "\x00\x00\x00\x01\x46"
	}
	words := strings.Fields(input)
	words = slices.Insert(words, slices.Index(words, "-i")+2, codec)
	var footage Footage
	for _, frame := range bytes.Split(FFmpeg(t, strings.Join(words, " ")+" -"), []byte(start))[1:] {
		footage = append(footage, append([]byte(start), frame...))
	}
	require.NotEmpty(t, footage)
	return footage
}

// FFmpeg runs ffmpeg with arguments that hold no spaces, and returns its output.
func FFmpeg(t testing.TB, args string) []byte {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "ffmpeg", strings.Fields("-v error -y "+args)...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	require.NoError(t, err, "%s", &stderr)
	return output
}

// A Camera serves footage at a steady rate.
type Camera struct {
	*port
	Stalled atomic.Bool  // keeps the connections open, and sends nothing
	Refused atomic.Int32 // the logins with a wrong password

	t        testing.TB
	kind     Kind
	quirks   Quirks
	interval time.Duration
	footage  atomic.Pointer[Footage]
}

// Quirks are ways in which real RTSP cameras differ from a flawless one.
type Quirks struct {
	Delay    time.Duration          // before it describes its stream
	ExtraSDP string                 // lines that follow the video's in that description
	OnlyUDP  bool                   // it refuses to send over TCP
	Tamper   func(*rtp.Packet) bool // may change each packet, and reports whether it is sent
}

// Start starts a camera, which stops with the test.
func Start(t testing.TB, kind Kind, footage Footage, rate float64) *Camera {
	return StartWith(t, kind, footage, rate, Quirks{})
}

// StartWith is like Start for a camera with quirks.
func StartWith(t testing.TB, kind Kind, footage Footage, rate float64, q Quirks) *Camera {
	c := &Camera{t: t, kind: kind, quirks: q, port: listen(t), interval: time.Duration(float64(time.Second) / rate)}
	c.Show(footage)
	if kind == HTTP {
		c.serveHTTP()
	} else {
		c.serveRTSP()
	}
	return c
}

// Name returns the camera's URL without a login.
func (c *Camera) Name() string {
	return string(c.kind[:len("http")]) + "://" + c.Addr().String() + "/belt"
}

// URL returns the camera's URL with a password, unescaped.
func (c *Camera) URL(password string) string {
	return strings.Replace(c.Name(), "://", "://"+User+":"+password+"@", 1)
}

// Show changes the footage, without ending any connection.
func (c *Camera) Show(footage Footage) { c.footage.Store(&footage) }

// play calls send with each frame when it is due, until send fails or done closes.
func (c *Camera) play(done <-chan struct{}, send func([]byte) error) {
	ticker := time.NewTicker(c.interval)
	defer ticker.Stop()
	var footage *Footage
	for i := 0; ; i++ {
		select {
		case <-done:
			return
		case <-ticker.C:
		}
		if now := c.footage.Load(); now != footage {
			footage, i = now, 0
		}
		if !c.Stalled.Load() && send((*footage)[i%len(*footage)]) != nil {
			return
		}
	}
}
