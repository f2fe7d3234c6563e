package av

// #include <libavcodec/avcodec.h>
import "C"

import (
	"fmt"
	"time"
)

// A Decoder turns packets into frames. It follows a change of their size, and
// passes over damage.
type Decoder struct {
	Lost int // the packets since the first frame that could not be decoded

	context *C.AVCodecContext
	frame   *C.AVFrame
	started bool
}

// NewDecoder starts the decoder that FFmpeg knows by a name. The caller closes it.
func NewDecoder(name string, threads int) (*Decoder, error) {
	var texts cStrings
	defer texts.free()
	d := openDecoder(C.avcodec_find_decoder_by_name(texts.add(name)), nil, threads)
	if d == nil {
		return nil, fmt.Errorf("FFmpeg's libraries lack the decoder %s", name)
	}
	return d, nil
}

// openDecoder returns nil if it fails. The parameters are those of a container, if there is one.
func openDecoder(codec *C.AVCodec, parameters *C.AVCodecParameters, threads int) *Decoder {
	d := &Decoder{context: C.avcodec_alloc_context3(codec), frame: C.av_frame_alloc()}
	if parameters != nil {
		C.avcodec_parameters_to_context(d.context, parameters)
	} else if d.context.codec_id == C.AV_CODEC_ID_HEVC {
		// FFmpeg 8 would otherwise never start on a stream without key frames.
		d.context.flags |= C.AV_CODEC_FLAG_OUTPUT_CORRUPT
	}
	d.context.thread_count = C.int(threads)
	if C.avcodec_open2(d.context, codec, nil) < 0 {
		d.Close()
		return nil
	}
	return d
}

// Send takes a coded frame, which is not empty, and the time that its Frame is
// to have. Receive must then be called until it returns nil.
func (d *Decoder) Send(coded []byte, at time.Duration) error {
	packet := C.av_packet_alloc()
	defer C.av_packet_free(&packet)
	if err := fillPacket(packet, coded, C.int64_t(at)); err != nil {
		return err
	}
	d.send(packet)
	return nil
}

func (d *Decoder) send(packet *C.AVPacket) {
	if C.avcodec_send_packet(d.context, packet) < 0 && d.started {
		d.Lost++
	}
}

// Receive returns a frame, which is valid until the next call, or nil if none is ready.
func (d *Decoder) Receive() *Frame {
	for range d.context.thread_count + 1 { // each thread may have damage to report
		switch result := C.avcodec_receive_frame(d.context, d.frame); {
		case result >= 0:
			d.started = true
			return describe(d.frame)
		case result == again || result == ended:
			return nil
		case d.started:
			d.Lost++
		}
	}
	return nil
}

// Close releases the decoder, and the frames that it still holds.
func (d *Decoder) Close() {
	C.avcodec_free_context(&d.context)
	C.av_frame_free(&d.frame)
}
