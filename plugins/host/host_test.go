package host

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/fake"
	"streamcode/plugins"
)

// emptyHome leaves no plugin installed.
func emptyHome(t *testing.T) {
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "PATH"} {
		t.Setenv(variable, t.TempDir())
	}
}

func newHost(t *testing.T, builtins map[string]plugins.Factory) *Host {
	h := New(t.Context(), builtins, Options{Timeout: patient})
	t.Cleanup(h.Close)
	return h
}

func TestPrecedence(t *testing.T) {
	emptyHome(t)
	version := func(h *Host) string {
		e, err := h.Find("fake", nil)
		require.NoError(t, err)
		return e.Spec().Version
	}
	onPath := fake.Script(t, filepath.Join(t.TempDir(), Prefix+"fake"), "export VERSION=path")
	t.Setenv("PATH", filepath.Dir(onPath))
	assert.Equal(t, "path", version(newHost(t, nil)))

	fake.Script(t, filepath.Join(Folder(), Prefix+"fake"), "export VERSION=folder")
	assert.Equal(t, "folder", version(newHost(t, nil)))

	h := newHost(t, map[string]plugins.Factory{"fake": fake.New})
	assert.Equal(t, "1", version(h))

	name, err := h.Add(script(t, "export VERSION=added"))
	require.NoError(t, err)
	assert.Equal(t, "fake", name)
	assert.Equal(t, "added", version(h))

	_, err = h.Add(script(t, ""))
	assert.ErrorContains(t, err, `both named "fake"`)
}

func TestTheWorkingDirectoryIsNotSearched(t *testing.T) {
	emptyHome(t)
	t.Chdir(t.TempDir())
	fake.Script(t, Prefix+"fake", "")
	fake.Script(t, "bin/"+Prefix+"fake", "")
	t.Setenv("PATH", ".::bin")
	for _, name := range []string{"fake", "./" + Prefix + "fake"} {
		_, err := newHost(t, nil).Find(name, nil)
		assert.ErrorContains(t, err, "is built in or installed: give its plugin with --plugin PATH")
	}
}

func TestAMisnamedFileIsExplained(t *testing.T) {
	emptyHome(t)
	fake.Script(t, filepath.Join(Folder(), Prefix+"other"), "")
	_, err := newHost(t, nil).Find("other", nil)
	assert.ErrorContains(t, err, "rename the file to streamcode-plugin-fake")
}
