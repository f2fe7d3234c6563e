package host

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/fake"
)

// startHost runs a host in a process of its own, until its plugin has printed awaited.
func startHost(t *testing.T, commands, awaited string) (*exec.Cmd, *safeBuffer) {
	host, log := exec.CommandContext(t.Context(), "sh", "-c", "exec "+fake.Self(t)), new(safeBuffer)
	host.Env = append(os.Environ(), hostVariable+"="+script(t, commands).Path, "API_TOKEN=hunter2", "STREAMCODE_PLUGIN_WEIGHTS=here")
	host.Stdin, host.Stdout = strings.NewReader("video"), log
	require.NoError(t, host.Start())
	t.Cleanup(func() { _ = host.Wait() })
	log.await(t, awaited)
	return host, log
}

func TestAPluginGetsNeitherInputNorSecrets(t *testing.T) {
	_, log := startHost(t, "", "hanging")
	assert.Contains(t, log.String(), `input \"\"`)
	assert.Contains(t, log.String(), "STREAMCODE_PLUGIN_WEIGHTS=here")
	assert.NotContains(t, log.String(), "hunter2")
}

// report makes a plugin start a process of its own, and write down its process group and socket folder.
func report(t *testing.T) (commands string, read func() (group, socketDir string)) {
	path := filepath.Join(t.TempDir(), "report")
	return `sleep 600 & echo $(cut -d' ' -f5 /proc/$$/stat) "$PLUGIN_UNIX_SOCKET_DIR" >` + path, func() (group, socketDir string) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		group, socketDir, _ = strings.Cut(strings.TrimSpace(string(text)), " ")
		return group, socketDir
	}
}

// members counts the living processes of a group.
func members(group string) (n int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path)
		if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 2 && fields[0] != "Z" && fields[2] == group {
			n++
		}
	}
	return n
}

func TestNothingOutlivesAKilledHost(t *testing.T) {
	for awaited, more := range map[string]string{"hanging": "", "starting": "; echo starting; sleep 600"} {
		t.Run(awaited, func(t *testing.T) {
			commands, read := report(t)
			host, _ := startHost(t, commands+more, awaited)
			group, socketDir := read()
			require.GreaterOrEqual(t, members(group), 3)
			require.NoError(t, host.Process.Kill())
			require.Eventually(t, func() bool { return members(group) == 0 }, patient, 5*time.Millisecond)
			assert.NoDirExists(t, socketDir)
		})
	}
}

func TestCloseLeavesNothing(t *testing.T) {
	commands, read := report(t)
	p, e := open(t, script(t, commands), nil, Options{})
	pid(t, e)
	sharedMemory := func() (found bool) {
		maps, err := os.ReadFile("/proc/self/maps")
		require.NoError(t, err)
		files, _ := filepath.Glob("/proc/self/fd/*")
		for _, file := range files {
			target, _ := os.Readlink(file)
			maps = fmt.Append(maps, target)
		}
		return bytes.Contains(maps, []byte("memfd:streamcode"))
	}
	require.True(t, sharedMemory())
	p.Close()
	group, socketDir := read()
	assert.Eventually(t, func() bool { return members(group) == 0 }, patient, 5*time.Millisecond)
	assert.NoDirExists(t, socketDir)
	assert.False(t, sharedMemory())
}
