package media

import (
	"fmt"
	"image"

	"gocv.io/x/gocv"

	"streamcode/pipeline/media/internal/header"
)

// A sizeWatch reads a video's packets in step with its frames, to catch a
// change of size. OpenCV's FFmpeg back end before 4.13 misses one, and goes on
// returning stale pixels. A nil sizeWatch sees no change.
type sizeWatch struct {
	packets *capture
	packet  gocv.Mat
	sizer   header.Sizer
	size    image.Point
}

// watchSize returns a watch for v, or nil if it needs none or none is possible.
func (v *Video) watchSize() *sizeWatch {
	sizer := header.SizerFor(v.codec())
	if sizer == nil || !openCVBefore(13) {
		return nil
	}
	const undecoded = -1
	packets, err := v.openFFmpeg(gocv.VideoCaptureFormat, undecoded)
	if err != nil {
		return nil
	}
	return &sizeWatch{packets: packets, packet: gocv.NewMat(), sizer: sizer}
}

// next fails if the next frame has another size than the first. Packets before
// the first that declares a size give no frames, and are passed over.
func (w *sizeWatch) next() error {
	if w == nil || w.packets == nil {
		return nil
	}
	for misses := 0; misses < maxAttempts; {
		if !w.packets.Read(&w.packet) {
			misses++
			continue
		}
		data, err := w.packet.DataPtrUint8()
		if err != nil {
			return err
		}
		var none image.Point
		switch size := w.sizer(data); {
		case size == none && w.size == none:
			continue
		case w.size == none:
			w.size = size
		case size != none && size != w.size:
			return fmt.Errorf("the frame size changes from %d×%d to %d×%d, which OpenCV %s cannot follow: re-encode the video at one size, or use OpenCV 4.13",
				w.size.X, w.size.Y, size.X, size.Y, gocv.OpenCVVersion())
		}
		return nil
	}
	w.close()
	return nil
}

func (w *sizeWatch) close() {
	if w != nil && w.packets != nil {
		w.packets.Close()
		w.packet.Close()
		w.packets = nil
	}
}
