package av

// #include <libavutil/frame.h>
// #include <libavutil/imgutils.h>
// #include <libavutil/pixdesc.h>
import "C"

import (
	"fmt"
	"image"
	"runtime"
	"time"
	"unsafe"
)

// A Transfer is the curve that relates samples to light.
type Transfer int

// The transfer curves of HDR video. Any other is taken for that of ordinary pictures.
const (
	PQ  Transfer = C.AVCOL_TRC_SMPTE2084
	HLG Transfer = C.AVCOL_TRC_ARIB_STD_B67
)

// A Frame is a picture as video holds it, with what is declared about it.
type Frame struct {
	Layout
	Time        time.Duration // or NoTime
	PixelAspect float64       // a pixel's width over its height; 0 if unknown
	Interlaced  bool
	Transfer    Transfer
	BT2020      bool // the primaries are those of BT.2020

	planes  [4]*C.uint8_t
	strides [4]C.int
}

// A Layout says how a frame's samples are stored.
type Layout struct {
	Size      image.Point
	FullRange bool // rather than luma from 16 to 235

	format C.enum_AVPixelFormat
	matrix C.enum_AVColorSpace
}

// describe returns a Frame that shares f's planes.
func describe(f *C.AVFrame) *Frame {
	const interlacedFlag = 1 << 3 // from FFmpeg 6.1 on; before, there is a field
	interlacedField := field(f, "interlaced_frame")
	frame := &Frame{
		Layout:      Layout{Size: image.Pt(int(f.width), int(f.height)), format: C.enum_AVPixelFormat(f.format), matrix: f.colorspace},
		Time:        time.Duration(f.pts),
		PixelAspect: ratio(f.sample_aspect_ratio),
		Interlaced:  f.flags&interlacedFlag != 0 || interlacedField.IsValid() && interlacedField.Int() != 0,
		Transfer:    Transfer(f.color_trc),
		BT2020:      f.color_primaries == C.AVCOL_PRI_BT2020,
		planes:      [4]*C.uint8_t(f.data[:4]),
		strides:     [4]C.int(f.linesize[:4]),
	}
	frame.FullRange = f.color_range == C.AVCOL_RANGE_JPEG || f.color_range == C.AVCOL_RANGE_UNSPECIFIED && frame.IsGrey()
	return frame
}

// NewFrame returns a frame in the pixel format that FFmpeg knows by a name, and
// its memory: the planes one after another, without padding.
func NewFrame(format string, size image.Point) (*Frame, []uint8, error) {
	var texts cStrings
	defer texts.free()
	f := &Frame{Layout: Layout{Size: size, format: C.av_get_pix_fmt(texts.add(format)), matrix: C.AVCOL_SPC_UNSPECIFIED}}
	if f.format == C.AV_PIX_FMT_NONE {
		return nil, nil, fmt.Errorf("the pixel format %q is not supported", format)
	}
	width, height := C.int(size.X), C.int(size.Y)
	n := int(C.av_image_get_buffer_size(f.format, width, height, 1))
	if n < 0 {
		return nil, nil, fmt.Errorf("%d×%d pixels is over FFmpeg's limit for a frame", width, height)
	}
	samples := make([]uint8, n, n+2*vector)
	var pin runtime.Pinner
	defer pin.Unpin()
	pin.Pin(&samples[0])
	C.av_image_fill_arrays(&f.planes[0], &f.strides[0], (*C.uint8_t)(&samples[0]), f.format, width, height, 1)
	return f, samples, nil
}

func (l Layout) descriptor() *C.AVPixFmtDescriptor { return C.av_pix_fmt_desc_get(l.format) }

// Depth returns the bits in a sample.
func (l Layout) Depth() int { return int(l.descriptor().comp[0].depth) }

// IsRGB reports whether the samples are colours, or indices of colours, and not luma and chroma.
func (l Layout) IsRGB() bool {
	return l.descriptor().flags&(C.AV_PIX_FMT_FLAG_RGB|C.AV_PIX_FMT_FLAG_PAL) != 0
}

// IsGrey reports whether the frame has no colour.
func (l Layout) IsGrey() bool { return l.descriptor().nb_components < 3 && !l.IsRGB() }

// IsBT601 reports whether chroma is declared to be that of BT.601, or is not declared.
func (l Layout) IsBT601() bool {
	return l.matrix == C.AVCOL_SPC_UNSPECIFIED || l.matrix == C.AVCOL_SPC_BT470BG || l.matrix == C.AVCOL_SPC_SMPTE170M
}

// HasLuma reports whether luma has a plane to itself, of bytes or of little-endian 16-bit words.
func (l Layout) HasLuma() bool {
	d := l.descriptor()
	luma := d.comp[0]
	isPlain := d.flags&(C.AV_PIX_FMT_FLAG_BE|C.AV_PIX_FMT_FLAG_FLOAT) == 0 && luma.shift == 0 && luma.depth >= 8
	return isPlain && !l.IsRGB() && luma.step == (luma.depth+7)/8
}

// LumaRow returns the bytes of a row of luma, in a frame that HasLuma.
func (f *Frame) LumaRow(y, bytesPerSample int) []uint8 {
	start := unsafe.Add(unsafe.Pointer(f.planes[0]), y*int(f.strides[0]))
	return unsafe.Slice((*uint8)(start), f.Size.X*bytesPerSample)
}
