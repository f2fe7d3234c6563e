package media

import (
	"encoding/binary"
	"math"

	"streamcode/internal/simd"
	"streamcode/pipeline"
	"streamcode/pipeline/media/internal/av"
	"streamcode/plugins"
)

// A converter makes images of FFmpeg's frames, by what each frame declares.
// The caller closes it.
type converter struct {
	colour bool
	scaler av.Scaler
	deep   []uint8       // an HDR frame as 16-bit BGR
	bgr    plugins.Image // on the way to grey
}

func (c *converter) convert(img *plugins.Image, f *av.Frame) (err error) {
	width := squareWidth(f)
	if err := pipeline.CheckSize(width, f.Size.Y); err != nil {
		return err
	}
	wantsGrey := !c.colour || f.IsGrey()
	switch {
	case wantsGrey && f.HasLuma() && width == f.Size.X && !isHDR(f):
		copyLuma(img, f)
	case wantsGrey:
		err = c.toBGR(&c.bgr, f, width)
		c.bgr.In(plugins.Grey, img)
	default:
		err = c.toBGR(img, f, width)
	}
	if err == nil && f.Interlaced {
		deinterlace(img)
	}
	return err
}

func (c *converter) toBGR(img *plugins.Image, f *av.Frame, width int) (err error) {
	img.Reset(plugins.BGR, width, f.Size.Y)
	if !isHDR(f) {
		img.Pix, err = c.scaler.BGR(img.Pix, f, width, 8)
		return err
	}
	c.deep, err = c.scaler.BGR(c.deep, f, width, 16)
	if err == nil {
		toneMap(img.Pix, c.deep, f)
	}
	return err
}

func (c *converter) close() { c.scaler.Close() }

// squareWidth returns the width at which f's pixels are square. It ignores an
// aspect that is absurd, or so near 1 that it comes of rounding a size.
func squareWidth(f *av.Frame) int {
	aspect := f.PixelAspect
	if aspect < 0.25 || aspect > 4 || math.Abs(aspect-1) < 0.02 {
		return f.Size.X
	}
	return int(math.Round(aspect * float64(f.Size.X)))
}

// copyLuma makes a grey image of f's luma plane.
func copyLuma(img *plugins.Image, f *av.Frame) {
	img.Reset(plugins.Grey, f.Size.X, f.Size.Y)
	depth := f.Depth()
	black, white := 16<<(depth-8), 235<<(depth-8)
	if f.FullRange {
		black, white = 0, 1<<depth-1
	}
	gain := 255 << 22 / (white - black) // in fixed point
	for y := range img.Height {
		row := img.Pix[y*img.Width:][:img.Width]
		switch {
		case depth > 8:
			words := f.LumaRow(y, 2)
			for x := range row {
				luma := int(binary.LittleEndian.Uint16(words[2*x:]))
				row[x] = uint8(min(max((luma-black)*gain+1<<21, 0)>>22, 255))
			}
		case f.FullRange:
			copy(row, f.LumaRow(y, 1))
		default:
			simd.ExpandLuma(row, f.LumaRow(y, 1))
		}
	}
}

// deinterlace mends the blocks in which the two fields show different moments,
// by interpolating their odd rows. The other blocks keep all their detail.
func deinterlace(img *plugins.Image) {
	stride := img.Stride()
	blockBytes := plugins.BlockSize * img.Format.Channels()
	for top := 0; top < img.Height; top += plugins.BlockSize {
		bottom := min(top+plugins.BlockSize, img.Height-1)
		for left := 0; left < stride; left += blockBytes {
			row := func(y int) []uint8 { return img.Pix[y*stride+left:][:min(blockBytes, stride-left)] }
			// In a picture of one moment, neighbouring rows are more alike than rows that are two apart.
			near, far := 0, 0
			for y := top + 1; y < bottom; y += 2 {
				near += difference(row(y-1), row(y))
				far += difference(row(y-1), row(y+1))
			}
			if near <= far {
				continue
			}
			for y := top + 1; y < bottom; y += 2 {
				above, between, below := row(y-1), row(y), row(y+1)
				for x := range between {
					between[x] = uint8((int(above[x]) + int(below[x]) + 1) / 2)
				}
			}
		}
	}
}

// difference returns the sum of the absolute differences between a and b.
func difference(a, b []uint8) (sum int) {
	for i, x := range a {
		d := int(x) - int(b[i])
		sum += max(d, -d)
	}
	return sum
}
