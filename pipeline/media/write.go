package media

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gocv.io/x/gocv"

	"streamcode/internal/output"
	"streamcode/internal/scan"
	"streamcode/plugins"
)

var pictureExtensions = []string{".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp"}

// OutputKind says whether path's extension names a picture or a video that can
// be written, or neither.
func OutputKind(path string) scan.Kind {
	switch ext := extension(path); {
	case slices.Contains(pictureExtensions, ext):
		return scan.Picture
	case containers[ext].name != "":
		return scan.Video
	}
	return scan.Other
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// WritePicture writes img atomically, in the format that path's extension names.
// It replaces a picture that it wrote before, and refuses to replace anything else.
func WritePicture(path string, img *plugins.Image) error {
	return EncodePicture(path, img, func(file []byte) error { return new(output.Guard).WriteFile(output.Picture, path, file) })
}

// EncodePicture lends use a file of img, in the format that path's extension names.
func EncodePicture(path string, img *plugins.Image, use func(file []byte) error) error {
	if OutputKind(path) != scan.Picture {
		return fmt.Errorf("cannot write %s: a picture's name ends in one of %s", path, strings.Join(pictureExtensions, ", "))
	}
	return encode(img, extension(path), 95, use)
}

// cannotWrite names path in err, unless that is nil.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, scan.Cause(err))
}

// EncodeJPEG returns img as a JPEG file of a quality from 1 to 100.
func EncodeJPEG(img *plugins.Image, quality int) (file []byte, err error) {
	err = encode(img, ".jpg", quality, func(data []byte) error {
		file = slices.Clone(data)
		return nil
	})
	return file, err
}

func encode(img *plugins.Image, ext string, quality int, use func([]byte) error) error {
	pixels := view(img)
	defer pixels.close()
	return pixels.encode(ext, quality, use)
}

// encode lends use a picture file of the format that ext names.
func (r *raster) encode(ext string, quality int, use func([]byte) error) error {
	if r.err != nil {
		return r.err
	}
	params := []int{gocv.IMWriteJpegQuality, quality}
	if ext == ".webp" { // which would otherwise be lossless, and several times as slow
		params[0] = gocv.IMWriteWebpQuality
	}
	buffer, err := gocv.IMEncodeWithParams(gocv.FileExt(ext), r.Mat, params)
	if err != nil {
		return err
	}
	defer buffer.Close()
	if buffer.Len() == 0 {
		return fmt.Errorf("%d×%d pixels cannot be encoded as %s", r.Cols(), r.Rows(), ext)
	}
	return use(buffer.GetBytes())
}
