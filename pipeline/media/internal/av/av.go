// Package av calls FFmpeg's libraries, which OpenCV has loaded anyway, for what
// OpenCV keeps out of reach: what a video declares about itself, its frames as
// they are stored, an encoder's settings, and the cause of a failure.
package av

// #cgo pkg-config: libavformat libavcodec libavutil libswscale
// #include <stdlib.h>
// #include <libavcodec/packet.h>
// #include <libavutil/error.h>
import "C"

import (
	"errors"
	"math"
	"reflect"
	"syscall"
	"time"
	"unsafe"
)

// Results of FFmpeg's functions.
const (
	again  = -C.int(syscall.EAGAIN)
	ended  = C.AVERROR_EOF
	failed = -C.int(syscall.EIO)
)

// NoTime is the time of a frame that has no time stamp.
const NoTime time.Duration = noStamp

const noStamp = math.MinInt64

var microsecond = C.AVRational{num: 1, den: 1e6}

// ratio returns r as a number, or 0 if it is undefined.
func ratio(r C.AVRational) float64 {
	if r.den == 0 {
		return 0
	}
	return float64(r.num) / float64(r.den)
}

// field returns a field of a C struct that only some versions of FFmpeg have.
func field(pointer any, name string) reflect.Value {
	return reflect.ValueOf(pointer).Elem().FieldByName(name)
}

// cStrings holds strings in C's memory, so that they are freed together.
type cStrings []*C.char

func (c *cStrings) add(s string) *C.char {
	text := C.CString(s)
	*c = append(*c, text)
	return text
}

func (c *cStrings) free() {
	for _, text := range *c {
		C.free(unsafe.Pointer(text))
	}
}

// check returns the error that a result stands for, or nil.
func check(result C.int) error {
	const lastErrno = 4095
	switch {
	case result >= 0:
		return nil
	case result >= -lastErrno:
		return syscall.Errno(-result)
	}
	var text [C.AV_ERROR_MAX_STRING_SIZE]C.char
	C.av_strerror(result, &text[0], C.size_t(len(text)))
	return errors.New(C.GoString(&text[0]))
}

// fillPacket makes p a copy of a coded frame.
func fillPacket(p *C.AVPacket, coded []byte, stamp C.int64_t) error {
	if err := check(C.av_new_packet(p, C.int(len(coded)))); err != nil {
		return err
	}
	copy(unsafe.Slice((*byte)(p.data), p.size), coded)
	p.pts = stamp
	return nil
}
