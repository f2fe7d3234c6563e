package plugins

import "streamcode/internal/simd"

// In returns m in the given format: m itself if it has it, and otherwise
// buffer, set to m's converted pixels. Grey has the weights of BT.601.
func (m *Image) In(format PixelFormat, buffer *Image) *Image {
	if m.Format == format {
		return m
	}
	buffer.Reset(format, m.Width, m.Height)
	if format == Grey {
		simd.GreyFromBGR(buffer.Pix, m.Pix)
	} else {
		simd.BGRFromGrey(buffer.Pix, m.Pix)
	}
	return buffer
}
