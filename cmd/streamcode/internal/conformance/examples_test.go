package conformance_test

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/cmd/streamcode/internal/conformance"
	"streamcode/plugins"
	"streamcode/plugins/host"
)

// examples holds the example plugins, which these tests run as streamcode does.
const examples = "../../../../examples/"

var (
	spectrum = host.Program{Path: examples + "spectrum/spectrum.py"}
	patient  = host.Options{Timeout: time.Minute}
)

func conforms(t *testing.T, program host.Program) {
	for result := range conformance.Run(t.Context(), program, nil, patient) {
		assert.NoError(t, result.Err, result.Check)
	}
}

func TestGaborConforms(t *testing.T) {
	path := filepath.Join(t.TempDir(), "gabor")
	build := exec.CommandContext(t.Context(), "go", "build", "-C", examples+"gabor", "-buildvcs=false", "-o", path)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)
	conforms(t, host.Program{Path: path})
}

func TestSpectrumConforms(t *testing.T) { conforms(t, spectrum) }

func TestSpectrumFindsAWave(t *testing.T) {
	p, err := host.Start(t.Context(), spectrum, patient)
	require.NoError(t, err)
	defer p.Close()
	_, err = p.New(plugins.Settings{"rings": "many"})
	require.ErrorContains(t, err, "rings is a whole number")
	_, err = p.New(plugins.Settings{"ring": "3"})
	require.ErrorContains(t, err, `there is no setting "ring"`)

	e, err := p.New(plugins.Settings{"rings": "3", "sectors": "4"})
	require.NoError(t, err)
	var img plugins.Image
	img.Reset(plugins.Grey, 32, 32)
	for i := range img.Pix {
		img.Pix[i] = uint8(128 + 100*math.Cos(math.Pi/2*float64(i/32))) // a quarter of a cycle a row
	}
	point := make([]float32, 12)
	require.NoError(t, e.Extract(point, &img))
	assert.Equal(t, 1*4+2, slices.Index(point, slices.Max(point)), "the middle ring, the vertical sector")
}
