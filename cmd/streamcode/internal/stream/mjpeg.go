package stream

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
)

const (
	maxJPEGBytes = 64 << 20
	bufferBytes  = 64 << 10
)

var errCut = errors.New("the stream ends in the middle of a frame")

// JPEG's markers, each of which follows a byte 0xff.
const (
	firstSegment = 0xc0
	firstRestart = 0xd0
	startOfImage = 0xd8
	endOfImage   = 0xd9
)

// An mjpeg finds the JPEG pictures in a stream. It goes by their markers, and
// skips whatever lies between them, as cameras get multipart's framing wrong.
type mjpeg struct {
	in      *bufio.Reader
	options media.Options
	data    []byte
	begun   bool // the start of the next picture has been read
}

// next returns as soon as a picture's last byte has come.
func (m *mjpeg) next(f *pipeline.Frame) error {
	for m.data = m.data[:0]; !m.begun; {
		marker, err := m.toMarker()
		if err != nil {
			return err
		}
		m.begun = marker == startOfImage
	}
	m.data = append(m.data[:0], 0xff, startOfImage)
	for {
		marker, err := m.toMarker()
		switch {
		case err != nil:
		case marker == endOfImage:
			m.begun = false
			loadJPEG(f, bytes.Clone(m.data), m.options)
			return nil
		case marker == startOfImage: // this picture is cut short, which decoding will report
			loadJPEG(f, bytes.Clone(m.data[:len(m.data)-2]), m.options)
			return nil
		case marker >= firstSegment && (marker < firstRestart || marker > endOfImage):
			err = m.segment()
		}
		if err != nil {
			return midFrame(err)
		}
	}
}

// toMarker reads up to the byte after the next run of 0xff, and returns that byte.
func (m *mjpeg) toMarker() (byte, error) {
	for len(m.data) < maxJPEGBytes {
		chunk, err := m.in.ReadSlice(0xff)
		m.data = append(m.data, chunk...)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil {
			return 0, err
		}
		next, err := m.in.Peek(1)
		if err != nil {
			return 0, err
		}
		if marker := next[0]; marker != 0xff {
			return marker, m.read(1)
		}
	}
	return 0, fmt.Errorf("no JPEG picture ends within the limit of %d MiB", maxJPEGBytes>>20)
}

// segment reads a segment whole, as it may hold a thumbnail with markers of its own.
func (m *mjpeg) segment() error {
	if err := m.read(2); err != nil {
		return err
	}
	length := m.data[len(m.data)-2:]
	return m.read(max(0, int(length[0])<<8+int(length[1])-2))
}

func (m *mjpeg) read(n int) error {
	m.data = slices.Grow(m.data, n)[:len(m.data)+n]
	_, err := io.ReadFull(m.in, m.data[len(m.data)-n:])
	return err
}

// loadJPEG leaves decoding to a worker, so that a dropped frame costs none.
func loadJPEG(f *pipeline.Frame, data []byte, o media.Options) {
	o.Preprocessing = models.Preprocessing{} // the decoder would take the frame for a still
	f.Load = func(f *pipeline.Frame) error {
		err := media.DecodePicture(data, o, f)
		f.Still = false
		return err
	}
}

// midFrame returns the error for a read that failed within a frame.
func midFrame(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCut
	}
	return err
}
