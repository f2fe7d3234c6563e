package media

import (
	"context"
	"io"

	"streamcode/internal/metadata"
	"streamcode/internal/scan"
	"streamcode/pipeline/media/internal/header"
)

// Metadata is what people have written into a picture's file: its XMP packet,
// and its texts in EXIF and IPTC.
type Metadata = metadata.Picture

// usualJPEGHeader is enough for the metadata of most JPEG files.
const usualJPEGHeader = 128 << 10

// ReadMetadata returns as much of a picture's metadata as is whole.
func ReadMetadata(path string) (Metadata, error) {
	file, size, err := openSized(path)
	if err != nil {
		return Metadata{}, err
	}
	defer file.Close()
	size = min(size, MaxPictureBytes)
	data := make([]byte, min(size, usualJPEGHeader))
	if _, err := io.ReadFull(file, data); err != nil {
		return Metadata{}, scan.Cause(err)
	}
	format := scan.Detect(data)
	if rest := size - int64(len(data)); rest > 0 && (format.Name != scan.JPEG || !header.HasScan(data)) {
		weight := min(size, budgetPixels)
		if err := budget.Acquire(context.Background(), weight); err != nil {
			return Metadata{}, err
		}
		defer budget.Release(weight)
		data = append(data, make([]byte, rest)...)
		if _, err := io.ReadFull(file, data[size-rest:]); err != nil {
			return Metadata{}, scan.Cause(err)
		}
	}
	if format.Name == scan.HEIC || format.Name == scan.AVIF {
		return heifMetadata(&picture{data: data, format: format})
	}
	return header.Metadata(format, data), nil
}
