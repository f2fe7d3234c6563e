package tag

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"streamcode/cmd/streamcode/internal/xmp"
	"streamcode/internal/parallel"
	"streamcode/internal/scan"
)

// A picture is whatever gets a row: a picture file, or a folder that cannot be read.
type picture struct {
	name  string // within the folder
	mask  string // the path of its mask, if it gets one
	stamp uint64
	entry *entry // nil until there is a row for this stamp
	err   error  // why the walk could not look at it, or this run could not label it
	skip  bool
}

func (p *picture) labelled() bool { return p.entry != nil && !p.entry.failed() }

// survey lists the shard's pictures, and gives the unchanged ones their entries.
func (j *Job) survey(ctx context.Context) (Summary, error) {
	found := false
	for path, err := range scan.Walk(j.Folder) {
		if ctx.Err() != nil {
			return Summary{}, ctx.Err()
		}
		if path == j.Folder {
			return Summary{}, fmt.Errorf("%s: %w", path, err)
		}
		found = found || err != nil || scan.IsPicture(path)
		mask := j.nameMask(path)
		if name := strings.TrimPrefix(path, scan.Prefix(j.Folder)); j.Shard.holds(name) {
			j.pictures = append(j.pictures, picture{name: name, mask: mask, err: err})
		}
	}
	if !found { // perhaps a drive is not mounted, so the rows stay
		return Summary{}, fmt.Errorf("found no pictures in %s", j.Folder)
	}
	step := j.Progress("scanning", len(j.pictures))
	err := parallel.Split(ctx, len(j.pictures), func(_, from, to int) {
		for i := from; i < to && ctx.Err() == nil; i++ {
			j.examine(&j.pictures[i])
			step()
		}
	})
	files := len(j.pictures)
	j.pictures = slices.DeleteFunc(j.pictures, func(p picture) bool { return p.skip })
	summary := Summary{Skipped: files - len(j.pictures), Removed: len(j.store.found)}
	for _, pic := range j.pictures {
		if j.store.found[pic.name] != nil {
			summary.Removed--
		}
	}
	return summary, err
}

// examine opens a file only if it has no current row, and is no picture's sidecar.
func (j *Job) examine(pic *picture) {
	path, e := j.path(pic.name), j.store.found[pic.name]
	if owner, ok := strings.CutSuffix(pic.name, xmp.Suffix); ok && e == nil && pic.err == nil && j.store.found[owner] != nil {
		pic.skip = true
		return
	}
	pic.stamp = scan.Stamp(path)
	if e != nil && e.stamp == pic.stamp && (pic.err == nil || e.failed()) {
		pic.entry = e
	} else {
		pic.skip = pic.err == nil && !scan.IsPicture(path)
	}
}
