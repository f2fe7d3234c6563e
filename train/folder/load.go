package folder

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"

	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/pipeline/media/scan"
	"streamcode/train"
)

// load reads a file of a class folder, and its mask if it has one.
func load(path string, kind scan.Kind, o media.Options) ([]train.Picture, error) {
	read := readPicture
	if kind == scan.Video {
		read = readVideo
	}
	frames, err := read(path, o)
	if err != nil {
		return nil, err
	}
	m, err := readMask(stem(path) + MaskSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return masked(frames, nil, nil)
	} else if err != nil {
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
			if err := m.apply(&p, f.Width, f.Height, chosen); err != nil {
				return nil, err
			}
		}
		pictures[i] = p
	}
	return pictures, nil
}

func readPicture(path string, o media.Options) ([]pipeline.Frame, error) {
	frames := make([]pipeline.Frame, 1)
	return frames, media.ReadPicture(path, o, &frames[0])
}

// readVideo keeps an even spread of a video's frames, however long it is.
func readVideo(path string, o media.Options) ([]pipeline.Frame, error) {
	const maxFrames, maxPixels, minFrames = 64, 48 << 20, 6
	video, err := media.OpenVideo(path, o)
	if err != nil {
		return nil, err
	}
	defer video.Close()
	var kept []pipeline.Frame
	var f pipeline.Frame
	for stride := 1; ; {
		if err := video.Read(context.Background(), &f); errors.Is(err, io.EOF) {
			return kept, nil
		} else if err = errors.Join(err, f.Err); err != nil {
			return nil, err
		}
		if f.Index%stride != 0 {
			continue
		}
		kept, f = append(kept, f), pipeline.Frame{}
		if n := len(kept); n >= maxFrames || (n >= minFrames && n*kept[0].Width*kept[0].Height > maxPixels) {
			stride *= 2
			kept = slices.DeleteFunc(kept, func(f pipeline.Frame) bool { return f.Index%stride != 0 })
		}
	}
}
