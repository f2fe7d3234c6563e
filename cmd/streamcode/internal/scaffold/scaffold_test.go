package scaffold

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/cmd/streamcode/internal/conformance"
	"streamcode/plugins/host"
)

func TestANewPluginBuildsAndConforms(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "my plugins")
	require.NoError(t, Write(folder, "ripple-2"))
	build := exec.CommandContext(t.Context(), "sh", "-ec", `go vet; go test; go build; test -z "$(gofmt -l .)"`)
	build.Dir, build.Env = folder, append(os.Environ(), "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)

	program, checks := host.Program{Path: filepath.Join(folder, host.Prefix+"ripple-2")}, map[string]string{}
	for result := range conformance.Run(t.Context(), program, nil, host.Options{Timeout: time.Minute}) {
		require.NoError(t, result.Err, result.Check)
		checks[result.Check] = result.Detail
	}
	assert.Contains(t, checks["declaration"], "ripple-2 version 1")
}

func TestNothingIsOverwritten(t *testing.T) {
	folder := t.TempDir()
	require.ErrorContains(t, Write(folder, "ripple"), "exists already")
	assert.DirExists(t, folder)
}

func TestBadNamesAreRefused(t *testing.T) {
	for _, name := range []string{"", "../up", "Capital", "two words", `quote"`} {
		assert.ErrorContains(t, Write(filepath.Join(t.TempDir(), "new"), name), "cannot name a plugin")
	}
}
