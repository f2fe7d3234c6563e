package output

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"streamcode/internal/ndarray"
)

func picture(t testing.TB, side int) []byte {
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, side, side))))
	return file.Bytes()
}

func save(t *testing.T, path string, data []byte) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, data, 0o600))
}

func content(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func names(t *testing.T) (names []string) {
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// onEachFileSystem runs a test in an empty folder, with nameless files and without.
func onEachFileSystem(t *testing.T, test func(*testing.T)) {
	t.Run("nameless", func(t *testing.T) {
		t.Chdir(t.TempDir())
		test(t)
	})
	t.Run("named", func(t *testing.T) {
		t.Chdir(t.TempDir())
		withoutNamelessFiles(t)
		test(t)
	})
}

func withoutNamelessFiles(t *testing.T) {
	openNameless = func(string) (int, error) { return -1, unix.EOPNOTSUPP }
	t.Cleanup(func() { openNameless = nameless })
}

func TestOnlyAnEarlierOutputIsReplaced(t *testing.T) {
	onEachFileSystem(t, func(t *testing.T) {
		g, photo := new(Guard), picture(t, 9)
		require.NoError(t, g.WriteFile(Mask, "a.png", picture(t, 1)))
		require.NoError(t, os.Chmod("a.png", 0o640))
		require.NoError(t, g.WriteFile(Mask, "a.png", picture(t, 2)))
		config, err := png.DecodeConfig(bytes.NewReader(content(t, "a.png")))
		require.NoError(t, err)
		assert.Equal(t, 2, config.Width)
		info, err := os.Stat("a.png")
		require.NoError(t, err)
		assert.EqualValues(t, 0o640, info.Mode())
		assert.ErrorIs(t, g.Check(Overlay, "a.png"), ErrForeign, "a mask is no overlay")

		save(t, "empty.png", nil)
		assert.NoError(t, g.Check(Mask, "empty.png"))

		save(t, "photo.png", photo)
		assert.ErrorIs(t, g.WriteFile(Mask, "photo.png", picture(t, 1)), ErrForeign)
		assert.Equal(t, photo, content(t, "photo.png"))
		require.NoError(t, (&Guard{Force: true}).WriteFile(Mask, "photo.png", picture(t, 1)))
		assert.True(t, Mask.Wrote("photo.png"))
		assert.Equal(t, []string{"a.png", "empty.png", "photo.png"}, names(t))
	})
}

func TestAMarkSurvivesACopyButNoEdit(t *testing.T) {
	t.Chdir(t.TempDir())
	var photo bytes.Buffer
	require.NoError(t, jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 8, 8)), nil))
	for path, data := range map[string][]byte{"a.png": picture(t, 8), "a.JPG": photo.Bytes()} {
		require.NoError(t, new(Guard).WriteFile(Overlay, path, data))
		marked := content(t, path)
		_, _, err := image.Decode(bytes.NewReader(marked))
		require.NoError(t, err)
		save(t, "copy", marked)
		assert.True(t, Overlay.Wrote("copy"))
		save(t, "edited", slices.Insert(marked, 40, 0))
		assert.False(t, Overlay.Wrote("edited"))
	}
}

func TestAStampSurvivesNoEdit(t *testing.T) {
	t.Chdir(t.TempDir())
	g := new(Guard)
	save(t, "theirs.txt", []byte("moss\n"))
	assert.NoError(t, g.WriteFile(ClassList, "theirs.txt", []byte("moss\n")), "nothing changes")
	assert.ErrorIs(t, g.WriteFile(ClassList, "theirs.txt", []byte("sand\n")), ErrForeign)

	if err := unix.Setxattr("theirs.txt", "user.test", []byte("1"), 0); err != nil {
		t.Skip("no extended attributes here:", err)
	}
	require.NoError(t, g.WriteFile(ClassList, "classes.txt", []byte("moss\n")))
	require.NoError(t, g.WriteFile(ClassList, "classes.txt", []byte("sand\n")))
	assert.Equal(t, "sand\n", string(content(t, "classes.txt")))
	save(t, "classes.txt", []byte("sand\nbark\n"))
	assert.ErrorIs(t, g.Check(ClassList, "classes.txt"), ErrForeign)
}

func TestKindsKnownByContent(t *testing.T) {
	t.Chdir(t.TempDir())
	ours := string(ndarray.Header("<f4", 3, 4))
	for _, c := range []struct {
		kind *Kind
		text string
		want bool
	}{
		{Array, ours, true},
		{Array, strings.Replace(ours, "(3,4,)", "(3, 4)", 1), false},
		{Codes, `{"source":"é.png","frame":0,"time":0.000000,"box":[0,0,32,32],"atoms":[51],"weights":[1]}`, true},
		{Codes, `{"source":"a.png","frame":0,"time":0.000000,"width":32,"height":32,"label":"moss"}`, false},
		{Model, "PK\x03\x04" + strings.Repeat("\xc3\xa9", 13) + "streamcode.json", true},
		{Model, "PK\x03\x04" + strings.Repeat("\x00", 26) + "word/document.xml", false},
	} {
		save(t, "file", []byte(c.text))
		assert.Equal(t, c.want, c.kind.Wrote("file"), "%q", c.text)
	}
}

func TestForceNeverReplacesAnInput(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"named.png", "photos/deep/a.png", "far/b.png", "album/c.png"} {
		save(t, path, picture(t, 9))
	}
	require.NoError(t, new(Guard).WriteFile(Confusion, "earlier.png", picture(t, 1)))
	require.NoError(t, os.Symlink("named.png", "soft.png"))
	require.NoError(t, os.Link("photos/deep/a.png", "hard.png"))
	require.NoError(t, os.Symlink("../far/b.png", "photos/b.png"))
	require.NoError(t, os.Symlink("../album", "photos/album"))
	require.NoError(t, os.Symlink("photos/deep", "deep"))

	g := &Guard{Force: true, Inputs: []string{"named.png", "earlier.png", "photos", "rtsp://camera/1"}}
	for _, path := range []string{
		"named.png", "earlier.png", "soft.png", "hard.png", "photos/deep/a.png", "far/b.png", "album/c.png", "deep/../b.png",
	} {
		assert.ErrorIs(t, g.Check(Confusion, path), ErrInput, path)
	}

	for range 2 {
		assert.NoError(t, (&Guard{Inputs: g.Inputs}).WriteFile(Confusion, "photos/matrix.png", picture(t, 1)))
	}
	assert.ErrorIs(t, g.Check(Overlay, "photos/new.png"), ErrInput)
	assert.ErrorIs(t, g.CheckFolder(Mask, "deep/new/masks"), ErrInput)
	assert.ErrorIs(t, g.MakeFolder(Mask, "deep/new/a.png"), ErrInput)
	assert.NoError(t, g.CheckFolder(Mask, "photos-2/masks"))
	assert.ErrorIs(t, g.CheckFolder(Mask, "named.png"), unix.ENOTDIR)
}

func TestOnlyRegularFilesAreReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, unix.Mkfifo("pipe", 0o666))
	require.NoError(t, os.Symlink("pipe", "link"))
	require.NoError(t, os.Mkdir("folder", 0o777))
	_ = unix.Mknod("device", unix.S_IFCHR|0o666, int(unix.Mkdev(1, 3))) // if this user may
	for _, path := range names(t) {
		assert.ErrorIs(t, (&Guard{Force: true}).WriteFile(Edited, path, []byte("x")), ErrIrregular, path)
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.False(t, info.Mode().IsRegular())
	}
	assert.ErrorIs(t, new(Guard).Check(Model, "absent/a.model"), os.ErrNotExist)
}

func TestALinkIsWrittenThrough(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Symlink("target.png", "link.png"))
	for range 2 {
		require.NoError(t, new(Guard).WriteFile(Atoms, "link.png", picture(t, 1)))
	}
	assert.True(t, Atoms.Wrote("target.png"))
	_, err := os.Readlink("link.png")
	assert.NoError(t, err)
}

func TestAFileThatArrivesMeanwhileStays(t *testing.T) {
	onEachFileSystem(t, func(t *testing.T) {
		file, err := new(Guard).Create(Overlay, "a.mp4")
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(file.Name(), []byte("frames"), 0o666))
		save(t, "a.mp4", []byte("holiday"))
		assert.ErrorIs(t, file.Commit(), ErrForeign)
		assert.Equal(t, "holiday", string(content(t, "a.mp4")))
		assert.Equal(t, []string{"a.mp4"}, names(t))
	})
}

func TestAnUnfinishedFileHasNoName(t *testing.T) {
	t.Chdir(t.TempDir())
	file, err := new(Guard).Create(Overlay, "a.mp4")
	require.NoError(t, err)
	defer file.Discard()
	if file.hidden != "" {
		t.Skip("no nameless files here")
	}
	assert.Empty(t, names(t))
}

func TestWhatAKilledRunLeftIsSwept(t *testing.T) {
	t.Chdir(t.TempDir())
	withoutNamelessFiles(t)
	start := func() *File {
		file, err := new(Guard).Create(Overlay, "a.mp4")
		require.NoError(t, err)
		_, err = file.WriteString("frames")
		require.NoError(t, err)
		return file
	}
	running, killed := start(), start()
	defer running.Discard()
	require.NoError(t, killed.Close())

	sweeps.Clear() // as in a new process
	require.NoError(t, new(Guard).Check(Overlay, "b.mp4"))
	assert.Equal(t, []string{filepath.Base(running.Name())}, names(t))
}

func BenchmarkWriteFile(b *testing.B) {
	folder, data, g := b.TempDir(), picture(b, 256), &Guard{Inputs: []string{b.TempDir()}}
	for name, files := range map[string]int{"new": 1 << 30, "replacing": 1} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				require.NoError(b, g.WriteFile(Mask, fmt.Sprintf("%s/%s-%d.png", folder, name, i%files), data))
			}
		})
	}
}
