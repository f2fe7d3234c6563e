package overlay

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"streamcode/cmd/streamcode/internal/framefile"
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
func newNamer(out string, kind scan.Kind, inputs []string) *namer {
	n := &namer{out: out, inputs: inputs, taken: map[string]bool{}}
	if info, err := os.Stat(out); (err != nil || !info.IsDir()) && kind != scan.Other {
		n.ext, n.video = filepath.Ext(out), kind == scan.Video
	}
	return n
}

// next returns a path for f that this run has not used.
func (n *namer) next(f *pipeline.Frame) string {
	stem, ext := strings.TrimSuffix(n.out, n.ext), n.ext
	switch {
	case ext == "" && f.Still:
		stem, ext = filepath.Join(n.out, framefile.Name(f.Source, n.inputs)), ".overlay.jpg"
	case ext == "":
		stem, ext = filepath.Join(n.out, framefile.Name(f.Source, n.inputs)), ".overlay.mp4"
	case !f.Still && !n.video:
		return n.framePath(stem, f.Index)
	}
	path := stem + ext
	if n.taken[path] {
		for number := len(n.taken) + 1; n.taken[path]; number++ {
			path = fmt.Sprintf("%s-%d%s", stem, number, ext)
		}
	}
	n.taken[path] = true
	return path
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
