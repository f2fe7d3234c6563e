package pipeline

import (
	"image"
	"slices"

	"streamcode/internal/simd"
	"streamcode/plugins"
)

// Resize sets dst to the part box of src, at the given size. Each new pixel is
// the mean over the area that it covers. dst must not share src's memory.
func Resize(dst, src *plugins.Image, box image.Rectangle, size image.Point) {
	dst.Reset(src.Format, size.X, size.Y)
	channels := src.Format.Channels()
	rowLen := box.Dx() * channels
	row := func(y int) []uint8 { return src.Pix[y*src.Stride()+box.Min.X*channels:][:rowLen] }
	if size == box.Size() {
		for y := range size.Y {
			copy(dst.Pix[y*rowLen:], row(box.Min.Y+y))
		}
		return
	}

	// Eight new rows are made at a time: first down the columns, and then across, with a row in each lane.
	down, across := coverages(size.Y, box.Dy()), coverages(size.X, box.Dx())
	tall := make([]float32, simd.Lanes*rowLen)
	wide, narrow := make([]simd.Vec, rowLen), make([]simd.Vec, dst.Stride())
	var done []float32
	out := dst.Pix
	for rows := range slices.Chunk(down, simd.Lanes) {
		clear(tall)
		for lane, c := range rows {
			for k, y := range c.pixels {
				simd.AddBytes(tall[lane*rowLen:], row(box.Min.Y+int(y)), c.shares[k])
			}
		}
		simd.LoadRows(wide, tall)
		clear(narrow)
		for x, c := range across {
			simd.MixRows(narrow[x*channels:][:channels], wide, c.pixels, c.shares)
		}
		done = simd.AppendRows(done[:0], narrow, len(rows))
		simd.RoundToBytes(out[:len(done)], done)
		out = out[len(done):]
	}
}

// A coverage lists the old pixels that a new one covers, and the share of each.
type coverage struct {
	pixels []int32
	shares []float32
}

// coverages returns one for each pixel of a line, which had oldLen before.
func coverages(newLen, oldLen int) []coverage {
	all := make([]coverage, newLen)
	pixels, shares := make([]int32, 0, newLen+oldLen), make([]float32, 0, newLen+oldLen)
	for i := range all {
		// In these units an old pixel is newLen long, and a new one oldLen.
		first, start, end := len(pixels), i*oldLen, (i+1)*oldLen
		for j := start / newLen; j*newLen < end; j++ {
			overlap := min(end, (j+1)*newLen) - max(start, j*newLen)
			pixels = append(pixels, int32(j))
			shares = append(shares, float32(overlap)/float32(oldLen))
		}
		all[i] = coverage{pixels[first:], shares[first:]}
	}
	return all
}
