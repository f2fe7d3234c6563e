package av

// #include <stdlib.h>
// #include <libavcodec/avcodec.h>
import "C"

import (
	"fmt"
	"image"
	"unsafe"
)

// A Decoder decodes bare frames, and follows a change of their size.
type Decoder struct {
	context *C.AVCodecContext
	packet  *C.AVPacket
	frame   *C.AVFrame
}

// NewDecoder starts the decoder that FFmpeg knows by a name. It takes a frame
// of over maxPixels for a damaged one. The caller closes it.
func NewDecoder(name string, threads, maxPixels int) (*Decoder, error) {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	codec := C.avcodec_find_decoder_by_name(text)
	d := &Decoder{context: C.avcodec_alloc_context3(codec), packet: C.av_packet_alloc(), frame: C.av_frame_alloc()}
	d.context.thread_count, d.context.max_pixels = C.int(threads), C.int64_t(maxPixels)
	if C.avcodec_open2(d.context, codec, nil) < 0 {
		d.Close()
		return nil, fmt.Errorf("FFmpeg's libraries lack the decoder %s", name)
	}
	return d, nil
}

// Decode takes a coded frame, which is not empty, and calls use with each frame
// that is then ready, which use must not keep. It passes over damage, of which
// each thread may have some to report.
func (d *Decoder) Decode(coded []byte, stamp int64, use func(*Frame) error) error {
	if err := fillPacket(d.packet, coded, C.int64_t(stamp)); err != nil {
		return err
	}
	C.avcodec_send_packet(d.context, d.packet)
	C.av_packet_unref(d.packet)
	defer C.av_frame_unref(d.frame)
	for damaged := C.int(0); damaged <= d.context.thread_count; {
		switch result := C.avcodec_receive_frame(d.context, d.frame); {
		case result == again:
			return nil
		case result < 0:
			damaged++
		default:
			if err := use(borrow(d.frame)); err != nil {
				return err
			}
		}
	}
	return nil
}

// borrow returns a Frame that shares f's planes.
func borrow(f *C.AVFrame) *Frame {
	return &Frame{
		Format: Format(f.format), Size: image.Pt(int(f.width), int(f.height)), FullRange: f.color_range == C.AVCOL_RANGE_JPEG,
		Stamp: int64(f.pts), planes: [4]*C.uint8_t(f.data[:4]), strides: [4]C.int(f.linesize[:4]),
	}
}

// Close releases the decoder, and the frames that it still holds.
func (d *Decoder) Close() {
	C.avcodec_free_context(&d.context)
	C.av_packet_free(&d.packet)
	C.av_frame_free(&d.frame)
}
