package media

import (
	"slices"

	"gocv.io/x/gocv"

	"streamcode/pipeline/media/internal/header"
)

// unpremultiply is OpenCV's COLOR_mRGBA2RGBA.
const unpremultiply gocv.ColorConversionCode = 126

func decodeTIFF(p *picture) (gocv.Mat, error) {
	mat, err := p.withOpenCV(header.PlainTIFF(p.data, p.Picture, p.hasInkProfile()), gocv.IMReadUnchanged)
	if err != nil {
		return mat, err
	}
	r := raster{Mat: mat}
	switch {
	case p.hasInkProfile():
		r.convert(gocv.ColorBGRAToRGBA)
		p.fromInks(&r)
	case p.Doubled:
		r.apply(p.pairUp)
	case p.Inverted && r.depth() == gocv.MatTypeCV16U:
		r.apply(gocv.BitwiseNot)
	case p.Alpha && r.Type() == gocv.MatTypeCV8UC4: // libtiff has multiplied the colours by alpha
		r.convert(unpremultiply)
	}
	p.markNoData(&r)
	return r.release()
}

// pairUp turns a picture that header.PlainTIFF has doubled into grey and alpha.
func (p *picture) pairUp(src gocv.Mat, dst *gocv.Mat) error {
	if src.Cols() != 2*p.Width || src.Channels() != 1 {
		return p.errDamaged()
	}
	if p.DeltaRun > 0 {
		if words, err := src.DataPtrUint16(); err == nil {
			accumulate(words, p.Width, p.DeltaRun)
		} else if octets, err := src.DataPtrUint8(); err == nil {
			accumulate(octets, p.Width, p.DeltaRun)
		}
	}
	pairs := src.Reshape(2, 0)
	defer pairs.Close()
	return pairs.CopyTo(dst)
}

// accumulate undoes TIFF's predictor on rows of width pairs, which starts
// afresh every run pairs.
func accumulate[T uint8 | uint16](samples []T, width, run int) {
	for row := range slices.Chunk(samples, 2*width) {
		for part := range slices.Chunk(row, 2*run) {
			for i := 2; i < len(part); i++ {
				part[i] += part[i-2]
			}
		}
	}
}
