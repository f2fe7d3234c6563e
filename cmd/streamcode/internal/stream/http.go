package stream

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/icholy/digest"

	"streamcode/cmd/streamcode/internal/live"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
)

const playlistMagic = "#EXTM3U"

// bareTypes are the content types of MJPEG without multipart framing.
var bareTypes = []string{"", "application/octet-stream", "video/x-mjpeg", "video/x-motion-jpeg"}

// playHTTP plays MJPEG, an HLS playlist, or a container such as FLV.
func (c *networkCamera) playHTTP(ctx context.Context, out *live.Output) error {
	client := httpClient{camera: c.url}
	var response *http.Response
	err := c.login.try(ctx, func() (err error) {
		response, err = client.get(ctx, c.url.String(), 0) //nolint:bodyclose // it is closed below
		return err
	})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body := bufio.NewReaderSize(response.Body, bufferBytes)
	start, _ := body.Peek(len(playlistMagic)) // the next read repeats any error
	kind, _, _ := strings.Cut(strings.ToLower(response.Header.Get("Content-Type")), ";")
	isPlaylist := string(start) == playlistMagic
	switch {
	case isPlaylist || strings.HasPrefix(string(start), "FLV"):
	case strings.HasPrefix(kind, "multipart/") || slices.Contains(bareTypes, kind):
		frames := mjpeg{in: body, options: c.options}
		return relay(ctx, out, frames.next)
	case !strings.HasPrefix(kind, "video/"):
		return fmt.Errorf("the URL gives %q, not an MJPEG, FLV or HLS stream", kind)
	}

	// FFmpeg needs the URL to resolve a playlist's entries, but not the secrets in its query.
	base := *response.Request.URL
	base.RawQuery = ""
	fetch := func(target string, offset int64) (io.ReadCloser, error) {
		if target == base.String() {
			target = response.Request.URL.String()
		}
		part, err := client.get(ctx, target, offset)
		if err != nil {
			return nil, err
		}
		out.Alive()
		return part.Body, nil
	}
	video, err := media.OpenStream(body, base.String(), fetch, c.options)
	if err != nil {
		return err
	}
	defer video.Close()
	if isPlaylist || response.ContentLength > 0 { // the frames come faster than they were filmed
		_, err := playPaced(ctx, video, time.Now(), out)
		return err
	}
	return relay(ctx, out, func(f *pipeline.Frame) error { return readFrame(ctx, video, f) })
}

// An httpClient requests a camera's URL, and those that its redirects and playlists name.
type httpClient struct {
	camera *url.URL // with the login
}

// get returns the content of an HTTP or HTTPS URL, from an offset.
func (c httpClient) get(ctx context.Context, target string, offset int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	if err != nil {
		return nil, err
	}
	request.URL.User, request.Close = nil, true
	want := http.StatusOK
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
		want = http.StatusPartialContent
	}
	response, err := (&http.Client{Transport: c}).Do(request)
	if err != nil || response.StatusCode == want {
		return response, err
	}
	response.Body.Close()
	if refused(response) {
		return nil, errPassword
	}
	return nil, fmt.Errorf("the camera answers %d %s", response.StatusCode, http.StatusText(response.StatusCode))
}

// RoundTrip logs in only when asked to, so that a camera that takes a digest is
// never sent the password itself. No other host is given the login.
func (c httpClient) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || c.camera.User == nil || !refused(response) {
		return response, err
	}
	response.Body.Close()
	losesTLS := c.camera.Scheme == "https" && request.URL.Scheme != "https"
	if request.URL.Hostname() != c.camera.Hostname() || losesTLS {
		return nil, errors.New("the camera refers to another address that wants a login: give that URL instead")
	}
	user := c.camera.User.Username()
	password, _ := c.camera.User.Password()
	request = request.Clone(request.Context())
	request.SetBasicAuth(user, password)
	if challenge, err := digest.FindChallenge(response.Header); err == nil {
		answer, err := digest.Digest(challenge, digest.Options{
			Method: request.Method, URI: request.URL.RequestURI(), Count: 1, Username: user, Password: password,
		})
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", answer.String())
	}
	return http.DefaultTransport.RoundTrip(request)
}

func refused(r *http.Response) bool {
	return r.StatusCode == http.StatusUnauthorized || r.StatusCode == http.StatusForbidden
}
