package stream

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/icholy/digest"

	"streamcode/cmd/streamcode/internal/live"
	"streamcode/pipeline/media"
)

// bareTypes are the content types of MJPEG without multipart framing.
var bareTypes = []string{"", "application/octet-stream", "video/x-mjpeg", "video/x-motion-jpeg"}

func playHTTP(ctx context.Context, u *url.URL, o media.Options, out *live.Output) error {
	response, err := get(ctx, u)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	kind, _, _ := strings.Cut(strings.ToLower(response.Header.Get("Content-Type")), ";")
	switch status := response.StatusCode; {
	case refused(response):
		return errPassword
	case status != http.StatusOK:
		return fmt.Errorf("the camera answers %d %s", status, http.StatusText(status))
	case !strings.HasPrefix(kind, "multipart/") && !slices.Contains(bareTypes, kind):
		return fmt.Errorf("the URL gives %q, not an MJPEG stream", kind)
	}
	frames := mjpeg{in: bufio.NewReaderSize(response.Body, bufferBytes), options: o}
	return relay(ctx, out, frames.next)
}

// get requests u. It logs in only when asked to, so that a camera that takes
// a digest is never sent the password itself.
func get(ctx context.Context, u *url.URL) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, err
	}
	request.URL.User, request.Close = nil, true
	response, err := http.DefaultClient.Do(request)
	if err != nil || u.User == nil || !refused(response) {
		return response, err
	}
	response.Body.Close()
	password, _ := u.User.Password()
	request = request.Clone(ctx)
	request.SetBasicAuth(u.User.Username(), password)
	if challenge, err := digest.FindChallenge(response.Header); err == nil {
		answer, err := digest.Digest(challenge, digest.Options{
			Method: request.Method, URI: u.RequestURI(), Count: 1, Username: u.User.Username(), Password: password,
		})
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", answer.String())
	}
	return http.DefaultClient.Do(request)
}

func refused(r *http.Response) bool {
	return r.StatusCode == http.StatusUnauthorized || r.StatusCode == http.StatusForbidden
}
