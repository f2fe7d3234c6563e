package train

import "streamcode/plugins"

// A Dataset is what a model is taught from.
type Dataset struct {
	Classes []string
	Items   []Item
	Absent  []string // named in the data, but without an item, and so not among Classes
}

// An Item is a picture or a short video of one class. It is the unit that is
// held out, so near copies of a picture belong in one item.
type Item struct {
	Name  string // for messages
	Class int

	// Load returns the item's pictures. It may be called more than once, and
	// from any goroutine.
	Load func() ([]Picture, error)
}

// A Picture is an image, with the part of it that shows the class.
type Picture struct {
	Image plugins.Image
	Mask  []uint8 // a byte a pixel, not zero where the class shows; nil means everywhere
}
