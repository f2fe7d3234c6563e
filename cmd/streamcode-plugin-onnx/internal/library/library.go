// Package library finds and installs the shared library of ONNX Runtime.
package library

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"streamcode/internal/output"
)

const (
	// Version is the one that Install installs. The Go binding needs at least its first two numbers.
	Version = "1.24.3"
	// Variable names the environment variable that gives the library's path.
	Variable = "STREAMCODE_PLUGIN_ONNX_RUNTIME"

	fileName     = "libonnxruntime.so.1"
	systemFolder = "/usr/local/lib/streamcode"
	npmPackage   = "onnxruntime-node" // Microsoft's own
)

// A build is the library for one processor, as it lies in the package.
type build struct{ folder, sha256 string }

var builds = map[string]build{
	"linux/amd64": {"package/bin/napi-v6/linux/x64/", "92ba8e44d31b80a34f5e805076a044122c3be1fffe0d88ed790de7267b0b2682"},
	"linux/arm64": {"package/bin/napi-v6/linux/arm64/", "33032cb5b91c12edbf028d7c69fa40a31848d66c0095448758af237d5e0b07db"},
}

func (b build) matches(library []byte) bool {
	return fmt.Sprintf("%x", sha256.Sum256(library)) == b.sha256
}

// Find returns the library's path or, if it is in none of our places, its name for the system's loader.
func Find() string {
	if path := os.Getenv(Variable); path != "" {
		return path
	}
	for _, folder := range []string{userFolder(), systemFolder, filepath.Join(os.Getenv("CONDA_PREFIX"), "lib")} {
		path := filepath.Join(folder, fileName)
		if _, err := os.Stat(path); err == nil && filepath.IsAbs(path) { // never from the working directory
			return path
		}
	}
	return fileName
}

func userFolder() string { return filepath.Join(os.Getenv("HOME"), ".local/lib/streamcode") }

// Install fetches the library with npm, unless it is installed already, and
// returns its path. Root installs it for all users. Nothing of the package is run.
func Install(ctx context.Context) (string, error) {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	b, ok := builds[platform]
	if !ok {
		return "", fmt.Errorf("%s has no library for %s: get ONNX Runtime %s or later elsewhere, and set %s to its path", npmPackage, platform, Version, Variable)
	}
	path := filepath.Join(userFolder(), fileName)
	if os.Geteuid() == 0 {
		path = filepath.Join(systemFolder, fileName)
	}
	for _, installed := range []string{path, Find()} {
		if library, err := os.ReadFile(installed); err == nil && filepath.IsAbs(installed) && b.matches(library) {
			return installed, nil
		}
	}
	if !filepath.IsAbs(path) {
		return "", errors.New("HOME is not set")
	}
	return path, b.install(ctx, path)
}

func (b build) install(ctx context.Context, path string) error {
	work, err := os.MkdirTemp("", "streamcode-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	npm := exec.CommandContext(ctx, "npm", "pack", "--ignore-scripts", "--loglevel=error", npmPackage+"@"+Version)
	npm.Dir, npm.Stderr = work, os.Stderr
	err = npm.Run()
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("npm fetches ONNX Runtime, and is not installed: as root, run apt-get install --no-install-recommends npm")
	}
	if err != nil {
		return fmt.Errorf("npm could not fetch %s: %w", npmPackage, err)
	}

	library, err := unpack(filepath.Join(work, npmPackage+"-"+Version+".tgz"), b.folder+fileName)
	if err != nil {
		return fmt.Errorf("the library could not be taken from %s: %w", npmPackage, err)
	}
	if !b.matches(library) {
		return fmt.Errorf("the library in %s does not have the checksum of version %s, so it was not installed", npmPackage, Version)
	}
	var guard output.Guard
	if err := guard.MakeFolder(output.Edited, path); err != nil {
		return err
	}
	return guard.WriteFile(output.Edited, path, library)
}

// unpack returns one file of a .tgz archive.
func unpack(archive, name string) ([]byte, error) {
	file, err := os.Open(archive)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	entries := tar.NewReader(unzipped)
	for {
		header, err := entries.Next()
		if err != nil {
			return nil, err
		}
		if header.Name == name {
			return io.ReadAll(entries)
		}
	}
}
