// Package pyramid holds one block at several scales, for the built-in extractors.
//
// They look at no pixel outside the block, so a block has the same descriptor
// in a file of its own as in the middle of a frame.
package pyramid

import (
	"fmt"
	"slices"

	"streamcode/internal/simd"
	"streamcode/plugins"
)

// A Level is a block reduced by 1, 2 or 4.
type Level int

// Levels is the number of levels.
const Levels = 3

// ParseScale returns the level that is reduced by the given factor.
func ParseScale(factor string) (Level, error) {
	level := slices.Index([]string{"1", "2", "4"}, factor)
	if level < 0 {
		return 0, fmt.Errorf("the scale %q is none of 1, 2 and 4", factor)
	}
	return Level(level), nil
}

// Side returns the level's side in pixels.
func (l Level) Side() int { return simd.Side >> l }

// Unit returns the value that stands for one grey level.
func (l Level) Unit() int { return 1 << min(l, 1) }

// Inner returns where, in a Pyramid, the level's rows begin and how many pixels
// they hold, less border rows at the top and at the bottom.
func (l Level) Inner(border int) (from, length int) {
	return [Levels]int{margin, margin + 1024, margin + 1280}[l] + border*l.Side(), (l.Side() - 2*border) * l.Side()
}

// margin lets a run start a few pixels before a plane, or end after it. It keeps the planes aligned.
const margin = 32

// A Pyramid holds the levels of one channel, end to end.
type Pyramid [margin + 1024 + 256 + 64 + margin]int16

// Load fills p, down to the given level, from a channel of block i.
func (p *Pyramid) Load(img *plugins.Image, i, channel int, deepest Level) {
	simd.LoadBlock(p.Plane(0), img.Block(i), img.Stride(), img.Format.Channels(), channel)
	for l := range deepest {
		simd.Halve(p.Plane(l+1), p.Plane(l), l.Side())
	}
}

// Plane returns the pixels of a level.
func (p *Pyramid) Plane(l Level) []int16 {
	from, length := l.Inner(0)
	return p[from : from+length]
}

// Mean returns the block's mean, from 0 to 255. Level l must be loaded.
func (p *Pyramid) Mean(l Level) float32 {
	plane := p.Plane(l)
	return float32(simd.Sum(plane)) / float32(len(plane)*l.Unit())
}
