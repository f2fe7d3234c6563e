package scan

import (
	"maps"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWalkIsOrderedAndSurvivesLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"in/b", "in/a/z", "in/.git/x", "in/._b", "in/@eaDir/x", "out/y"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, nil, 0o600))
	}
	for link, target := range map[string]string{"in/a/loop": "..", "in/c": "../out", "in/d.jpg": "gone", "in/e": "e"} {
		require.NoError(t, os.Symlink(target, link))
	}
	require.NoError(t, syscall.Mkfifo("in/pipe.png", 0o600))

	var found, failed []string
	for path, err := range Walk("in/") {
		if err != nil {
			failed = append(failed, path)
		} else {
			found = append(found, path)
		}
	}
	assert.Equal(t, []string{"in/a/z", "in/b", "in/c/y"}, found)
	assert.Equal(t, []string{"in/d.jpg"}, failed)

	_, err := Sniff("in/pipe.png")
	assert.ErrorContains(t, err, "not a regular file")
}

func TestWalkGoesOnPastAnUnreadableFolder(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can read any folder")
	}
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("a", 0))
	require.NoError(t, os.WriteFile("b", nil, 0o600))
	assert.Equal(t, map[string]error{"./a": syscall.EACCES, "./b": nil}, maps.Collect(Walk(".")))
}

func TestSniffTrustsContentBeforeNames(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		name, content string
		want          Format
	}{
		{"a.txt", "\x89PNG\r\n", Format{Picture, PNG}},
		{"a.nef", "\xff\xd8\xff\xe0", Format{Picture, JPEG}},
		{"a.NEF", "MM\x00*", Format{Picture, RAW}},
		{"a.jpg", "\x00\x00\x00\x18ftypheic", Format{Picture, HEIC}},
		{"a.jpg", "\x00\x00\x00\x18ftypisom", Format{Video, MP4}},
		{"a.jpg", "", Format{Kind: Picture}},
		{"a.txt", "BMW parts list, by number", Format{}},
		{"a.ts", "export const a = 1", Format{}},
	} {
		require.NoError(t, os.WriteFile(c.name, []byte(c.content), 0o600))
		got, err := Sniff(c.name)
		require.NoError(t, err)
		assert.Equal(t, c.want, got, "%s holding %q", c.name, c.content)
	}
}
