package av

// #include <libswscale/swscale.h>
import "C"

import (
	"errors"
	"runtime"
	"slices"
)

// vector is the most pixels that libswscale reads or writes at once.
const vector = 32

// A Scaler converts frames to BGR, by the range and the matrix that they declare.
// The zero value is ready for use. The caller closes it.
type Scaler struct {
	context *C.struct_SwsContext
	task    scalerTask // what the context was made for
}

type scalerTask struct {
	from        Layout
	width, bits int
}

// BGR returns f's pixels, stretched to a width and without padding, in the memory
// of dst if that is large enough. Samples have 8 bits, or 16 in little-endian order.
func (s *Scaler) BGR(dst []uint8, f *Frame, width, bits int) ([]uint8, error) {
	if width == f.Size.X && bits == 8 && f.suitsKernel() {
		return f.convert(dst), nil
	}
	return s.scale(dst, f, width, bits)
}

func (s *Scaler) scale(dst []uint8, f *Frame, width, bits int) ([]uint8, error) {
	if err := s.prepare(scalerTask{f.Layout, width, bits}); err != nil {
		return dst, err
	}
	pixelBytes, height := 3*bits/8, f.Size.Y
	row := pixelBytes * width
	stride := pixelBytes * ((width + vector - 1) / vector * vector)
	dst = slices.Grow(dst[:0], stride*height+pixelBytes*vector)[:stride*height]
	planes, strides := [4]*C.uint8_t{(*C.uint8_t)(&dst[0])}, [4]C.int{C.int(stride)}
	var pin runtime.Pinner
	defer pin.Unpin()
	for _, plane := range slices.Concat(planes[:], f.planes[:]) {
		pin.Pin(plane)
	}
	err := check(C.sws_scale(s.context, &f.planes[0], &f.strides[0], 0, C.int(height), &planes[0], &strides[0]))
	for y := 1; y < height && row < stride; y++ {
		copy(dst[y*row:][:row], dst[y*stride:])
	}
	return dst[:row*height], err
}

func (s *Scaler) prepare(task scalerTask) error {
	if s.context != nil && s.task == task {
		return nil
	}
	s.Close()
	from, height := task.from, C.int(task.from.Size.Y)
	var to C.enum_AVPixelFormat = C.AV_PIX_FMT_BGR24
	if task.bits == 16 {
		to = C.AV_PIX_FMT_BGR48LE
	}
	s.task = task
	s.context = C.sws_getContext(C.int(from.Size.X), height, from.format, C.int(task.width), height, to, C.SWS_BICUBIC, nil, nil, nil)
	if s.context == nil {
		return errors.New("the layout of its pixels is not supported")
	}
	var fullRange C.int
	if from.FullRange {
		fullRange = 1
	}
	const one = 1 << 16
	matrix := C.sws_getCoefficients(C.int(from.matrix)) // BT.601 for any that it does not know
	C.sws_setColorspaceDetails(s.context, matrix, fullRange, matrix, 1, 0, one, one)
	return nil
}

// Close releases the scaler's memory.
func (s *Scaler) Close() {
	C.sws_freeContext(s.context)
	s.context = nil
}
