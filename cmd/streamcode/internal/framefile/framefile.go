// Package framefile names the files that a command writes for each frame, such as
// masks, after the frame's source.
package framefile

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"streamcode/cmd/streamcode/internal/address"
	"streamcode/pipeline"
)

// A Namer gives no two frames the same path. It is for one goroutine's use.
//
// The picture photos/a/b.jpg, read as part of photos, is DIR/a/b.EXT. Frame 7 of
// a video or a camera is DIR/NAME-000007.EXT. If an earlier source has that name,
// a source keeps its extension (b.jpg.EXT) or, if that is the same too, is numbered (b-2.EXT).
type Namer struct {
	dir, ext string
	inputs   []string
	owners   map[string]string // the source of each name; that of frames ends in anyFrame
}

// anyFrame stands for the number of any frame. No file's name can hold it.
const anyFrame = "-\x00"

// NewNamer returns a Namer for files in dir with an extension such as ".png".
// inputs are the sources as the user gave them.
func NewNamer(dir, ext string, inputs []string) *Namer {
	return &Namer{dir: dir, ext: ext, inputs: inputs, owners: map[string]string{}}
}

// Path returns the path for a frame. It is the same whenever it is asked for.
func (n *Namer) Path(f *pipeline.Frame) string {
	name := n.claim(f.Source, f.Still)
	return filepath.Join(n.dir, strings.Replace(name, anyFrame, fmt.Sprintf("-%06d", f.Index), 1)+n.ext)
}

// Reserve names the frames of sources that run at once, so that the names do not
// depend on which of them is the first to deliver one.
func (n *Namer) Reserve(sources []string) {
	for _, source := range sources {
		n.claim(source, false)
	}
}

func (n *Namer) claim(source string, still bool) string {
	whole := Name(source, n.inputs)
	stem, suffix := strings.TrimSuffix(whole, filepath.Ext(whole)), anyFrame
	if still {
		suffix = ""
	}
	name := stem + suffix
	if first, taken := n.owners[name]; taken && first != source && filepath.Ext(Name(first, n.inputs)) != filepath.Ext(whole) {
		name = whole + suffix
	}
	for number := 2; !n.take(name, source); number++ {
		name = fmt.Sprintf("%s-%d%s", stem, number, suffix)
	}
	return name
}

var frameNumber = regexp.MustCompile(`-\d{6,}$`)

// take gives a name to a source, unless another has it.
func (n *Namer) take(name, source string) bool {
	if owner, taken := n.owners[name]; taken {
		return owner == source
	}
	// A picture may be named like the frame of a video, whose name it then takes too.
	const pictures = ""
	if frames := frameNumber.ReplaceAllLiteralString(name, anyFrame); frames != name {
		if n.owners[frames] != pictures {
			return false
		}
		n.owners[frames] = pictures
	}
	n.owners[name] = source
	return true
}

// Name returns a source's path below the input folder that it was found in, or
// else a name for it alone.
func Name(source string, inputs []string) string {
	switch {
	case source == "-":
		return "stdin"
	case address.IsURL(source):
		return "stream" // a URL may hold secrets
	}
	for _, input := range inputs {
		if below, ok := strings.CutPrefix(source, strings.TrimRight(input, "/")+"/"); ok && filepath.IsLocal(below) {
			return below
		}
	}
	return filepath.Base(source)
}
