package media

import (
	"errors"
	"runtime"
	"time"

	"streamcode/pipeline"
	"streamcode/pipeline/media/internal/av"
)

// A Codec is a way to compress a stream, by its name in FFmpeg.
type Codec string

// The codecs of a StreamDecoder.
const (
	H264 Codec = "h264"
	H265 Codec = "hevc"
)

// emptyFrames hold only an access unit delimiter. FFmpeg takes that for an
// error in H.264, but for this prefix.
var emptyFrames = map[Codec]string{H264: "Q264\x00\x00\x00\x01\x09\xf0", H265: "\x00\x00\x00\x01\x46\x01\x50"}

const (
	maxStreamThreads = 4
	maxFruitless     = 300 // coded frames in a row
)

// A StreamDecoder decodes bare frames as they arrive, which OpenCV cannot.
type StreamDecoder struct {
	codec     Codec
	converter converter
	deliver   func(*pipeline.Frame)
	decoder   *av.Decoder
	threads   int
	epoch     time.Time // from which time stamps count
	fruitless int       // coded frames since the last picture
	frame     pipeline.Frame
}

// NewStreamDecoder starts a decoder. Write and Flush call deliver with each
// frame, which was captured when its data arrived, and whose memory deliver may
// exchange for other. The caller closes the decoder.
func NewStreamDecoder(codec Codec, o Options, deliver func(*pipeline.Frame)) (*StreamDecoder, error) {
	threads := min(runtime.GOMAXPROCS(0), maxStreamThreads)
	decoder, err := av.NewDecoder(string(codec), threads)
	if err != nil {
		return nil, err
	}
	return &StreamDecoder{codec: codec, converter: converter{colour: o.Colour}, deliver: deliver, decoder: decoder, threads: threads, epoch: time.Now()}, nil
}

// Write takes a frame in Annex B form, of which the first must be a key frame
// with its parameter sets.
func (d *StreamDecoder) Write(frame []byte, arrived time.Time) error {
	d.fruitless++
	if d.fruitless > maxFruitless {
		return errors.New("the stream cannot be decoded")
	}
	return d.decode(frame, arrived)
}

// Flush hurries the last frame out. Each of FFmpeg's threads after the first holds
// back a frame until it is given more work, so Flush gives them empty frames. The
// threads then take turns: call it only when no other frame is waiting.
func (d *StreamDecoder) Flush() error {
	for range d.threads - 1 {
		if err := d.decode([]byte(emptyFrames[d.codec]), time.Now()); err != nil {
			return err
		}
	}
	return nil
}

// decode gives the decoder a coded frame, and delivers the frames that are then ready.
func (d *StreamDecoder) decode(coded []byte, arrived time.Time) error {
	if err := d.decoder.Send(coded, arrived.Sub(d.epoch)); err != nil {
		return err
	}
	for decoded := d.decoder.Receive(); decoded != nil; decoded = d.decoder.Receive() {
		f := &d.frame
		if err := d.converter.convert(&f.Image, decoded); err != nil {
			return err
		}
		f.Width, f.Height, f.Captured = f.Image.Width, f.Image.Height, d.epoch.Add(decoded.Time)
		d.fruitless = 0
		d.deliver(f)
	}
	return nil
}

// Close releases the decoder, and discards the frames that it still holds.
func (d *StreamDecoder) Close() {
	d.decoder.Close()
	d.converter.close()
	returnFreedMemory()
}
