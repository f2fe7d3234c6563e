package av

// #include <libavcodec/avcodec.h>
// #include <libavformat/avformat.h>
// #include <libavutil/imgutils.h>
// #include <libavutil/opt.h>
import "C"

import (
	"cmp"
	"fmt"
	"image"
	"time"
	"unsafe"
)

const (
	ticksPerSecond = 60000   // suits all common rates, and is within MPEG-4's limit
	maxGap         = 1 << 30 // ticks between frames, in MP4
	maxAVIGap      = 60000   // frames
	minPixelRate   = 100_000 // libvpx counts whole kilobits, and with none writes no frame
)

// An Encoder is one of FFmpeg's, with its options as "key=value,key=value".
type Encoder struct {
	Name, Options string
	BitsPerPixel  float64 // sets the bit rate, if the encoder needs one
}

// Available reports whether FFmpeg was built with e.
func (e Encoder) Available() bool { return e.find() != nil }

func (e Encoder) find() *C.AVCodec {
	var texts cStrings
	defer texts.free()
	return C.avcodec_find_encoder_by_name(texts.add(e.Name))
}

// A Writer writes a file with one track of video.
type Writer struct {
	file    *C.AVFormatContext
	track   *C.AVStream
	encoder *C.AVCodecContext
	buffers *C.AVBufferPool
	frame   *C.AVFrame
	packet  *C.AVPacket

	// These are in ticks of the encoder's time base.
	last   C.int64_t // the time stamp of the last frame, or -1
	maxGap C.int64_t
}

// Create starts a video in the container that FFmpeg knows by a name. Both sides
// of size are even. The caller closes the writer.
func Create(path, container string, e Encoder, size image.Point, rate float64) (*Writer, error) {
	w := &Writer{encoder: C.avcodec_alloc_context3(e.find()), frame: C.av_frame_alloc(), packet: C.av_packet_alloc(), last: -1}
	c := w.encoder
	c.width, c.height = C.int(size.X), C.int(size.Y)
	c.framerate = C.av_d2q(C.double(rate), ticksPerSecond)
	c.time_base, w.maxGap = C.AVRational{num: 1, den: ticksPerSecond}, maxGap
	if container == "avi" { // which has no time stamps, and fills a gap with empty frames
		c.time_base, w.maxGap = C.av_inv_q(c.framerate), maxAVIGap
	}
	c.bit_rate = C.int64_t(e.BitsPerPixel * max(float64(size.X*size.Y)*rate, minPixelRate))
	c.pix_fmt, c.colorspace, c.color_range = C.AV_PIX_FMT_YUV420P, C.AVCOL_SPC_SMPTE170M, C.AVCOL_RANGE_MPEG
	w.buffers = C.av_buffer_pool_init(C.size_t(w.frameBytes()+C.AV_INPUT_BUFFER_PADDING_SIZE), nil)
	if err := w.open(path, container, e); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *Writer) open(path, container string, e Encoder) error {
	var texts cStrings
	defer texts.free()
	if err := check(C.avformat_alloc_output_context2(&w.file, nil, texts.add(container), nil)); err != nil {
		return err
	}
	if w.file.oformat.flags&C.AVFMT_GLOBALHEADER != 0 {
		w.encoder.flags |= C.AV_CODEC_FLAG_GLOBAL_HEADER
	}
	if cmp.Or(
		check(C.av_set_options_string(unsafe.Pointer(w.encoder), texts.add(e.Options), texts.add("="), texts.add(","))),
		check(C.avcodec_open2(w.encoder, nil, nil)),
	) != nil {
		return fmt.Errorf("%s cannot encode %d×%d pixels", e.Name, w.encoder.width, w.encoder.height)
	}
	w.track = C.avformat_new_stream(w.file, nil)
	w.track.time_base, w.track.avg_frame_rate = w.encoder.time_base, w.encoder.framerate
	if err := cmp.Or(
		check(C.avcodec_parameters_from_context(w.track.codecpar, w.encoder)),
		check(C.avio_open(&w.file.pb, texts.add("file:"+path), C.AVIO_FLAG_WRITE)),
	); err != nil {
		return err
	}
	return check(C.avformat_write_header(w.file, nil))
}

func (w *Writer) frameBytes() int { return int(w.encoder.width) * int(w.encoder.height) * 3 / 2 }

// stamp returns the time stamp of the next frame: the nearest to at that the container can hold.
func (w *Writer) stamp(at time.Duration) C.int64_t {
	ticks := C.av_rescale_q(C.int64_t(at.Microseconds()), microsecond, w.encoder.time_base)
	w.last = min(max(ticks, w.last+1), w.last+w.maxGap)
	return w.last
}

// Encode adds a frame that is shown at a time. It calls fill to write the planes
// of BT.601's Y, Cb and Cr, in 4:2:0 and without padding.
func (w *Writer) Encode(at time.Duration, fill func(planes []uint8) error) error {
	f, c := w.frame, w.encoder
	defer C.av_frame_unref(f)
	f.buf[0] = C.av_buffer_pool_get(w.buffers)
	f.format, f.width, f.height, f.pts = C.int(c.pix_fmt), c.width, c.height, w.stamp(at)
	C.av_image_fill_arrays(&f.data[0], &f.linesize[0], f.buf[0].data, c.pix_fmt, c.width, c.height, 1)
	if err := fill(unsafe.Slice((*uint8)(f.data[0]), w.frameBytes())); err != nil {
		return err
	}
	return w.send(f)
}

// Copy adds a key frame that is in the encoder's format already.
func (w *Writer) Copy(at time.Duration, coded []byte) error {
	if err := fillPacket(w.packet, coded, w.stamp(at)); err != nil {
		return err
	}
	w.packet.dts, w.packet.flags = w.packet.pts, C.AV_PKT_FLAG_KEY
	return w.writePacket()
}

// send gives the encoder a frame, or nil after the last, and writes what comes of it.
func (w *Writer) send(f *C.AVFrame) error {
	err := check(C.avcodec_send_frame(w.encoder, f))
	for err == nil {
		result := C.avcodec_receive_packet(w.encoder, w.packet)
		if result == again || result == ended {
			return nil
		}
		err = check(result)
		if err == nil {
			err = w.writePacket()
		}
	}
	return err
}

func (w *Writer) writePacket() error {
	defer C.av_packet_unref(w.packet)
	w.packet.duration = C.av_rescale_q(1, C.av_inv_q(w.encoder.framerate), w.encoder.time_base)
	C.av_packet_rescale_ts(w.packet, w.encoder.time_base, w.track.time_base)
	return check(C.av_write_frame(w.file, w.packet))
}

// Finish writes the last frames and the index.
func (w *Writer) Finish() error {
	return cmp.Or(w.send(nil), check(C.av_write_trailer(w.file)), check(C.avio_closep(&w.file.pb)))
}

// Close releases the writer. Without Finish, the file is left incomplete.
func (w *Writer) Close() {
	if w.file != nil {
		C.avio_closep(&w.file.pb)
		C.avformat_free_context(w.file)
	}
	C.avcodec_free_context(&w.encoder)
	C.av_frame_free(&w.frame)
	C.av_packet_free(&w.packet)
	C.av_buffer_pool_uninit(&w.buffers)
}
