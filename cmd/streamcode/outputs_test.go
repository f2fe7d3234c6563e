package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestNoOutputDestroysAnothersFile(t *testing.T) {
	w := newWorkshop(t, 0)
	w.surfaces("data", 2, 1)
	w.pan("data/kind0/0.png", "pan.mp4", 3)
	w.expect(exitOK, "train data --preset fast --out m")
	picture := w.read("data/kind0/0.png")
	for i, c := range []struct {
		line, ext string
		refusal   int
	}{
		{"label -m m data --overlay", ".png", exitUsage},
		{"label -m m data --overlay", ".mp4", exitUsage},
		{"eval -m m data --confusion", ".png", exitUsage},
		{"model atoms m --data data --out", ".png", exitUsage},
		{"encode -m m data --out", ".jsonl", exitUsage},
		{"encode -m m data --out", ".npz", exitUsage},
		{"encode -m m data --descriptors", ".npy", exitUsage},
		{"train data --preset fast --out", ".model", exitUsage},
		{"tag -m m data --out", ".csv", exitFailed},
		{"tag -m m data --out tags.csv --report", ".html", exitFailed},
	} {
		named := func(name string) (path, line string) {
			path = fmt.Sprint(name, i, c.ext)
			return path, c.line + " " + path
		}
		path, line := named("theirs")
		w.write(path, picture)
		out, log := w.expect(c.refusal, line)
		assert.Empty(t, out, "the refusal comes before the work")
		assert.Contains(t, log, "--force")
		assert.Equal(t, picture, w.read(path), line)
		w.expect(exitOK, line+" --force")
		assert.NotEqual(t, picture, w.read(path), line)
		w.expect(exitOK, line)

		path, line = named("pipe")
		require.NoError(t, unix.Mkfifo(path, 0o666))
		_, log = w.expect(c.refusal, line+" --force")
		assert.Contains(t, log, "not a regular file")

		for input, content := range map[string]string{"data/kind0/0.png": picture, "m": w.read("m")} {
			if input == "m" && strings.HasPrefix(line, "train") {
				continue
			}
			path, line = named("link-to-" + filepath.Base(input))
			require.NoError(t, os.Symlink(input, path))
			_, log = w.expect(c.refusal, line+" --force")
			assert.Contains(t, log, "input")
			assert.Equal(t, content, w.read(input), line)
		}
	}

	for range 2 { // the second run does not take it for data
		w.expect(exitOK, "eval -m m data --confusion data/confusion.png")
	}
	w.expect(exitOK, "tag -m m data --out tags.jsonl")
	w.expect(exitUsage, "encode -m m data --out tags.jsonl")
	w.expect(exitUsage, "label -m m --overlay pan.mp4 data/kind0/0.png")
	w.expect(exitUsage, "label -m m pan.mp4 --overlay pan.mp4 --force")
	w.expect(exitOK, "train data --from m --out m")
	w.expect(exitFailed, "tag -m m data --out tags.jsonl")
	w.expect(exitOK, "tag -m m data --out tags.jsonl --force")

	w.write("seen/pan.mp4.overlay.mp4", picture)
	w.write("seen/0.png.overlay.jpg", picture)
	w.write("last.png", picture)
	out, _ := w.expect(exitFailed, "label -m m -f jsonl pan.mp4 data/kind0/0.png last.png --overlay seen")
	assert.Equal(t, picture, w.read("seen/pan.mp4.overlay.mp4"))
	assert.Equal(t, picture, w.read("seen/0.png.overlay.jpg"))
	assert.Equal(t, 5, strings.Count(out, "\n"), "a refused overlay stops no batch")
	assert.FileExists(t, "seen/last.png.overlay.jpg")
}

func TestAMarkedOverlayIsStillAWholeFile(t *testing.T) {
	w := newWorkshop(t, 0)
	w.picture("a.png", 96, 64, 0)
	for ext := range strings.FieldsSeq("png jpg webp tif bmp mp4 mov mkv webm avi") {
		for range 2 {
			w.expect(exitOK, "label a.png --overlay seen."+ext)
		}
		w.expect(exitOK, "label seen."+ext)
		out, err := exec.CommandContext(t.Context(), "ffmpeg", "-v", "error", "-i", "seen."+ext, "-f", "null", "-").CombinedOutput()
		require.NoError(t, err)
		assert.Empty(t, string(out), ext)
	}
}

func TestAKillLeavesNoFile(t *testing.T) {
	w := newWorkshop(t, 0)
	folder, err := unix.Open(".", unix.O_TMPFILE|unix.O_RDWR, 0o600)
	if err != nil {
		t.Skip("no nameless files here:", err)
	}
	unix.Close(folder)
	for _, line := range []string{"label - --overlay seen.mp4", "encode - --out - --descriptors points.npy"} {
		cmd := w.shell(`exec "$STREAMCODE" ` + line + " --every-frame")
		frames, err := cmd.StdinPipe()
		require.NoError(t, err)
		records, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		fmt.Fprint(frames, "YUV4MPEG2 W64 H64 F25:1 Cmono\n", strings.Repeat("FRAME\n"+strings.Repeat("texture!", 512), 3))
		_, err = records.Read(make([]byte, 1))
		require.NoError(t, err)
		require.Eventually(t, func() bool { return hasOpenFile(cmd.Process.Pid) }, time.Minute, 10*time.Millisecond)
		require.NoError(t, cmd.Process.Kill())
		require.Error(t, cmd.Wait())
		left, err := os.ReadDir(".")
		require.NoError(t, err)
		assert.Empty(t, left, line)
	}
}

// hasOpenFile reports whether a process has a file of the working folder open.
func hasOpenFile(pid int) bool {
	here, _ := os.Readlink("/proc/self/cwd")
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, descriptor := range descriptors {
		if path, _ := os.Readlink(descriptor); strings.HasPrefix(path, here+"/") {
			return true
		}
	}
	return false
}

func TestSidecarsCarryThePicturesMetadata(t *testing.T) {
	w := newWorkshop(t, 1)
	exiftool := func(args string) string {
		out, err := exec.CommandContext(t.Context(), "exiftool", strings.Fields(args)...).Output()
		require.NoError(t, err)
		return string(out)
	}
	exiftool("-overwrite_original -XMP:Rating=4 -XMP:Subject=Oslo photos/0/0000.png")
	_, log := w.expect(exitOK, "tag photos --out tags.csv --xmp --no-unknown")
	assert.NotContains(t, log, "\r", "only a terminal gets progress bars")
	assert.Regexp(t, `^4\nOslo, \w+`, exiftool("-s3 -Rating -TagsList photos/0/0000.png.xmp"))
}
