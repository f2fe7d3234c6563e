package models

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"streamcode/plugins"
)

// Preprocessing says which part of a frame a model sees, and at what scale.
// Texture depends on scale, so training and labelling share this one value, and
// pipeline.Frame.Preprocess applies it for both. The zero value changes nothing.
type Preprocessing struct {
	// MaxSide is the longer side to which larger still pictures are reduced. Zero is no limit.
	MaxSide int `json:"max_side,omitempty"`
	// MinSide stops that reduction where the shorter side would fall below it, so
	// that a long strip keeps its texture. It is at least a block.
	MinSide int `json:"min_side,omitempty"`
	// ReducesVideo says that the frames of videos and cameras are reduced too.
	ReducesVideo bool `json:"reduces_video,omitempty"`

	// Crop is the part to keep, in the pixels of the source. Empty keeps all.
	Crop image.Rectangle `json:"crop,omitzero"`
	// Scale resizes by a further factor. Zero is the same as 1.
	Scale float64 `json:"scale,omitempty"`
}

// MaxScale is the largest Preprocessing.Scale.
const MaxScale = 4

// Validate reports whether a setting is out of its range.
func (p Preprocessing) Validate() error {
	if p.MaxSide < 0 || !(p.Scale >= 0 && p.Scale <= MaxScale) {
		return errors.New("the size limit or the scale is out of range")
	}
	return nil
}

// Resized returns the size, after preprocessing, of a part of a source frame.
func (p Preprocessing) Resized(part, source image.Point, still bool) image.Point {
	factor := cmp.Or(p.Scale, 1)
	long, short := max(source.X, source.Y), min(source.X, source.Y)
	if (still || p.ReducesVideo) && p.MaxSide > 0 && long > p.MaxSide {
		least := min(max(p.MinSide, plugins.BlockSize), short)
		factor *= max(float64(p.MaxSide)/float64(long), float64(least)/float64(short))
	}
	return image.Pt(int(float64(part.X)*factor+0.5), int(float64(part.Y)*factor+0.5))
}

// PreprocessingName is the file in which a folder of pictures says how they were
// resized before they were stored. It holds a Preprocessing as JSON.
const PreprocessingName = "preprocessing.json"

// ReadPreprocessing returns what a folder's pictures have been through, or nil if it does not say.
func ReadPreprocessing(root string) (*Preprocessing, error) {
	path := filepath.Join(root, PreprocessingName)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	p := new(Preprocessing)
	if err == nil {
		err = json.Unmarshal(data, p)
	}
	if err := cmp.Or(err, p.Validate()); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

// steps puts p into words.
func (p Preprocessing) steps() (lines []string) {
	if p.MaxSide > 0 {
		reduced := "pictures, but not video,"
		if p.ReducesVideo {
			reduced = "pictures and video"
		}
		lines = append(lines, fmt.Sprintf("%s are reduced to at most %d pixels a side", reduced, p.MaxSide))
	}
	if p.MaxSide > 0 && p.MinSide > 0 {
		lines = append(lines, fmt.Sprintf("the shorter side is not reduced below %d pixels", p.MinSide))
	}
	if c := p.Crop; !c.Empty() {
		lines = append(lines, fmt.Sprintf("frames are cropped to %d,%d,%d,%d", c.Min.X, c.Min.Y, c.Dx(), c.Dy()))
	}
	if cmp.Or(p.Scale, 1) != 1 {
		lines = append(lines, fmt.Sprintf("frames are scaled by %g", p.Scale))
	}
	return lines
}
