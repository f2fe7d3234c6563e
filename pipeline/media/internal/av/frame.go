package av

// #include <libavutil/imgutils.h>
// #include <libswscale/swscale.h>
import "C"

import (
	"errors"
	"fmt"
	"image"
	"runtime"
	"slices"
	"unsafe"
)

// vector is the most pixels that libswscale reads or writes at once.
const vector = 32

// A Format is an arrangement of a frame's samples.
type Format C.enum_AVPixelFormat

// The formats with planes of 8-bit samples.
const (
	Grey   Format = C.AV_PIX_FMT_GRAY8
	YUV420 Format = C.AV_PIX_FMT_YUV420P
	YUV422 Format = C.AV_PIX_FMT_YUV422P
	YUV444 Format = C.AV_PIX_FMT_YUV444P
)

// A Frame is a picture as video holds it.
type Frame struct {
	Format    Format
	Size      image.Point
	FullRange bool  // rather than luma from 16 to 235
	Stamp     int64 // the number that came with the coded frame

	planes  [4]*C.uint8_t
	strides [4]C.int
}

// Allocate gives f memory for its format and size, and returns it: the planes
// one after another, without padding.
func (f *Frame) Allocate() ([]uint8, error) {
	format, width, height := C.enum_AVPixelFormat(f.Format), C.int(f.Size.X), C.int(f.Size.Y)
	n := int(C.av_image_get_buffer_size(format, width, height, 1))
	if n < 0 {
		return nil, fmt.Errorf("%d×%d pixels is over FFmpeg's limit for a frame", width, height)
	}
	samples := make([]uint8, n, n+vector)
	var pin runtime.Pinner
	defer pin.Unpin()
	pin.Pin(&samples[0])
	C.av_image_fill_arrays(&f.planes[0], &f.strides[0], (*C.uint8_t)(&samples[0]), format, width, height, 1)
	return samples, nil
}

// Luma returns the luma plane, or nil unless there is one of 8 bits.
func (f *Frame) Luma() (plane []uint8, stride int) {
	switch f.Format {
	case Grey, YUV420, YUV422, YUV444, C.AV_PIX_FMT_YUVJ420P, C.AV_PIX_FMT_YUVJ422P, C.AV_PIX_FMT_YUVJ444P:
		stride = int(f.strides[0])
		return unsafe.Slice((*uint8)(f.planes[0]), stride*(f.Size.Y-1)+f.Size.X), stride
	}
	return nil, 0
}

// BGR returns the pixels by BT.601 and without padding, in the memory of dst if
// that is large enough.
func (f *Frame) BGR(dst []uint8) ([]uint8, error) {
	width, height := C.int(f.Size.X), C.int(f.Size.Y)
	converter := C.sws_getContext(width, height, C.enum_AVPixelFormat(f.Format), width, height, C.AV_PIX_FMT_BGR24, C.SWS_BICUBIC, nil, nil, nil)
	if converter == nil {
		return dst, errors.New("the layout of its pixels is not supported")
	}
	defer C.sws_freeContext(converter)
	if f.FullRange {
		const one = 1 << 16
		bt601 := C.sws_getCoefficients(C.SWS_CS_ITU601)
		C.sws_setColorspaceDetails(converter, bt601, 1, bt601, 1, 0, one, one)
	}

	row, stride := 3*f.Size.X, 3*((f.Size.X+vector-1)/vector*vector)
	dst = slices.Grow(dst[:0], stride*f.Size.Y+3*vector)[:stride*f.Size.Y]
	planes, strides := [4]*C.uint8_t{(*C.uint8_t)(&dst[0])}, [4]C.int{C.int(stride)}
	var pin runtime.Pinner
	defer pin.Unpin()
	for _, plane := range slices.Concat(planes[:], f.planes[:]) {
		pin.Pin(plane)
	}
	err := check(C.sws_scale(converter, &f.planes[0], &f.strides[0], 0, height, &planes[0], &strides[0]))
	for y := 1; y < f.Size.Y && row < stride; y++ {
		copy(dst[y*row:][:row], dst[y*stride:])
	}
	return dst[:row*f.Size.Y], err
}
