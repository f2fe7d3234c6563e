package av

// #include <libavformat/avformat.h>
import "C"

import (
	"cmp"
	"errors"
	"image"
	"io"
	"runtime"
	"time"
	"unsafe"
)

// containers are the formats that may be read. None of them refers to other
// files, so a playlist that poses as a video opens nothing.
const containers = "asf,avi,dv,flv,h264,hevc,ivf,jpeg_pipe,live_flv,m4v,matroska,mjpeg,mov,mpeg,mpegts,mpegvideo,mxf,nut,ogg,yuv4mpegpipe"

const maxInputThreads = 8

// ErrNoVideo says that an input cannot be opened.
var ErrNoVideo = errors.New("the video cannot be opened: it is damaged, cut short, or has no picture in a supported codec")

// An Input decodes the first video track of a file or stream.
type Input struct {
	Size        image.Point // as stored; zero if it is not known yet
	Rate        float64     // the nominal frames a second; 0 if none is declared
	Frames      int         // as the container counts them; 0 if it does not
	Duration    time.Duration
	Orientation int // as in EXIF

	container *C.AVFormatContext
	track     *C.AVStream
	decoder   *Decoder
	packet    *C.AVPacket
	remote    *remote // nil for a file
	needsKey  bool    // packets are skipped until a key frame
	end       error   // why there are no more packets
}

// Open opens a video file. The caller closes it.
func Open(path string) (*Input, error) {
	container, err := openFile(path)
	if err != nil {
		return nil, err
	}
	return newInput(container, nil)
}

func openFile(path string) (*C.AVFormatContext, error) {
	return openContainer(nil, "file:"+path, map[string]string{"protocol_whitelist": "file", "format_whitelist": containers})
}

// openContainer reads the header at url. It allocates c if that is nil, and frees it on failure.
func openContainer(c *C.AVFormatContext, url string, options map[string]string) (*C.AVFormatContext, error) {
	var texts cStrings
	defer texts.free()
	var dictionary *C.AVDictionary
	defer C.av_dict_free(&dictionary)
	for key, value := range options {
		C.av_dict_set(&dictionary, texts.add(key), texts.add(value), 0)
	}
	if C.avformat_open_input(&c, texts.add(url), nil, &dictionary) < 0 {
		return nil, ErrNoVideo
	}
	return c, nil
}

func newInput(container *C.AVFormatContext, r *remote) (*Input, error) {
	in := &Input{container: container, remote: r, packet: C.av_packet_alloc()}
	C.avformat_find_stream_info(container, nil) // what it misses, the frames will tell
	for _, track := range tracks(container) {
		isCover := track.disposition&C.AV_DISPOSITION_ATTACHED_PIC != 0
		if in.track == nil && isVideo(track) && !isCover {
			in.track = track
		} else {
			track.discard = C.AVDISCARD_ALL
		}
	}
	if in.track != nil {
		codec := in.track.codecpar
		in.decoder = openDecoder(C.avcodec_find_decoder(codec.codec_id), codec, min(runtime.GOMAXPROCS(0), maxInputThreads))
	}
	if in.decoder == nil {
		in.Close()
		return nil, ErrNoVideo
	}
	in.Size = image.Pt(int(in.track.codecpar.width), int(in.track.codecpar.height))
	in.needsKey = in.track.codecpar.codec_id == C.AV_CODEC_ID_HEVC // its decoder would make up the missing frames
	in.Frames = int(in.track.nb_frames)
	in.Duration = time.Duration(max(container.duration, 0)) * time.Microsecond
	in.Orientation = orientation(in.track)
	in.Rate = ratio(C.av_guess_frame_rate(container, in.track, nil))
	return in, nil
}

func tracks(c *C.AVFormatContext) []*C.AVStream { return unsafe.Slice(c.streams, c.nb_streams) }

func isVideo(track *C.AVStream) bool { return track.codecpar.codec_type == C.AVMEDIA_TYPE_VIDEO }

// Read returns the next frame, which is valid until the next call, or io.EOF.
func (in *Input) Read() (*Frame, error) {
	for {
		if frame := in.decoder.Receive(); frame != nil {
			frame.Time = in.toTime(in.decoder.frame.best_effort_timestamp)
			frame.PixelAspect = ratio(C.av_guess_sample_aspect_ratio(in.container, in.track, in.decoder.frame))
			return frame, nil
		}
		if in.end != nil {
			return nil, in.end
		}
		in.feed()
	}
}

// feed gives the decoder the next packet, or tells it that there are no more.
func (in *Input) feed() {
	defer C.av_packet_unref(in.packet)
	switch result := C.av_read_frame(in.container, in.packet); {
	case result == again:
	case result < 0:
		in.end = io.EOF
		if result != ended {
			in.decoder.Lost++
		}
		if in.remote != nil {
			in.end = cmp.Or(in.remote.err, io.EOF)
		}
		in.decoder.send(nil)
	case in.packet.stream_index != in.track.index || in.packet.size == 0:
	case !in.needsKey || in.packet.flags&C.AV_PKT_FLAG_KEY != 0:
		in.needsKey = false
		in.decoder.send(in.packet)
	}
}

// Lost returns the number of packets since the first frame that could not be read or decoded.
func (in *Input) Lost() int { return in.decoder.Lost }

// toTime converts one of the track's time stamps.
func (in *Input) toTime(stamp C.int64_t) time.Duration {
	if stamp == noStamp {
		return NoTime
	}
	return time.Duration(C.av_rescale_q(stamp, in.track.time_base, microsecond)) * time.Microsecond
}

// Close releases the input.
func (in *Input) Close() {
	if in.decoder != nil {
		in.decoder.Close()
	}
	C.av_packet_free(&in.packet)
	C.avformat_close_input(&in.container)
	if in.remote != nil {
		in.remote.close()
	}
}
