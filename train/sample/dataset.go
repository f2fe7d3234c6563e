package sample

import (
	"math"
	"slices"

	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
)

// A Dataset is what a model is taught from.
type Dataset struct {
	Classes []string
	Items   []Item
	Scenes  []Scene  // if the pictures are marked pixel by pixel
	Notes   []string // what was assumed in reading the data, for the user to check
	Absent  []string // named in the data, but without an item, and so not among Classes

	// Preprocessing is what has been done to the pictures that the items load.
	// A model that is taught from them does the same to all that it labels.
	Preprocessing models.Preprocessing
}

// Preprocess returns d with p applied to its pictures, unless they have been
// preprocessed already. An item of several pictures counts as a video.
func (d Dataset) Preprocess(p models.Preprocessing) Dataset {
	if d.Preprocessing != (models.Preprocessing{}) || p == d.Preprocessing {
		return d
	}
	d.Preprocessing, d.Items = p, slices.Clone(d.Items)
	d.Scenes = slices.Clone(d.Scenes)
	for i, scene := range d.Scenes {
		d.Scenes[i] = scene.preprocessed(p)
	}
	for i, item := range d.Items {
		d.Items[i].Load = func() ([]Picture, error) {
			pictures, err := item.Load()
			pictures = slices.Clone(pictures)
			for k := 0; k < len(pictures) && err == nil; k++ {
				f := pictures[k].Frame()
				f.Still = len(pictures) == 1
				err = f.Preprocess(p)
				pictures[k] = Picture{Image: f.Image, Mask: f.Alpha}
			}
			return pictures, err
		}
	}
	return d
}

// An Item is a picture or a short video of one class. It is the unit that is
// held out, so near copies of a picture belong in one item.
type Item struct {
	Name  string // for messages
	Class int
	// Group, if set, names the photographer, place or batch. The items of a group
	// are held out together, and need names that other pictures do not have.
	Group string

	// Load returns the item's pictures. It may be called more than once, and
	// from any goroutine.
	Load func() ([]Picture, error)
}

// A Picture is an image, with the part of it that shows the class.
type Picture struct {
	Image plugins.Image
	Mask  []uint8 // a byte a pixel, not zero where the class shows; nil means everywhere
}

// Frame returns p as a frame that is transparent where the class does not show.
func (p *Picture) Frame() *pipeline.Frame {
	f := &pipeline.Frame{Image: p.Image}
	if p.Mask != nil {
		f.Alpha = make([]uint8, len(p.Mask))
		for i, shown := range p.Mask {
			f.Alpha[i] = min(shown, 1) * math.MaxUint8
		}
	}
	return f
}

// Shown reports, for each block of p, whether it shows the class. Where the mask
// fills some blocks, only those count; a mark that fills none, such as a
// scratch, counts in the blocks that hold most of it.
func (p *Picture) Shown() []bool {
	const full = plugins.BlockSize * plugins.BlockSize * 97 / 100
	grid := p.Image.Grid()
	shown := slices.Repeat([]bool{true}, grid.Len())
	if p.Mask == nil {
		return shown
	}
	covered := make([]int, grid.Len())
	for i := range covered {
		box := grid.Bounds(i)
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for _, m := range p.Mask[y*grid.Width:][box.Min.X:box.Max.X] {
				covered[i] += int(min(m, 1))
			}
		}
	}
	enough := full
	if most := slices.Max(covered); most < full {
		enough = max(most*6/10, 1)
	}
	for i := range shown {
		shown[i] = covered[i] >= enough
	}
	return shown
}
