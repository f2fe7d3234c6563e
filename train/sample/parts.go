package sample

import (
	"image"

	"streamcode/plugins"
)

// Folds is the number of folds into which the data is split for cross-validation.
const Folds = 3

// NeverHeldOut is the fold of data that is too scarce to split.
const NeverHeldOut = -1

// A part is as much of an item as is held out together.
type part struct {
	fold    int
	windows []window
	whole   bool // it is all of an item, in a class that has several
}

// cut splits an item's pictures into parts. If fold is NeverHeldOut, its class
// has too few items to hold them out whole, and the item is split in time or,
// failing that, into strips that share no pixel.
func cut(pictures []Picture, fold int) []part {
	var windows []window
	for i := range pictures {
		if bounds := extent(&pictures[i]); !bounds.Empty() {
			windows = append(windows, window{&pictures[i], bounds})
		}
	}
	if len(windows) == 0 {
		return nil
	}
	whole := []part{{fold, windows, fold != NeverHeldOut}}
	if fold != NeverHeldOut {
		return whole
	}
	parts := make([]part, Folds)
	for f := range parts {
		parts[f] = part{fold: f, windows: windows[len(windows)*f/Folds : len(windows)*(f+1)/Folds]}
	}
	if len(windows) >= Folds {
		return parts
	}
	parts = parts[:0]
	for _, w := range windows {
		for f, strip := range strips(w.bounds) {
			parts = append(parts, part{fold: f, windows: []window{{w.picture, strip}}})
		}
	}
	if len(parts) < 2 {
		return whole
	}
	return parts
}

// strips cuts r across its longer side, between blocks, into up to Folds strips.
func strips(r image.Rectangle) []image.Rectangle {
	blocks := max(r.Dx(), r.Dy()) / plugins.BlockSize
	parts := make([]image.Rectangle, min(Folds, blocks))
	for i := range parts {
		parts[i] = r
		from, to := &parts[i].Min.X, &parts[i].Max.X
		if r.Dy() > r.Dx() {
			from, to = &parts[i].Min.Y, &parts[i].Max.Y
		}
		if i < len(parts)-1 {
			*to = *from + blocks*(i+1)/len(parts)*plugins.BlockSize
		}
		*from += blocks * i / len(parts) * plugins.BlockSize
	}
	return parts
}

// extent returns the box around the pixels that show the class, grown to at least a block.
func extent(p *Picture) image.Rectangle {
	all := image.Rect(0, 0, p.Image.Width, p.Image.Height)
	if p.Mask == nil {
		return all
	}
	box := image.Rectangle{all.Max, all.Min}
	for y := range all.Dy() {
		for x, shown := range p.Mask[y*all.Dx():][:all.Dx()] {
			if shown != 0 {
				box.Min.X, box.Min.Y = min(box.Min.X, x), min(box.Min.Y, y)
				box.Max.X, box.Max.Y = max(box.Max.X, x+1), y+1
			}
		}
	}
	if box.Empty() {
		return image.Rectangle{}
	}
	// A thin mark also needs room on each side, to be seen anywhere in a block.
	size := box.Size()
	for _, side := range []*int{&size.X, &size.Y} {
		if *side < plugins.BlockSize {
			*side = 2*plugins.BlockSize - *side
		}
	}
	return around(box.Min.Add(box.Max).Div(2), size, all)
}

// around returns the box of the given size that is as nearly centred on a point as fits within bounds.
func around(centre, size image.Point, bounds image.Rectangle) image.Rectangle {
	size = image.Pt(min(size.X, bounds.Dx()), min(size.Y, bounds.Dy()))
	corner := centre.Sub(size.Div(2))
	corner.X = min(max(corner.X, bounds.Min.X), bounds.Max.X-size.X)
	corner.Y = min(max(corner.Y, bounds.Min.Y), bounds.Max.Y-size.Y)
	return image.Rectangle{corner, corner.Add(size)}
}
