package media

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"slices"

	"gocv.io/x/gocv"

	"streamcode/internal/scan"
)

// decoders holds a decoder for each readable format. A decoder returns grey or
// BGR samples of any depth, with alpha last, as stored and at no less than the
// target size. It corrects the header where it has applied part of it already.
var decoders = map[string]func(*picture) (gocv.Mat, error){
	scan.JPEG: decodeJPEG, scan.PNG: decodePNG, scan.TIFF: decodeTIFF, scan.WebP: decodeWebP,
	scan.BMP: decodeBMP, scan.GIF: decodeGIF, scan.PNM: decodePNM,
	scan.HEIC: decodeHEIF, scan.AVIF: decodeHEIF,
}

func decodeJPEG(p *picture) (gocv.Mat, error) {
	if p.DamagedAt > 0 {
		p.data = p.data[:p.DamagedAt]
	}
	if p.Cut || p.DamagedAt > 0 {
		// OpenCV would make up the missing rows. Go's decoder is strict, and
		// tells a file that lacks only its end marker from one that lacks more.
		p.data = slices.Concat(bytes.TrimRight(p.data, "\x00"), []byte{0xff, 0xd9})
		if _, err := jpeg.Decode(bytes.NewReader(p.data)); err != nil {
			return gocv.Mat{}, p.errDamaged()
		}
	}
	if p.hasInkProfile() {
		if mat, ok := decodeInkJPEG(p); ok {
			return mat, nil
		}
	}
	flags := gocv.IMReadIgnoreOrientation
	if p.colour || p.toSRGB(false) != nil {
		flags |= gocv.IMReadAnyColor
	}
	switch min(p.Width/p.target.X, p.Height/p.target.Y) {
	case 1:
	case 2, 3:
		flags |= gocv.IMReadReducedGrayscale2 // the size alone: colour has its own bit
	case 4, 5, 6, 7:
		flags |= gocv.IMReadReducedGrayscale4
	default:
		flags |= gocv.IMReadReducedGrayscale8
	}
	return p.withOpenCV(p.data, flags)
}

func decodePNG(p *picture) (gocv.Mat, error) {
	if p.GreyKey { // which OpenCV ignores
		return p.withGo(png.Decode)
	}
	return p.withOpenCV(p.data, gocv.IMReadUnchanged)
}

func decodeWebP(p *picture) (gocv.Mat, error) {
	if p.Still != nil {
		return p.withOpenCV(p.Still, gocv.IMReadUnchanged)
	}
	return p.withOpenCV(p.data, gocv.IMReadUnchanged)
}

func decodeBMP(p *picture) (gocv.Mat, error) {
	if p.Alpha {
		return p.withOpenCV(p.data, gocv.IMReadUnchanged)
	}
	return p.withOpenCV(p.data, gocv.IMReadColor)
}

func decodeGIF(p *picture) (gocv.Mat, error) { return p.withGo(gif.Decode) }

// decodePNM takes binary samples as they lie, because OpenCV confuses the
// channels of PAM files.
func decodePNM(p *picture) (gocv.Mat, error) {
	if p.Raster == 0 {
		if p.White <= math.MaxUint8 {
			p.White = 0 // OpenCV scales these
		}
		return p.withOpenCV(append(slices.Clip(p.data), '\n'), gocv.IMReadUnchanged)
	}
	depth, sampleSize := gocv.MatTypeCV8U, 1
	if p.White > math.MaxUint8 {
		depth, sampleSize = gocv.MatTypeCV16U, 2
	}
	size := p.Width * p.Height * p.Planes * sampleSize
	if p.Cut = len(p.data)-p.Raster < size; p.Cut {
		return gocv.Mat{}, p.errDamaged()
	}
	samples := slices.Clone(p.data[p.Raster:][:size])
	if sampleSize == 2 {
		for sample := range slices.Chunk(samples, 2) {
			binary.NativeEndian.PutUint16(sample, binary.BigEndian.Uint16(sample))
		}
	}
	return p.fromRGB(matType(depth, p.Planes), samples)
}

func (p *picture) withOpenCV(data []byte, flags gocv.IMReadFlag) (gocv.Mat, error) {
	// GoCV's error is one variable for all threads, so it may be another's.
	mat, _ := gocv.IMDecode(data, flags)
	if mat.Empty() {
		mat.Close()
		return gocv.Mat{}, p.errDamaged()
	}
	return mat, nil
}

func (p *picture) withGo(decode func(io.Reader) (image.Image, error)) (gocv.Mat, error) {
	img, err := decode(bytes.NewReader(p.data))
	if err != nil {
		return gocv.Mat{}, p.errDamaged()
	}
	canvas := image.NewNRGBA(image.Rect(0, 0, p.Width, p.Height))
	draw.Draw(canvas, img.Bounds(), img, img.Bounds().Min, draw.Src)
	return p.fromRGB(gocv.MatTypeCV8UC4, canvas.Pix)
}

// fromRGB copies samples that are grey or RGB, with or without alpha.
func (p *picture) fromRGB(kind gocv.MatType, samples []byte) (gocv.Mat, error) {
	r := wrap(image.Pt(p.Width, p.Height), kind, samples)
	switch r.Channels() {
	case 3:
		r.convert(gocv.ColorBGRToRGB)
	case 4:
		r.convert(gocv.ColorBGRAToRGBA)
	default:
		r.apply(func(src gocv.Mat, dst *gocv.Mat) error { return src.CopyTo(dst) })
	}
	return r.release()
}
