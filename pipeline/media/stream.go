package media

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"gocv.io/x/gocv"

	"streamcode/plugins"
)

// A Codec is a way to compress a stream, by its name in Matroska.
type Codec string

// The codecs of a StreamDecoder.
const (
	H264 Codec = "V_MPEG4/ISO/AVC"
	H265 Codec = "V_MPEGH/ISO/HEVC"
)

// emptyFrames hold only an access unit delimiter. FFmpeg takes that for an
// error in H.264, but for this prefix.
var emptyFrames = map[Codec]string{H264: "Q264\x00\x00\x00\x01\x09\xf0", H265: "\x00\x00\x00\x01\x46\x01\x50"}

// OpenCV decodes only containers, so a StreamDecoder pipes it one, with each
// frame's arrival as its time stamp. FFmpeg studies five seconds of a container
// before it gives a frame, and OpenCV meanwhile opens no other. So the stream
// begins with primers: copies of its first frame that claim to be long.
const (
	tick        = 10 * time.Microsecond // of the time stamps; a finer one overflows in FFmpeg within weeks
	claimedTick = 2 * time.Second       // what FFmpeg is told that a tick is
	primers     = 8
	primerBytes = 2048 // what FFmpeg reads to tell the container
	epochLead   = 2 * time.Hour

	maxDamaged    = 300 // frames in a row
	streamThreads = 4
	propThreads   = gocv.VideoCaptureProperties(70) // from OpenCV 4.7; before, there is one a core
)

// A StreamDecoder decodes frames of one size as they arrive.
type StreamDecoder struct {
	codec  Codec
	pipe   *os.File
	epoch  time.Time // so long ago that no true time stamp is near a primer's
	primed bool
	stamp  int64 // of the last frame
	closed atomic.Bool
	done   chan struct{}
	err    error // why decoding stopped, once done is closed
}

// NewStreamDecoder starts a decoder. From a goroutine of its own it calls deliver,
// which may exchange the image for another, with each picture and the time that
// its data arrived, or zero if that is lost. The caller closes the decoder.
func NewStreamDecoder(codec Codec, o Options, deliver func(*plugins.Image, time.Time)) (*StreamDecoder, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	d := &StreamDecoder{codec: codec, pipe: w, epoch: time.Now().Add(-epochLead), done: make(chan struct{})}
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
	var data []byte
	if !d.primed {
		d.primed, data = true, mkvStart(d.codec, claimedTick)
		for stamp := range int64(primers) {
			data = append(data, mkvFrame(stamp, slices.Concat(frame, make([]byte, primerBytes)))...)
		}
	}
	d.stamp = int64(arrived.Sub(d.epoch) / tick)
	return d.send(append(data, mkvFrame(d.stamp, frame)...))
}

// Flush hurries the last frame out. Each of FFmpeg's threads after the first holds
// back a frame until it is given more work, so Flush gives them empty frames. The
// threads then take turns: call it only when no other frame is waiting.
func (d *StreamDecoder) Flush() error {
	threads := streamThreads
	if openCVBefore(7) {
		threads = runtime.NumCPU()
	}
	return d.send(bytes.Repeat(mkvFrame(d.stamp, []byte(emptyFrames[d.codec])), threads-1))
}

func (d *StreamDecoder) send(data []byte) error {
	if _, err := d.pipe.Write(data); err != nil {
		<-d.done
		return d.err
	}
	return nil
}

func (d *StreamDecoder) decode(r *os.File, colour bool, deliver func(*plugins.Image, time.Time)) error {
	var params []gocv.VideoCaptureProperties
	if !openCVBefore(7) {
		params = append(params, propThreads, streamThreads)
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
	for frames, damaged := 0, 0; damaged < maxDamaged; frames++ {
		switch err := c.read(&img, colour); {
		case d.closed.Load():
			return nil
		case errors.Is(err, io.EOF):
			damaged++
		case err != nil:
			return err
		case frames >= primers:
			damaged = 0
			deliver(&img, d.arrival(c))
		}
	}
	return errDamaged
}

func (d *StreamDecoder) arrival(c *capture) time.Time {
	since := time.Duration(c.Get(gocv.VideoCapturePosMsec)/float64(claimedTick.Milliseconds())) * tick
	if t := d.epoch.Add(since); time.Since(t).Abs() < epochLead/2 {
		return t
	}
	return time.Time{}
}

// Close stops the decoder, and discards the frames that it still holds.
func (d *StreamDecoder) Close() {
	d.closed.Store(true)
	d.pipe.Close()
	<-d.done
}
