package folder

import (
	"fmt"
	"image"
	"slices"

	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/train/folder/internal/annotation"
	"streamcode/train/sample"
)

// readMask also reports whether the mask has an EXIF orientation of its own, which
// is then applied.
func readMask(path string) (m *annotation.Raster, upright bool, err error) {
	data, err := media.ReadPictureFile(path)
	if err == nil {
		m, err = annotation.Decode(data)
	}
	if err != nil {
		return nil, false, inMark(path, err)
	}
	geometry, _ := media.Measure(data) // what could be decoded is upright unless it says otherwise
	return m.Turned(geometry.Orientation), geometry.Orientation > 1, nil
}

// inMark says in which annotation an error is, unless that is nil.
func inMark(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("its annotation %s: %w", path, err)
}

func errSize(picture image.Point, mark string, size image.Point) error {
	return fmt.Errorf("it is %d×%d pixels, and its mask %s is %d×%d", picture.X, picture.Y, mark, size.X, size.Y)
}

// turnOf returns the EXIF orientation that makes a mask of a size fit its picture.
// Some tools show a photograph upright and some as it is stored, and only a quarter
// turn of an oblong leaves a trace of which it was.
func turnOf(size image.Point, mark string, upright bool, picture media.Geometry) (int, error) {
	fitsUpright, fitsStored := size == picture.Upright(), size == picture.Stored
	switch {
	case fitsUpright && (upright || !fitsStored || picture.Orientation == 1):
		return 1, nil
	case fitsUpright:
		return 0, fmt.Errorf("its EXIF orientation (%d) turns or mirrors it, and nothing says whether %s was drawn before or after that: "+
			"if the mask fits the photo as viewers show it, run `mogrify -auto-orient` on the photo, and otherwise `exiftool -Orientation=`",
			picture.Orientation, mark)
	case fitsStored:
		return picture.Orientation, nil
	}
	return 0, errSize(picture.Upright(), mark, size)
}

// isSymmetric reports whether a mask is the same whether it is turned like its picture or not.
func isSymmetric(m *annotation.Raster, picture media.Geometry) bool {
	return picture.Orientation == 1 || m.Size == picture.Upright() && slices.Equal(m.Pix, m.Turned(picture.Orientation).Pix)
}

// align returns a mask as it lies on the upright picture.
func align(m *annotation.Raster, mark string, upright bool, picture media.Geometry) (*annotation.Raster, error) {
	turn, err := turnOf(m.Size, mark, upright || isSymmetric(m, picture), picture)
	return m.Turned(turn), err
}

// lookUp returns the entry of table for the mask's value at each pixel of f, which
// may have been cropped and reduced. A transparent pixel has the entry none.
func lookUp[T any](m *annotation.Raster, mark string, table []T, f *pipeline.Frame, none T) ([]T, error) {
	if m.Size != f.SourceSize() {
		return nil, errSize(f.SourceSize(), mark, m.Size)
	}
	values := sample.Resample(m.Pix, m.Size.X, f.Shown(), image.Pt(f.Image.Width, f.Image.Height))
	entries := make([]T, len(values))
	for i, v := range values {
		entries[i] = table[v]
	}
	for i, opacity := range f.Alpha {
		if opacity == 0 {
			entries[i] = none
		}
	}
	return entries, nil
}
