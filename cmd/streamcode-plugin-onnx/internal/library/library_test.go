package library

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func write(t *testing.T, path, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o777))
}

func TestInstallChecksWhatNpmFetches(t *testing.T) {
	source, tools, path := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "new", fileName)
	write(t, filepath.Join(source, "package", fileName), "library")
	write(t, filepath.Join(tools, "npm"), fmt.Sprintf("#!/bin/sh\ntar -C '%s' -czf %s-%s.tgz package\n", source, npmPackage, Version))
	t.Setenv("PATH", tools+":"+os.Getenv("PATH"))
	buildOf := func(library string) build {
		return build{"package/", fmt.Sprintf("%x", sha256.Sum256([]byte(library)))}
	}

	require.ErrorContains(t, buildOf("another").install(t.Context(), path), "does not have the checksum")
	require.NoFileExists(t, path)
	write(t, path, "an older one")
	require.NoError(t, buildOf("library").install(t.Context(), path))
	installed, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "library", string(installed))

	t.Setenv("PATH", t.TempDir())
	require.ErrorContains(t, buildOf("library").install(t.Context(), path), "apt-get install")
}

func TestFindPrefersTheVariableAndThenTheUsersLibrary(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv(Variable, "")
	t.Setenv("HOME", "")
	write(t, filepath.Join(userFolder(), fileName), "")
	require.NotContains(t, Find(), ".local", "it lies in the working directory")

	t.Setenv("HOME", os.Getenv("PWD"))
	require.Equal(t, filepath.Join(userFolder(), fileName), Find())
	t.Setenv(Variable, "/opt/runtime.so")
	require.Equal(t, "/opt/runtime.so", Find())
}
