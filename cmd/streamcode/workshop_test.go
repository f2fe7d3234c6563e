package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"streamcode/evaluate"
	"streamcode/internal/testkit/texture"
	"streamcode/plugins"
)

// With this variable set, the test binary is streamcode, for tests that need a process.
const beStreamcode = "STREAMCODE_TEST_BE_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(beStreamcode) != "" {
		main()
	}
	m.Run()
}

// A workshop is a working folder with a tree named photos.
type workshop struct{ *testing.T }

func newWorkshop(t *testing.T, pictures int) workshop {
	t.Chdir(t.TempDir())
	w := workshop{t}
	for i := range pictures {
		w.picture(fmt.Sprintf("photos/%d/%04d.png", i%3, i), 72, 40, 0)
	}
	return w
}

// picture writes noise that differs from path to path, and is transparent left of edge.
func (w workshop) picture(path string, width, height, edge int) {
	var seed [32]byte
	copy(seed[:], path)
	img, random := image.NewNRGBA(image.Rect(0, 0, width, height)), rand.New(rand.NewChaCha8(seed))
	for y := range height {
		for x := edge; x < width; x++ {
			img.Set(x, y, color.Gray{uint8(90 + random.IntN(20+x%64))})
		}
	}
	var file bytes.Buffer
	require.NoError(w, png.Encode(&file, img))
	w.write(path, file.String())
}

func (w workshop) write(path, content string) {
	require.NoError(w, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(w, os.WriteFile(path, []byte(content), 0o666))
}

func (w workshop) read(path string) string {
	data, err := os.ReadFile(path)
	require.NoError(w, err)
	return string(data)
}

// expect runs a command line, and returns its standard output and error.
func (w workshop) expect(status int, line string) (string, string) {
	var stdout, stderr strings.Builder
	require.Equal(w, status, run(w.Context(), strings.Fields(line), &stdout, &stderr), "%s\n%s", line, &stderr)
	return stdout.String(), stderr.String()
}

// shell returns a command in which $STREAMCODE is the program.
func (w workshop) shell(script string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(w, err)
	cmd := exec.CommandContext(w.Context(), "bash", "-c", script)
	cmd.Env = append(os.Environ(), beStreamcode+"=1", "STREAMCODE="+self, "PARALLEL_HOME="+w.TempDir())
	return cmd
}

func (w workshop) grey(path string, img plugins.Image) {
	var file bytes.Buffer
	require.NoError(w, png.Encode(&file, &image.Gray{Pix: img.Pix, Stride: img.Width, Rect: image.Rect(0, 0, img.Width, img.Height)}))
	w.write(path, file.String())
}

// surfaces writes pictures of the classes kind0, kind1 and so on into a folder.
func (w workshop) surfaces(folder string, classes, pictures int) {
	for kind := range classes {
		for i := range pictures {
			w.grey(fmt.Sprintf("%s/kind%d/%d.png", folder, kind, i), texture.Draw(kind, 96, 96, uint64(100*len(folder)+i)))
		}
	}
}

// pan writes a video that moves over a picture.
func (w workshop) pan(picture, video string, frames int) {
	out, err := exec.CommandContext(w.Context(), "ffmpeg", "-v", "error", "-loop", "1", "-i", picture, "-vf", "crop=80:72:n:n",
		"-frames:v", fmt.Sprint(frames), "-crf", "10", "-pix_fmt", "yuv420p", video).CombinedOutput()
	require.NoError(w, err, "%s", out)
}

type labelRecord struct {
	Source, Label, Error string
	Frame                int
	Blocks               struct{ Labels []string }
}

func decodeLines[T any](t *testing.T, text string) (all []T) {
	for line := range strings.Lines(text) {
		var v T
		require.NoError(t, json.Unmarshal([]byte(line), &v), line)
		all = append(all, v)
	}
	return all
}

func (w workshop) evaluate(arguments string) []evaluate.Report {
	out, _ := w.expect(exitOK, "eval --format jsonl "+arguments)
	return decodeLines[evaluate.Report](w.T, out)
}
