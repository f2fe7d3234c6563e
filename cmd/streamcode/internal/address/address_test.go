package address

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPasswordsAreReadAndHidden(t *testing.T) {
	for typed, want := range map[string]string{
		"plain": "plain", "a@b#c/d?e:f": "a@b#c/d?e:f", "123/456": "123/456", "a%40b": "a@b", "100%": "100%", "a/key=b": "a/key=b", "": "",
	} {
		u, name, err := Parse("rtsp://admin:" + typed + "@belt:554/1?size=2")
		require.NoError(t, err, typed)
		require.Equal(t, "rtsp://belt:554/1?size=2", name)
		password, _ := u.User.Password()
		require.Equal(t, want, password)
	}
	for typed, want := range map[string]string{
		"http://belt/video?user=a&pwd=se@cret&n=1":    "http://belt/video?user=a&pwd=xxxxx&n=1",
		"http://belt:81/video?password=se@cret":       "http://belt:81/video?password=xxxxx",
		"http://a:b@belt/video?token=se@cret":         "http://belt/video?token=xxxxx",
		"rtsp://belt/user=a_password=secret_stream=0": "rtsp://belt/user=a_password=xxxxx",
		"http://belt/video?u=a&p=secret&fps=5&sig=s":  "http://belt/video?u=a&p=xxxxx&fps=5&sig=xxxxx",
		"http://belt/video@2x":                        "http://belt/video@2x",
	} {
		u, name, err := Parse(typed)
		require.NoError(t, err)
		require.Equal(t, want, name)
		require.Equal(t, "belt", u.Hostname())
	}
	_, _, err := Parse("rtsp://admin:secret@belt:port/")
	require.EqualError(t, err, `"rtsp://belt:port/" is not a valid URL`)
	require.EqualError(t, Cause(errors.New("cannot reach rtsp://admin:secret@belt/1")), "cannot reach rtsp://belt/1")
}
