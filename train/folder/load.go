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
	"streamcode/train/folder/internal/annotation"
	"streamcode/train/sample"
)

// load reads a picture or a video, with the pixels that are opaque and that its mask chooses.
func (r *reader) load(f file) ([]sample.Picture, error) {
	frames, m, err := r.readWithMask(f)
	if err != nil {
		return nil, err
	}
	pictures := make([]sample.Picture, len(frames))
	for i := range frames {
		pictures[i] = sample.Picture{Image: frames[i].Image, Mask: frames[i].Alpha}
		if m == nil {
			continue
		}
		if pictures[i].Mask, err = lookUp(m, f.mask, m.Marked(), &frames[i], 0); err != nil {
			return nil, err
		}
	}
	return pictures, nil
}

// readWithMask returns the frames of f, and its mask if it has one.
func (r *reader) readWithMask(f file) (frames []pipeline.Frame, m *annotation.Raster, err error) {
	upright := false
	if f.mask != "" {
		if m, upright, err = readMask(f.mask); err != nil {
			return nil, nil, err
		}
	}
	if f.kind == scan.Video {
		frames, err = readVideo(r.ctx, f.path, r.options)
		return frames, m, err
	}
	frames = make([]pipeline.Frame, 1)
	data, err := media.ReadPictureFile(f.path)
	if err == nil {
		err = decodePicture(data, r.options, &frames[0])
	}
	if err != nil || m == nil {
		return frames, nil, err
	}
	geometry, err := media.Measure(data)
	if err == nil {
		m, err = align(m, f.mask, upright, geometry)
	}
	return frames, m, err
}

func decodePicture(data []byte, o media.Options, f *pipeline.Frame) error {
	if err := media.DecodePicture(data, o, f); err != nil {
		return err
	}
	return f.Preprocess(o.Preprocessing)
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
