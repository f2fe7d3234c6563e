package overlay

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"streamcode/cmd/streamcode/internal/address"
	"streamcode/internal/scan"
	"streamcode/pipeline"
)

// A namer says where overlays go.
type namer struct {
	out, ext string // ext is empty if out is a folder
	video    bool   // out names one
	inputs   []string
	taken    map[string]bool // the paths given so far, but for numbered frames, which may never end

	// Frames that are written as pictures start a new pass when their numbers stop rising.
	pass, nextFrame int
}

// newNamer takes the kind of file that out's extension names.
func newNamer(out string, kind scan.Kind, inputs []string) (*namer, error) {
	n := &namer{out: out, taken: map[string]bool{}}
	if info, err := os.Stat(out); (err != nil || !info.IsDir()) && kind != scan.Other {
		n.ext, n.video = filepath.Ext(out), kind == scan.Video
	}
	for _, input := range inputs {
		n.inputs = append(n.inputs, resolve(input))
	}
	return n, n.checkNotInput(out)
}

// next returns a path for f that this run has not used, in a folder that exists.
func (n *namer) next(f *pipeline.Frame) (string, error) {
	stem, ext := strings.TrimSuffix(n.out, n.ext), n.ext
	switch {
	case ext == "" && f.Still:
		stem, ext = filepath.Join(n.out, n.name(f.Source)), ".overlay.jpg"
	case ext == "":
		stem, ext = filepath.Join(n.out, n.name(f.Source)), ".overlay.mp4"
	case !f.Still && !n.video:
		return n.prepare(n.framePath(stem, f.Index))
	}
	path := stem + ext
	if n.taken[path] {
		for number := len(n.taken) + 1; n.taken[path]; number++ {
			path = fmt.Sprintf("%s-%d%s", stem, number, ext)
		}
	}
	n.taken[path] = true
	return n.prepare(path)
}

// framePath names the picture of a video's frame: out-000007.png, or out-000007-2.png in a second pass.
func (n *namer) framePath(stem string, index int) string {
	if index < n.nextFrame {
		n.pass++
	}
	n.nextFrame = index + 1
	if n.pass == 0 {
		return fmt.Sprintf("%s-%06d%s", stem, index, n.ext)
	}
	return fmt.Sprintf("%s-%06d-%d%s", stem, index, n.pass+1, n.ext)
}

// prepare makes the folder of a path, unless the path would harm an input.
func (n *namer) prepare(path string) (string, error) {
	if err := n.checkNotInput(path); err != nil {
		return "", err
	}
	return path, os.MkdirAll(filepath.Dir(path), 0o777)
}

// name returns a source's path below its input folder, or else its last element.
func (n *namer) name(source string) string {
	path := filepath.Join(resolve(filepath.Dir(source)), filepath.Base(source))
	for _, input := range n.inputs {
		if below, ok := strings.CutPrefix(path, input+string(filepath.Separator)); ok {
			return below
		}
	}
	if address.IsURL(source) {
		return "stream" // a URL may hold secrets
	}
	return filepath.Base(source)
}

func (n *namer) checkNotInput(path string) error {
	target := resolve(path)
	for _, input := range n.inputs {
		if rel, err := filepath.Rel(input, target); err == nil && filepath.IsLocal(rel) {
			return fmt.Errorf("the overlay %q would be written over or into the input %q: choose another place", path, input)
		}
	}
	return nil
}

// resolve returns an absolute path without links, even if its end does not exist.
func resolve(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	target, err := filepath.EvalSymlinks(path)
	if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	if err != nil {
		return path
	}
	return target
}
