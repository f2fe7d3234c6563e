package plugins

import "fmt"

// PixelFormat says how an Image stores its pixels.
type PixelFormat string

// The pixel formats. Both use the full range from 0 to 255.
const (
	Grey PixelFormat = "grey" // one byte a pixel
	BGR  PixelFormat = "bgr"  // three bytes a pixel: blue, green, red
)

// Channels returns the number of bytes in a pixel.
func (f PixelFormat) Channels() int {
	if f == BGR {
		return 3
	}
	return 1
}

// Image holds the pixels of one upright frame, row by row without padding.
type Image struct {
	Format        PixelFormat
	Width, Height int
	Pix           []uint8
}

// Stride returns the number of bytes in a row.
func (m *Image) Stride() int { return m.Width * m.Format.Channels() }

// Grid returns the blocks that cover m.
func (m *Image) Grid() Grid { return Grid{m.Width, m.Height} }

// CheckSize returns an error if no block fits in m.
func (m *Image) CheckSize() error {
	if min(m.Width, m.Height) < BlockSize {
		return fmt.Errorf("at %d×%d pixels it is smaller than a block, which is %d×%[3]d", m.Width, m.Height, BlockSize)
	}
	return nil
}

// Reset gives m a new format and size, reusing its memory where it can.
// The pixels are then undefined.
func (m *Image) Reset(format PixelFormat, width, height int) {
	m.Format, m.Width, m.Height = format, width, height
	n := m.Stride() * height
	if cap(m.Pix) < n {
		m.Pix = make([]uint8, n)
	}
	m.Pix = m.Pix[:n]
}

// Block returns the pixels from the top left corner of block i onwards.
// The block's rows are Stride bytes apart.
func (m *Image) Block(i int) []uint8 {
	corner := m.Grid().Bounds(i).Min
	return m.Pix[corner.Y*m.Stride()+corner.X*m.Format.Channels():]
}
