package stream

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"streamcode/cmd/streamcode/internal/live"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
)

// A pipe may be fed by a camera or from a file. While its frames come and go
// faster than a camera's would, it is taken for a file and made to wait. Once it
// has fallen behind that pace by its head start, it is a camera for good.
const (
	headStart   = time.Second
	filePace    = 1.5 // times the declared rate
	fastestRate = 60  // of a camera that declares none
)

const pipeAdvice = "pipe it through ffmpeg -i INPUT -an -c:v copy -f nut -"

// nominalRate times the frames of a file that declares no rate.
const nominalRate = 25

// A pipe reads Y4M, MJPEG or a container, whichever it is given. The caller closes it.
type pipe struct {
	y4m
	video  *media.Video // if it is a container
	decode func(*pipeline.Frame) error
}

func newPipe(r io.Reader, o media.Options) *pipe {
	return &pipe{y4m: y4m{in: bufio.NewReaderSize(r, bufferBytes), options: o}}
}

func (p *pipe) next(ctx context.Context, f *pipeline.Frame) error {
	if p.decode != nil {
		return p.decode(f)
	}
	switch start, _ := p.in.Peek(len(y4mMagic)); {
	case len(start) == 0:
		return errors.New("standard input is empty")
	case string(start) == y4mMagic:
		p.decode = p.y4m.next
	case len(start) > 2 && (string(start[:2]) == "\xff\xd8" || string(start[:2]) == "--"):
		p.decode = (&mjpeg{in: p.in, options: p.options}).next
	default:
		refuse := func(string, int64) (io.ReadCloser, error) { return nil, errors.ErrUnsupported }
		video, err := media.OpenStream(p.in, Stdin, refuse, p.options)
		if err != nil {
			return errors.New("standard input is no video that can be read as it arrives: name the file, or " + pipeAdvice)
		}
		p.video, p.rate = video, video.Rate()
		p.decode = func(f *pipeline.Frame) error { return readFrame(ctx, video, f) }
	}
	if err := p.decode(f); !errors.Is(err, io.EOF) {
		return err
	}
	return errors.New("standard input holds no frame")
}

func (p *pipe) close() {
	p.y4m.close()
	if p.video != nil {
		p.video.Close()
	}
}

// Pipe returns a camera of the stream in r.
func Pipe(r io.Reader, o media.Options) *live.Camera {
	p := newPipe(r, o)
	return &live.Camera{Name: Stdin, Once: true, Play: func(ctx context.Context, out *live.Output) error {
		defer p.close()
		var due time.Time // until when a frame may wait for its turn
		camera := false
		return relay(ctx, out, func(f *pipeline.Frame) error {
			if err := p.next(ctx, f); err != nil || camera {
				return err
			}
			f.Captured = time.Now()
			latest := f.Captured.Add(headStart)
			due = cmp.Or(due, latest).Add(interval(filePace * cmp.Or(p.rate, fastestRate)))
			if due.After(latest) {
				due = latest
			}
			ctx, cancel := context.WithDeadline(ctx, due)
			defer cancel()
			out.Wait(ctx)
			camera = ctx.Err() != nil
			return nil
		})
	}}
}

// Recording returns a source of every frame of the stream in r.
// It stops reading when ctx is done.
func Recording(ctx context.Context, r io.Reader, o media.Options) pipeline.Source {
	p, index, failed := newPipe(interruptible{ctx, r}, o), 0, false
	return pipeline.SourceFunc(func(_ context.Context, f *pipeline.Frame) error {
		if failed {
			return io.EOF
		}
		f.Err = p.next(ctx, f)
		if f.Err != nil {
			p.close()
		}
		if errors.Is(f.Err, io.EOF) {
			return io.EOF
		}
		f.Source, f.Index = Stdin, index
		if p.video == nil { // which has times of its own
			f.Time = time.Duration(index) * interval(cmp.Or(p.rate, nominalRate))
		}
		index, failed = index+1, f.Err != nil
		return nil
	})
}

// An interruptible stops waiting for r when ctx is done. The abandoned read keeps
// its buffer, which a pipe that has failed never looks at again.
type interruptible struct {
	ctx context.Context
	r   io.Reader
}

func (i interruptible) Read(p []byte) (int, error) {
	var (
		n    int
		done = make(chan error, 1)
	)
	if i.ctx.Err() == nil {
		go func() {
			var err error
			n, err = i.r.Read(p)
			done <- err
		}()
	}
	select {
	case err := <-done:
		return n, err
	case <-i.ctx.Done():
		return 0, i.ctx.Err()
	}
}

// interval returns the time between frames at a rate.
func interval(rate float64) time.Duration { return time.Duration(float64(time.Second) / rate) }
