package conformance

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"streamcode/internal/testkit/fake"
	"streamcode/plugins"
	"streamcode/plugins/host"
)

func TestMain(m *testing.M) {
	fake.ServeIfAsked()
	os.Exit(m.Run())
}

func TestEachFaultFailsItsCheckFirst(t *testing.T) {
	program := host.Program{Path: fake.Script(t, filepath.Join(t.TempDir(), "fake"), "")}
	firstFailure := func(settings plugins.Settings) string {
		for result := range Run(t.Context(), program, settings, host.Options{Timeout: time.Minute}) {
			if result.Err != nil {
				return result.Check
			}
		}
		return "none"
	}
	assert.Equal(t, "declaration", firstFailure(plugins.Settings{"pixels": "cmyk"}))
	for act, check := range map[string]string{
		"":             "none",
		"indefinite":   "valid points",
		"blind":        "flat frames",
		"whole blocks": "odd sizes",
		"backwards":    "block order",
		"counting":     "determinism",
	} {
		assert.Equal(t, check, firstFailure(plugins.Settings{"always": act}), act)
	}
}
