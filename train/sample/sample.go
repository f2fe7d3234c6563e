// Package sample is the first stage of training. It turns a [Dataset] of any size
// into a [Sample]: a bounded number of described blocks, dealt into folds.
//
// [Collect] shares a budget of blocks evenly among the classes and their items. It
// takes random crops of each item, augments most of them as a camera might,
// and runs the extractors on them. No pixel of one fold appears in another.
package sample

import (
	"slices"

	"streamcode/models"
)

// A Sample is a bounded set of described blocks that stands for a dataset.
type Sample struct {
	Descriptor models.Descriptor
	Classes    []string
	Points     []float32 // of every block, end to end
	Crops      Crops     // in the order of their blocks
	Pictures   []int     // the items that were used, for each class
	Names      []string  // of the items, as Crop.Item numbers them
	Unit       string    // what a fold holds out, in words
	LeastSide  int       // the shortest side of any picture
	Scenes     []FoldedScene

	blockLen int // numbers a block
}

// PartsOfPictures is the Unit of a sample in which some class had too few items to hold them out whole.
const PartsOfPictures = "parts of pictures"

// maxNumbers bounds the memory of a sample, however long its descriptors are.
const maxNumbers = 32 << 20

// limits are what a descriptor asks of its sample.
type limits struct {
	numbers  int // at most
	cropSide int // at least, in blocks, where the picture allows
}

// limitsFor allows for a network. What that makes of a block depends on the block's
// surroundings, so a small crop would teach features that no whole picture has.
func limitsFor(d models.Descriptor) limits {
	if d.Network() != nil {
		return limits{numbers: 2 * maxNumbers, cropSide: cropSide}
	}
	return limits{numbers: maxNumbers, cropSide: 1}
}

func newSample(d models.Descriptor, classes []string, unit string) *Sample {
	size, _ := d.Manifold().Dims()
	return &Sample{Descriptor: d, Classes: classes, Pictures: make([]int, len(classes)), Unit: unit, blockLen: size * d.Samples()}
}

// Empty returns a sample without blocks, to which those of s can be added.
func (s *Sample) Empty() *Sample { return newSample(s.Descriptor, s.Classes, s.Unit) }

// PointsOf returns the points of each block of a crop.
func (s *Sample) PointsOf(c Crop) [][]float32 {
	return slices.Collect(slices.Chunk(s.Points[c.From*s.blockLen:c.To*s.blockLen], s.blockLen))
}

// Len returns the number of blocks.
func (s *Sample) Len() int {
	if len(s.Crops) == 0 {
		return 0
	}
	return s.Crops[len(s.Crops)-1].To
}

// Add appends the points of a crop's blocks, and the crop with their numbers.
func (s *Sample) Add(points []float32, c Crop) {
	c.From = s.Len()
	s.Points = append(s.Points, points...)
	c.To = c.From + len(points)/s.blockLen
	s.Crops = append(s.Crops, c)
}

// A Crop is a run of blocks that were described together.
type Crop struct {
	From, To    int // the numbers of its blocks in the sample
	Class, Fold int
	Item, Part  int // which item it shows, and which part of that
	Kind        Kind
	Tones       []models.Tone // of its blocks, if they come from a picture
}

// Len returns the number of blocks.
func (c Crop) Len() int { return c.To - c.From }

// Crops is a part of a sample.
type Crops []Crop

// Blocks returns the number of blocks in all the crops.
func (crops Crops) Blocks() (total int) {
	for _, c := range crops {
		total += c.Len()
	}
	return total
}

// Where returns the crops for which keep is true.
func (crops Crops) Where(keep func(Crop) bool) Crops {
	return slices.DeleteFunc(slices.Clone(crops), func(c Crop) bool { return !keep(c) })
}

// Unscaled returns the crops that are at the scale of their pictures. Only these teach blocks.
func (crops Crops) Unscaled() Crops {
	return crops.Where(func(c Crop) bool { return c.Kind != Rescaled })
}

// ByClass returns the crops of each of so many classes.
func (crops Crops) ByClass(numClasses int) []Crops {
	byClass := make([]Crops, numClasses)
	for _, c := range crops {
		byClass[c.Class] = append(byClass[c.Class], c)
	}
	return byClass
}

// A Split divides a sample into what a model learns from and what it is scored on.
type Split struct{ Train, HeldOut Crops }

// Split holds out one fold, but for the classes that would then have nothing
// to learn from. The fold numbered Folds is empty.
func (s *Sample) Split(fold int) (split Split) {
	remains := make([]bool, len(s.Classes))
	for _, c := range s.Crops {
		remains[c.Class] = remains[c.Class] || c.Fold != fold
	}
	for _, c := range s.Crops {
		if c.Fold == fold && remains[c.Class] {
			split.HeldOut = append(split.HeldOut, c)
		} else {
			split.Train = append(split.Train, c)
		}
	}
	return split
}
