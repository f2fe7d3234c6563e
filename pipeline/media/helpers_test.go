package media

import (
	"errors"
	"image"
	"image/png"
	"io"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"streamcode/pipeline"
	"streamcode/plugins"
)

const sceneWidth, sceneHeight = 96, 64

// scene returns a smooth colour picture with no symmetry.
func scene() *plugins.Image {
	img := new(plugins.Image)
	img.Reset(plugins.BGR, sceneWidth, sceneHeight)
	for i := range sceneWidth * sceneHeight {
		x, y := float64(i%sceneWidth), float64(i/sceneWidth)
		level := 60 + x + y/2 + 30*math.Sin(x/5)*math.Cos(y/7)
		copy(img.Pix[3*i:], []uint8{uint8(level - 25), uint8(level), uint8(level + 30)})
	}
	return img
}

func greyScene(testing.TB) *plugins.Image {
	return scene().In(plugins.Grey, new(plugins.Image))
}

// inStudio moves the test to a new folder that holds the scene as scene.png.
func inStudio(t testing.TB) {
	t.Chdir(t.TempDir())
	img := image.NewRGBA(image.Rect(0, 0, sceneWidth, sceneHeight))
	img.Pix = img.Pix[:0]
	for bgr := range slices.Chunk(scene().Pix, 3) {
		img.Pix = append(img.Pix, bgr[2], bgr[1], bgr[0], 0xff)
	}
	file, err := os.Create("scene.png")
	require.NoError(t, err)
	require.NoError(t, errors.Join(png.Encode(file, img), file.Close()))
}

// run runs a command whose words hold no spaces.
func run(t testing.TB, command string) {
	t.Helper()
	words := strings.Fields(command)
	out, err := exec.CommandContext(t.Context(), words[0], words[1:]...).CombinedOutput()
	require.NoError(t, err, "%s: %s", command, out)
}

func ffmpeg(t testing.TB, args string) {
	t.Helper()
	run(t, "ffmpeg -nostdin -v error -y "+args)
}

func content(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func save(t testing.TB, path string, data ...[]byte) {
	require.NoError(t, os.WriteFile(path, slices.Concat(data...), 0o600))
}

func cutShort(t testing.TB, path string) {
	data := content(t, path)
	save(t, path, data[:len(data)*7/10|1])
}

// drain returns every frame of source, loaded.
func drain(t testing.TB, source interface {
	pipeline.Source
	io.Closer
},
) (frames []pipeline.Frame) {
	defer source.Close()
	for {
		var f pipeline.Frame
		err := source.Read(t.Context(), &f)
		if errors.Is(err, io.EOF) {
			return frames
		}
		require.NoError(t, err)
		if f.Load != nil {
			f.Err = f.Load(&f)
		}
		frames = append(frames, f)
	}
}

func meanDifference(a, b []uint8) float64 { return float64(difference(a, b)) / float64(len(a)) }

// requireAlike checks that two images differ by a mean of at most tolerance.
func requireAlike(t testing.TB, want, got *plugins.Image, tolerance float64) {
	t.Helper()
	require.Equal(t, want.Format, got.Format)
	require.Equal(t, want.Grid(), got.Grid())
	require.LessOrEqual(t, meanDifference(want.Pix, got.Pix), tolerance)
}
