package av

// #include <libswscale/swscale.h>
import "C"

import (
	"slices"
	"unsafe"

	"streamcode/internal/simd"
)

// libswscale rounds one way on x86 and another on ARM, which changes a few labels in
// a hundred, and it has no NEON for BGR. So the layouts of most videos and cameras
// are converted by a kernel, which gives libswscale's x86 result on both.

// rowsSharingColour gives the layouts that the kernel takes.
var rowsSharingColour = map[C.enum_AVPixelFormat]int{
	C.AV_PIX_FMT_YUV420P: 2, C.AV_PIX_FMT_YUVJ420P: 2,
	C.AV_PIX_FMT_YUV422P: 1, C.AV_PIX_FMT_YUVJ422P: 1,
}

// suitsKernel leaves out odd heights, for which libswscale interpolates the colour.
// The plain-Go twin would be slower than libswscale.
func (l Layout) suitsKernel() bool {
	return simd.Accelerated() && rowsSharingColour[l.format] > 0 && l.Size.Y%2 == 0
}

// convert returns f's pixels in BGR, in the memory of dst if that is large enough.
func (f *Frame) convert(dst []uint8) []uint8 {
	rowBytes, sharing, weights := 3*f.Size.X, rowsSharingColour[f.format], f.weights()
	colourRow := func(plane, y int) []uint8 {
		start := unsafe.Add(unsafe.Pointer(f.planes[plane]), y/sharing*int(f.strides[plane]))
		return unsafe.Slice((*uint8)(start), (f.Size.X+1)/2)
	}
	dst = slices.Grow(dst[:0], rowBytes*f.Size.Y)[:rowBytes*f.Size.Y]
	for y := range f.Size.Y {
		simd.BGRFromYUV(dst[y*rowBytes:], f.LumaRow(y, 1), colourRow(1, y), colourRow(2, y), weights)
	}
	return dst
}

func (l Layout) weights() *simd.YUVWeights {
	// The matrix is in units of 2⁻¹⁶, for colour samples that span 224 levels.
	matrix := unsafe.Slice(C.sws_getCoefficients(C.int(l.matrix)), 4)
	var black int16
	lumaSpan, colourSpan := 255, 255
	if !l.FullRange {
		black, lumaSpan, colourSpan = 16, 219, 224
	}
	round := func(weight int) int16 { return int16((weight + 4) >> 3) }
	colour := func(weight C.int) int16 { return round(int(weight) * 224 / colourSpan) }
	return &simd.YUVWeights{
		Black: black, Luma: round(1 << 16 * 255 / lumaSpan),
		RedV: colour(matrix[0]), BlueU: colour(matrix[1]), GreenU: colour(-matrix[2]), GreenV: colour(-matrix[3]),
	}
}
