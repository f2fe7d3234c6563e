package media

import (
	"encoding/binary"
	"slices"
	"time"
)

// The Matroska elements that make a stream of one video track.
const (
	mkvHeader        = "\x1a\x45\xdf\xa3"
	mkvDocType       = "\x42\x82"
	mkvEndless       = "\x18\x53\x80\x67\xff" // a segment, and its unknown size
	mkvInfo          = "\x15\x49\xa9\x66"
	mkvTick          = "\x2a\xd7\xb1"
	mkvTracks        = "\x16\x54\xae\x6b"
	mkvTrack         = "\xae"
	mkvTrackNumber   = "\xd7"
	mkvTrackType     = "\x83"
	mkvCodec         = "\x86"
	mkvFrameDuration = "\x23\xe3\x83"
	mkvCluster       = "\x1f\x43\xb6\x75"
	mkvTime          = "\xe7"
	mkvBlock         = "\xa3"
)

// mkvStart returns what precedes the frames, whose time stamps count in ticks.
func mkvStart(codec Codec, tick time.Duration) []byte {
	return slices.Concat(
		mkvElement(mkvHeader, mkvElement(mkvDocType, []byte("matroska"))),
		[]byte(mkvEndless),
		mkvElement(mkvInfo, mkvNumber(mkvTick, int64(tick))),
		mkvElement(mkvTracks, mkvElement(mkvTrack,
			mkvNumber(mkvTrackNumber, 1), mkvNumber(mkvTrackType, 1), mkvElement(mkvCodec, []byte(codec)), mkvNumber(mkvFrameDuration, int64(tick)))),
	)
}

func mkvFrame(stamp int64, data []byte) []byte {
	const trackOneNow = "\x81\x00\x00\x80"
	return mkvElement(mkvCluster, mkvNumber(mkvTime, stamp), mkvElement(mkvBlock, []byte(trackOneNow), data))
}

func mkvElement(id string, parts ...[]byte) []byte {
	const eightBytes = 1 << 56
	content := slices.Concat(parts...)
	return append(binary.BigEndian.AppendUint64([]byte(id), eightBytes|uint64(len(content))), content...)
}

func mkvNumber(id string, n int64) []byte {
	return mkvElement(id, binary.BigEndian.AppendUint64(nil, uint64(n)))
}
