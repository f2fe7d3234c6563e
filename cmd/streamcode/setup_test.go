package main

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each case is a system made of small scripts, with no sudo and no OpenCV unless it says so.
func TestSetupSaysWhatIsLacking(t *testing.T) {
	for want, programs := range map[string]map[string]string{
		`no sudo.*\n.*apt-get install .*libopencv-dev\n`:   {},
		`could not be updated.*\n.*libopencv-dev\n`:        {"sudo": "exit 1"},
		`needs libopencv-dev 4.6 or later.*offers 4.5.4`:   {"apt-cache": "echo '  Candidate: 4.5.4+dfsg-9ubuntu4'"},
		`needs libavformat 59.27 .*58.76.100 is installed`: {"pkg-config": "echo 58.76.100"},
		`needs Go 1.\d+.*found go1.19.8`:                   {"go": "echo go1.19.8"},
	} {
		system := map[string]string{
			"id": "echo 1000", "go": "echo go1.99", "g++": "", "apt-get": "exit 9", "dpkg-query": "exit 1",
			"apt-cache": "echo '  Candidate: 7:9.0-1'", "pkg-config": `[ "$2" != opencv4 ] && echo 99`,
		}
		maps.Copy(system, programs)
		path := t.TempDir()
		for name, script := range system {
			require.NoError(t, os.WriteFile(filepath.Join(path, name), []byte("#!/bin/sh\n"+script+"\n"), 0o777))
		}
		for _, name := range []string{"sed", "sort", "grep", "xargs"} {
			program, err := exec.LookPath(name)
			require.NoError(t, err)
			require.NoError(t, os.Symlink(program, filepath.Join(path, name)))
		}
		cmd := exec.CommandContext(t.Context(), "bash", "../../scripts/setup", "build")
		cmd.Env = []string{"PATH=" + path}
		out, _ := cmd.CombinedOutput()
		assert.Equal(t, 1, cmd.ProcessState.ExitCode(), "%s", out)
		assert.Regexp(t, want, string(out))
	}
}
