package main

import (
	"image"

	"streamcode/cmd/streamcode/internal/sheet"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/plugins"
)

// thumbnailer returns the function that makes the thumbnail of a whole picture.
func thumbnailer(bits int) func(path string) ([]byte, error) {
	return func(path string) ([]byte, error) { return thumbnail(path, bits, image.Rectangle{}) }
}

// thumbnail returns a small JPEG of a picture file, or of a part of it if crop is not empty.
func thumbnail(path string, bits int, crop image.Rectangle) ([]byte, error) {
	p := sizeLimit(sheet.ThumbnailSide, false)
	p.Crop = crop
	var frame pipeline.Frame
	if err := media.ReadPicture(path, media.Options{Colour: true, Bits: bits, Preprocessing: p}, &frame); err != nil {
		return nil, err
	}
	if !crop.Empty() {
		whole := frame.Image
		frame.Image = plugins.Image{}
		pipeline.Resize(&frame.Image, &whole, crop, p.Resized(crop.Size(), crop.Size(), true))
	}
	return media.EncodeJPEG(&frame.Image, 75)
}
