package stream

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/icholy/digest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/cmd/streamcode/internal/live"
	"streamcode/internal/testkit/camtest"
	"streamcode/pipeline"
)

// A viewer reads a feed as the pipeline would.
type viewer struct {
	*testing.T
	feed *live.Feed
}

func view(t *testing.T, o live.Options, cameras ...live.Camera) viewer {
	feed := live.Open(cameras, o)
	t.Cleanup(feed.Close)
	return viewer{t, feed}
}

func find(t *testing.T, source string, o Options) live.Camera {
	camera, err := Find(source, o)
	require.NoError(t, err)
	return *camera
}

// until returns the first frame that is wanted.
func (v viewer) until(wanted func(*pipeline.Frame) bool) *pipeline.Frame {
	v.Helper()
	ctx, cancel := context.WithTimeout(v.Context(), time.Minute)
	defer cancel()
	for last := new(pipeline.Frame); ; {
		f := new(pipeline.Frame)
		require.NoError(v, v.feed.Read(ctx, f), "after frame %d, with the error %v", last.Index, last.Err)
		if f.Err == nil && f.Load != nil {
			f.Err = f.Load(f)
		}
		if last = f; wanted(f) {
			return f
		}
	}
}

func picture(f *pipeline.Frame) bool { return f.Err == nil }
func outage(f *pipeline.Frame) bool  { return f.Event == pipeline.Outage }

func pattern(size string) string { return "-f lavfi -i testsrc2=d=0.4:s=" + size }

func TestNetworkCameras(t *testing.T) {
	for _, kind := range []camtest.Kind{camtest.HTTP, camtest.RTSPH264, camtest.RTSPH265, camtest.RTSPJPEG} {
		footage := camtest.Film(t, kind, pattern("160x128"))
		test := func(name, password string, stall time.Duration, body func(viewer, *camtest.Camera)) {
			t.Run(string(kind)+"/"+name, func(t *testing.T) {
				t.Parallel()
				camera := camtest.Start(t, kind, footage, 100)
				body(view(t, live.Options{Stall: stall, Dark: live.DefaultDark}, find(t, camera.URL(password), Options{})), camera)
			})
		}
		test("stall", camtest.Password, 500*time.Millisecond, func(v viewer, camera *camtest.Camera) {
			before := v.until(picture)
			require.Equal(v, camera.Name(), before.Source)
			camera.Stalled.Store(true)
			require.EqualError(v, v.until(outage).Err, "no frame for 0.5 s")
			camera.Stalled.Store(false)
			require.Greater(v, v.until(picture).Index, before.Index)
		})
		test("restart", camtest.Password, time.Minute, func(v viewer, camera *camtest.Camera) {
			v.until(picture)
			camera.SetDown(true)
			v.until(outage)
			camera.SetDown(false)
			require.Equal(v, 160, v.until(picture).Width)
		})
		test("wrong password", "wr@ng#/", time.Minute, func(v viewer, camera *camtest.Camera) {
			f := v.until(outage)
			require.EqualError(v, f.Err, errPassword.Error())
			require.Equal(v, camera.Name(), f.Source)
		})
		test("change of size and range", camtest.Password, time.Minute, func(v viewer, camera *camtest.Camera) {
			v.until(picture)
			for i, width := range []int{320, 96} {
				fullRange := []string{"-pix_fmt yuvj420p", ""}[i]
				camera.Show(camtest.Film(v.T, kind, fmt.Sprintf("-f lavfi -i color=black:d=0.4:s=%dx%[1]d %s", width, fullRange)))
				f := v.until(func(f *pipeline.Frame) bool {
					require.False(v, outage(f), f.Err)
					return f.Image.Width == width
				})
				require.Equal(v, pipeline.Dark, f.Event, "the pixels are the new ones")
				require.Less(v, f.Image.Pix[0], uint8(4), "and so is their range")
			}
		})
		test("slow consumer", camtest.Password, time.Minute, func(v viewer, _ *camtest.Camera) {
			last := v.until(picture)
			v.until(func(f *pipeline.Frame) bool {
				require.NoError(v, f.Err)
				require.True(v, f.Captured.After(last.Captured))
				require.WithinRange(v, f.Captured, time.Now().Add(-30*time.Second), time.Now())
				require.Equal(v, f.Index-last.Index-1, f.Dropped-last.Dropped, "every frame is given or counted")
				last = f
				time.Sleep(50 * time.Millisecond)
				return f.Dropped > 20
			})
		})
	}
}

func TestDigestLogin(t *testing.T) {
	frame := camtest.Film(t, camtest.HTTP, pattern("64x64"))[0]
	challenge := &digest.Challenge{Realm: "camera", Nonce: "1"}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.NotContains(t, r.Header.Get("Authorization"), "Basic")
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/video?size=1", http.StatusFound)
			return
		}
		want, _ := digest.Digest(challenge, digest.Options{Method: r.Method, URI: r.RequestURI, Username: "u", Password: "p"})
		if r.Header.Get("Authorization") != want.String() {
			w.Header().Set("WWW-Authenticate", challenge.String())
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "video/x-mjpeg")
		_, _ = w.Write(frame)
	}))
	defer server.Close()
	for _, path := range []string{"/video?size=1", "/moved"} {
		v := view(t, live.Options{}, find(t, strings.Replace(server.URL, "://", "://u:p@", 1)+path, Options{}))
		require.Equal(t, 64, v.until(picture).Width)
	}
}

// serveFolder serves dir to the user u with the password p, and returns its URL with that login.
func serveFolder(t *testing.T, dir string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "u" || password != "p" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return strings.Replace(server.URL, "://", "://u:p@", 1)
}

func TestFLVAndHLSCameras(t *testing.T) {
	for name, options := range map[string]string{
		"a.flv":       "",
		"ts.m3u8":     "-hls_time 0.2",
		"mp4.m3u8":    "-hls_time 0.2 -hls_segment_type fmp4",
		"ranges.m3u8": "-hls_time 0.2 -hls_flags single_file",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			camtest.FFmpeg(t, pattern("160x128")+" -f lavfi -i sine=d=0.4 -c:a aac -c:v libx264 -pix_fmt yuv420p -g 5 "+options+" "+dir+"/"+name)
			v := view(t, live.Options{Stall: time.Minute}, find(t, serveFolder(t, dir)+"/"+name+"?token=1", Options{}))
			require.Equal(t, 160, v.until(picture).Width)
			end := v.until(outage)
			require.EqualError(t, end.Err, "the stream ended")
			require.Equal(t, 10, end.Index)
		})
	}
}

func TestAPlaylistReachesNoFileAndSharesNoLogin(t *testing.T) {
	dir := t.TempDir()
	camtest.FFmpeg(t, pattern("160x128")+" -c:v libx264 -pix_fmt yuv420p "+dir+"/a.ts")
	otherHost := strings.Replace(serveFolder(t, dir), "u:p@127.0.0.1", "localhost", 1)
	for entry, want := range map[string]string{
		"file:" + dir + "/a.ts": "unsupported protocol scheme",
		otherHost + "/a.ts":     "another address that wants a login",
	} {
		list := "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n" + entry + "\n#EXT-X-ENDLIST\n"
		require.NoError(t, os.WriteFile(dir+"/a.m3u8", []byte(list), 0o600))
		v := view(t, live.Options{Stall: time.Minute}, find(t, serveFolder(t, dir)+"/a.m3u8", Options{}))
		require.ErrorContains(t, v.until(func(*pipeline.Frame) bool { return true }).Err, want)
	}
}

func TestMissingDeviceIsAnOutage(t *testing.T) {
	v := view(t, live.Options{}, find(t, "/dev/video-none", Options{}))
	require.EqualError(t, v.until(outage).Err, "no camera is connected at /dev/video-none")
}
