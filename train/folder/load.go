package folder

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"streamcode/internal/scan"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/train"
)

// load reads f, and its mask if it has one.
func (f file) load(ctx context.Context, o media.Options) (_ []train.Picture, err error) {
	var frames []pipeline.Frame
	if f.kind == scan.Video {
		frames, err = readVideo(ctx, f.path, o)
	} else {
		frames, err = readPicture(f.path, o)
	}
	if err != nil {
		return nil, err
	}
	if f.mask == "" {
		return masked(frames, nil, nil)
	}
	m, err := readMask(f.mask)
	if err != nil {
		return nil, err
	}
	return masked(frames, m, m.marked)
}

// masked keeps the pixels of the frames that are opaque and, if there is a mask, chosen in it.
func masked(frames []pipeline.Frame, m *mask, chosen func(x, y int) bool) ([]train.Picture, error) {
	pictures := make([]train.Picture, len(frames))
	for i, f := range frames {
		p := train.Picture{Image: f.Image, Mask: f.Alpha}
		if m != nil {
			if err := m.apply(&p, &f, chosen); err != nil {
				return nil, err
			}
		}
		pictures[i] = p
	}
	return pictures, nil
}

func readPicture(path string, o media.Options) ([]pipeline.Frame, error) {
	frames := make([]pipeline.Frame, 1)
	if err := media.ReadPicture(path, o, &frames[0]); err != nil {
		return nil, err
	}
	return frames, frames[0].Preprocess(o.Preprocessing)
}

// readVideo keeps an even spread of a video's frames, however long it is.
func readVideo(ctx context.Context, path string, o media.Options) ([]pipeline.Frame, error) {
	const maxFrames, maxPixels, minFrames = 64, 48 << 20, 6
	video, err := media.OpenVideo(path, o)
	if err != nil {
		return nil, err
	}
	defer video.Close()
	var kept []pipeline.Frame
	var f pipeline.Frame
	for stride := 1; ; {
		if err := video.Read(ctx, &f); errors.Is(err, io.EOF) {
			return kept, nil
		} else if err = cmp.Or(err, f.Err, ctx.Err()); err != nil {
			return nil, err
		}
		if f.Index%stride != 0 {
			continue
		}
		if err := f.Preprocess(o.Preprocessing); err != nil {
			return nil, err
		}
		// Only what is needed is copied, as f also holds its pixels from before.
		kept = append(kept, pipeline.Frame{Index: f.Index, Image: f.Image, Width: f.Width, Height: f.Height, Crop: f.Crop})
		f = pipeline.Frame{}
		if n := len(kept); n >= maxFrames || (n >= minFrames && n*kept[0].Image.Width*kept[0].Image.Height > maxPixels) {
			stride *= 2
			kept = slices.DeleteFunc(kept, func(f pipeline.Frame) bool { return f.Index%stride != 0 })
		}
	}
}
