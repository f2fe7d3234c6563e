// Package av calls FFmpeg's libraries, which OpenCV has loaded anyway, for what
// OpenCV keeps out of reach: an encoder's settings, a failed write, and frames
// that come in no container.
package av

// #cgo pkg-config: libavformat libavcodec libavutil libswscale
// #include <libavcodec/packet.h>
// #include <libavutil/error.h>
import "C"

import (
	"errors"
	"syscall"
	"unsafe"
)

// The results that are no failures.
const (
	again = -C.int(syscall.EAGAIN)
	ended = C.AVERROR_EOF
)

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
