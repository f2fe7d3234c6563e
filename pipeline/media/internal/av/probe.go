package av

// #include <libavcodec/avcodec.h>
// #include <libavformat/avformat.h>
import "C"

import (
	"slices"
	"time"
	"unsafe"
)

// Schedule reads through the input's file at path, without decoding, and returns
// when each frame is shown. It returns nil unless the file holds one video track
// whose frames all have a time and are known to be of one size.
func (in *Input) Schedule(path string) []time.Duration {
	container, err := openFile(path)
	if err != nil {
		return nil
	}
	defer C.avformat_close_input(&container)
	packet := C.av_packet_alloc()
	defer C.av_packet_free(&packet)

	var times []time.Duration
	for ; C.av_read_frame(container, packet) >= 0; C.av_packet_unref(packet) {
		if !isVideo(tracks(container)[packet.stream_index]) {
			continue
		}
		isKey := packet.flags&C.AV_PKT_FLAG_KEY != 0
		isCutOut := packet.flags&C.AV_PKT_FLAG_DISCARD != 0
		switch {
		case packet.stream_index != in.track.index, packet.pts == noStamp, isCutOut:
			return nil
		case isKey && !in.keepsSize(packet), !isKey && times == nil:
			return nil
		}
		times = append(times, in.toTime(packet.pts))
	}
	slices.Sort(times)
	return times
}

// keepsSize reports whether a key frame has the size that the track declares.
func (in *Input) keepsSize(packet *C.AVPacket) bool {
	if C.av_packet_get_side_data(packet, C.AV_PKT_DATA_NEW_EXTRADATA, nil) != nil {
		return false
	}
	codec := in.track.codecpar
	parser := C.av_parser_init(C.int(codec.codec_id))
	if parser == nil {
		return true // such a codec takes its size from the container
	}
	defer C.av_parser_close(parser)
	context := C.avcodec_alloc_context3(nil)
	defer C.avcodec_free_context(&context)
	C.avcodec_parameters_to_context(context, codec)

	var data *C.uint8_t
	var size C.int
	parser.flags |= C.PARSER_FLAG_COMPLETE_FRAMES
	C.av_parser_parse2(parser, context, &data, &size, packet.data, packet.size, noStamp, noStamp, 0)
	return parser.width == codec.width && parser.height == codec.height
}

// orientations maps the signs in a display matrix's top left corner to EXIF's orientation.
var orientations = map[[4]int32]int{
	{-1, 0, 0, 1}: 2, {-1, 0, 0, -1}: 3, {1, 0, 0, -1}: 4,
	{0, 1, 1, 0}: 5, {0, 1, -1, 0}: 6, {0, -1, -1, 0}: 7, {0, -1, 1, 0}: 8,
}

// orientation returns how a track is to be turned or mirrored, or 0 if it is not.
func orientation(track *C.AVStream) int {
	list, length := field(track.codecpar, "coded_side_data"), field(track.codecpar, "nb_coded_side_data")
	if !list.IsValid() { // before FFmpeg 6.1
		list, length = field(track, "side_data"), field(track, "nb_side_data")
	}
	sign := func(x int32) int32 { return min(max(x, -1), 1) }
	for _, side := range unsafe.Slice((*C.AVPacketSideData)(list.UnsafePointer()), length.Int()) {
		if side._type == C.AV_PKT_DATA_DISPLAYMATRIX {
			m := (*[9]int32)(unsafe.Pointer(side.data))
			return orientations[[4]int32{sign(m[0]), sign(m[1]), sign(m[3]), sign(m[4])}]
		}
	}
	return 0
}
