package tag

import (
	"streamcode/internal/scan"
	"streamcode/pipeline"
)

// nameMask returns the path of a file's mask. It is asked about every file in the
// order of the walk, whatever its shard, as names may collide. A file that will
// get no mask, such as the RAW beside a JPEG, takes no name.
func (j *Job) nameMask(path string) string {
	if j.Masks == nil {
		return ""
	}
	if format, _ := scan.Sniff(path); format.Kind != scan.Picture || format.Name == scan.RAW {
		return ""
	}
	return j.Masks.Path(&pipeline.Frame{Source: path, Still: true})
}

// maskVersion changes with the picture's file and with its row.
func (p *picture) maskVersion() uint64 { return p.stamp ^ p.entry.sum }

// lacksMask reports whether a labelled picture must be labelled again for its mask.
func (j *Job) lacksMask(pic *picture) bool {
	return pic.mask != "" && !j.Masks.Current(pic.mask, pic.maskVersion())
}

func (j *Job) writeMask(pic *picture, f *pipeline.Frame, r *pipeline.Result) error {
	if pic.mask == "" || r == nil {
		return nil
	}
	return j.Masks.WriteVersion(pic.mask, pic.maskVersion(), f, r)
}
