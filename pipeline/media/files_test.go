package media

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/pipeline"
)

func TestOpenReadsMediaAndReportsTheRest(t *testing.T) {
	inStudio(t)
	require.NoError(t, os.MkdirAll("in/sub", 0o700))
	film(t, "-frames:v 2"+h264+"in/b.mp4")
	picture := content(t, "scene.png")
	for path, data := range map[string][]byte{
		"in/a": picture, "in/._a.png": picture, "in/sub/木\xff.PNG": picture, "in/notes.txt": []byte("P1 is late"),
		"in/c.mp4": nil, "in/d.NEF": content(t, convert(t, "a.tif")), "in/e.jpg": []byte("<html>"),
	} {
		save(t, path, data)
	}
	var got []string
	for _, f := range drain(t, Open([]string{"in", "missing.png", "in/notes.txt"}, Options{})) {
		got = append(got, fmt.Sprintf("%s %d %.22v", f.Source, f.Index, f.Err))
	}
	assert.Equal(t, []string{
		"in/a 0 <nil>",
		"in/b.mp4 0 <nil>",
		"in/b.mp4 1 <nil>",
		"in/c.mp4 0 the file is empty",
		"in/d.NEF 0 camera RAW files are n",
		"in/e.jpg 0 the content is no pict",
		"in/sub/木\xff.PNG 0 <nil>",
		"missing.png 0 no such file or direct",
		"in/notes.txt 0 the content is no pict",
	}, got)
}

func TestReadPictureTellsTheFormatAsSniffDoes(t *testing.T) {
	inStudio(t)
	for path, c := range map[string]struct {
		data []byte
		want string
	}{
		"a.NEF":   {content(t, convert(t, "a.tif")), "camera RAW"},
		"a.mjpeg": {content(t, convert(t, "a.jpg")), "this is a video (MJPEG)"},
		"a.txt":   {[]byte("shorter than a head"), "no picture or video"},
	} {
		save(t, path, c.data)
		assert.ErrorContains(t, ReadPicture(path, Options{}, new(pipeline.Frame)), c.want)
	}
}

func TestReadStopsWhenCancelled(t *testing.T) {
	inStudio(t)
	film(t, h264+"a.mp4")
	files := Open([]string{"a.mp4"}, Options{})
	defer files.Close()
	ctx, cancel := context.WithCancel(t.Context())
	require.NoError(t, files.Read(ctx, new(pipeline.Frame)))
	cancel()
	assert.ErrorIs(t, files.Read(ctx, new(pipeline.Frame)), context.Canceled)
}

const configureProcess = "STREAMCODE_TEST_CONFIGURE"

func TestMain(m *testing.M) {
	if os.Getenv(configureProcess) != "" {
		ConfigureProcess()
	}
	m.Run()
}

func TestLibrariesAreSilencedOnlyOnRequest(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	output := func(configure string) string {
		child := exec.CommandContext(t.Context(), self, "-test.run=TestPicturesCutShort|TestDamageInTheMiddle|TestVideoIsWritten")
		child.Env = append(os.Environ(), "OPENCV_LOG_LEVEL=", configureProcess+"="+configure)
		out, err := child.CombinedOutput()
		require.NoError(t, err)
		return string(out)
	}
	assert.Regexp(t, `^PASS\n(coverage.*\n)?$`, output("yes"))
	assert.Contains(t, output(""), "[h264 @")
}
