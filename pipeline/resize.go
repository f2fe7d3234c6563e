package pipeline

import (
	"image"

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
	down, across := simd.NewResampling(size.Y, box.Dy()), simd.NewResampling(size.X, box.Dx())
	tall := make([]float32, simd.Lanes*rowLen)
	wide, narrow := make([]simd.Vec, rowLen), make([]simd.Vec, dst.Stride())
	var done []float32
	out := dst.Pix
	for top := 0; top < size.Y; top += simd.Lanes {
		rows := min(simd.Lanes, size.Y-top)
		clear(tall)
		for lane := range rows {
			first, shares := down.Shares(top + lane)
			for k, share := range shares {
				if share > 0 {
					simd.AddBytes(tall[lane*rowLen:], row(box.Min.Y+first+k), share)
				}
			}
		}
		simd.LoadRows(wide, tall)
		across.Apply(narrow, wide, channels)
		done = simd.AppendRows(done[:0], narrow, rows)
		simd.RoundToBytes(out[:len(done)], done)
		out = out[len(done):]
	}
}
