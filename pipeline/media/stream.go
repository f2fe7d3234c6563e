package media

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"gocv.io/x/gocv"

	"streamcode/plugins"
)

// OpenCV decodes only containers, so a StreamDecoder pipes it one: IVF, which
// adds a size and a time stamp to each frame. FFmpeg studies five seconds of a
// container before it gives a frame, and OpenCV meanwhile opens no other. So the
// stream begins with primers, copies of its first frame that claim to be long.
const (
	ivfTick     = 10   // seconds, as FFmpeg is told; a tick really is a microsecond
	primers     = 4    // and the first true time stamp
	primerBytes = 2048 // what FFmpeg reads to tell the container

	maxDamaged  = 300 // frames in a row
	propThreads = gocv.VideoCaptureProperties(70)
)

// A StreamDecoder decodes H.264 or H.265 frames of one size as they arrive.
type StreamDecoder struct {
	fourCC string
	pipe   *os.File
	start  time.Time // when the first frame arrived
	buffer []byte
	closed atomic.Bool
	done   chan struct{}
	err    error // why decoding stopped, once done is closed
}

// NewStreamDecoder starts a decoder for the codec "H264" or "HEVC". From a
// goroutine of its own it calls deliver, which may exchange the image for another,
// with each picture and the time that its data arrived. The caller closes it.
func NewStreamDecoder(fourCC string, o Options, deliver func(*plugins.Image, time.Time)) (*StreamDecoder, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	d := &StreamDecoder{fourCC: fourCC, pipe: w, start: time.Now(), done: make(chan struct{})}
	go func() {
		defer close(d.done)
		defer r.Close()
		d.err = d.decode(r, o.Colour, deliver)
	}()
	return d, nil
}

// Write takes a frame in Annex B form, of which the first must be a key frame
// with its parameter sets. It waits while the decoder is far behind.
func (d *StreamDecoder) Write(frame []byte, arrived time.Time) error {
	le, b := binary.LittleEndian, d.buffer[:0]
	add := func(data []byte, stamp int64) {
		b = append(le.AppendUint64(le.AppendUint32(b, uint32(len(data))), uint64(stamp)), data...)
	}
	if d.buffer == nil {
		b = append(b, "DKIF\x00\x00\x20\x00"+d.fourCC+"\x00\x00\x00\x00"...)
		b = le.AppendUint64(le.AppendUint32(le.AppendUint32(b, 1), ivfTick), 0)
		primer := slices.Concat(frame, make([]byte, primerBytes))
		for stamp := range int64(primers) {
			add(primer, stamp)
		}
	}
	add(frame, primers+arrived.Sub(d.epoch()).Microseconds())
	d.buffer = b
	if _, err := d.pipe.Write(b); err != nil {
		<-d.done
		return d.err
	}
	return nil
}

// epoch precedes the arrival of any frame.
func (d *StreamDecoder) epoch() time.Time { return d.start.Add(-time.Minute) }

func (d *StreamDecoder) decode(r *os.File, colour bool, deliver func(*plugins.Image, time.Time)) error {
	var params []gocv.VideoCaptureProperties
	if !openCVBefore(7) {
		params = append(params, propThreads, 2) // each further thread holds back a frame
	}
	errDamaged := errors.New("the stream cannot be decoded")
	c, err := openCapture(fmt.Sprint("pipe:", r.Fd()), gocv.VideoCaptureFFmpeg, params...)
	if err != nil {
		return errDamaged
	}
	defer c.Close()
	if err := checkSize(c.size.X, c.size.Y); err != nil {
		return err
	}
	var img plugins.Image
	for damaged := 0; damaged < maxDamaged; {
		switch err := c.read(&img, colour); {
		case d.closed.Load():
			return nil
		case errors.Is(err, io.EOF):
			damaged++
		case err != nil:
			return err
		default:
			damaged = 0
			if stamp := math.Round(c.Get(gocv.VideoCapturePosMsec)/1000/ivfTick) - primers; stamp >= 0 {
				deliver(&img, d.epoch().Add(time.Duration(stamp)*time.Microsecond))
			}
		}
	}
	return errDamaged
}

// Close stops the decoder, and discards the frames that it still holds.
func (d *StreamDecoder) Close() {
	d.closed.Store(true)
	d.pipe.Close()
	<-d.done
}
