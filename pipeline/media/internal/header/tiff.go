package header

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"streamcode/internal/scan"
)

// TIFF tags.
const (
	tagSubfileType      = 254
	tagWidth            = 256
	tagHeight           = 257
	tagBits             = 258
	tagPhotometric      = 262
	tagOrientation      = 274
	tagSamples          = 277
	tagMaxSample        = 281
	tagPlanar           = 284
	tagPredictor        = 317
	tagTileWidth        = 322
	tagSubIFDs          = 330
	tagExtraSamples     = 338
	tagXMP              = 700
	tagIPTC             = 33723
	tagEXIF             = 34665
	tagProfile          = 34675
	tagInteroperability = 40965
	tagNoData           = 42113 // GDAL's
	tagDNGVersion       = 50706
	tagUnused           = 65000
)

// Values of tags.
const (
	whiteIsZero, blackIsZero, photometricRGB = 0, 1, 2
	photometricPalette, photometricCMYK      = 3, 5

	separatePlanes = 2
	differenced    = 2
)

// maxBands is the most that OpenCV reads.
const maxBands = 4

func parseTIFF(data []byte) (Picture, error) {
	tags := openTIFF(data).firstDirectory()
	_, dng := tags[tagDNGVersion]
	_, nested := tags[tagSubIFDs]
	if dng || nested && tags[tagSubfileType].value&1 != 0 { // a preview, with the sensor's data beneath
		return Picture{}, scan.Format{Kind: scan.Picture, Name: scan.RAW}.Unsupported()
	}
	depth, samples := tags[tagBits].value, tags[tagSamples].value
	photometric, declared := tags[tagPhotometric]
	planar := samples > 1 && tags[tagPlanar].value == separatePlanes
	p := Picture{
		Width:       tags[tagWidth].value,
		Height:      tags[tagHeight].value,
		Orientation: tags[tagOrientation].value,
		Alpha:       tags[tagExtraSamples].value != 0,
		Inverted:    depth > 8 && declared && photometric.value == whiteIsZero,
		Doubled:     samples == 2 && photometric.value == blackIsZero && !planar && (depth == 8 || depth == 16),
		Profile:     tags[tagProfile].all,
		Inks:        3,
	}
	p.Bands = samples >= 3 && photometric.value == blackIsZero && !p.Alpha
	switch {
	case photometric.value <= blackIsZero && !p.Bands:
		p.Inks = 1
	case photometric.value == photometricCMYK:
		p.Inks = 4
	}
	// OpenCV delivers the others' samples changed.
	if asStored := depth%8 == 0 && photometric.value != whiteIsZero && photometric.value != photometricPalette; asStored {
		if value, err := strconv.ParseFloat(tags[tagNoData].text(), 64); err == nil {
			p.NoData = &value
		}
	}
	if p.Doubled && tags[tagPredictor].value == differenced {
		p.DeltaRun = cmp.Or(tags[tagTileWidth].value, p.Width)
	}
	switch brightest := tags[tagMaxSample].value; {
	case samples > maxBands, samples == 2 && depth > 16:
		return p, fmt.Errorf("the TIFF has %d bands, and it does not say which to look at: export one band or three, as with gdal_translate -b 1", samples)
	case depth > 8 && (planar || photometric.value > photometricRGB):
		return p, errors.New("TIFF files of over 8 bits must be grey or interleaved RGB: export it so")
	case depth > 8 && depth < 16: // packed samples, which OpenCV shifts up
		p.White = math.MaxUint16
	case depth == 16 && brightest > math.MaxUint8:
		// Some writers store the brightest pixel here, so round up to a usual depth.
		p.Bits = min(16, max(10, (bits.Len(uint(brightest))+1)&^1))
	}
	return p, nil
}

// PlainTIFF returns a TIFF file in a form that every OpenCV reads as stored:
// without an orientation, which only some apply, and with grey and alpha as one
// picture of twice the width, since all drop that alpha. With rawInks, CMYK
// samples pass as RGB and alpha, which OpenCV would otherwise convert.
func PlainTIFF(data []byte, p Picture, rawInks bool) []byte {
	asRGB := p.Bands || rawInks
	if p.Orientation <= 1 && !p.Doubled && !asRGB {
		return data
	}
	data = bytes.Clone(data)
	tags := openTIFF(data).firstDirectory()
	put := func(word []byte, value int) {
		for i := range word {
			word[i] = byte(value >> (8 * i))
		}
		if data[0] == 'M' {
			slices.Reverse(word)
		}
	}
	put(tags[tagOrientation].first, 1)
	if p.Doubled {
		put(tags[tagWidth].first, 2*p.Width)
		put(tags[tagTileWidth].first, 2*tags[tagTileWidth].value)
		put(tags[tagSamples].first, 1)
		put(tags[tagPredictor].first, 1)
	}
	if asRGB {
		put(tags[tagPhotometric].first, photometricRGB)
		put(tags[tagExtraSamples].tag, tagUnused)
	}
	return data
}

// exifOrientation returns the orientation in an EXIF block, or 0.
func exifOrientation(exif []byte) int { return openTIFF(exif).firstDirectory()[tagOrientation].value }

// exifSaysAdobeRGB looks for the mark of DCF's optional colour space.
func exifSaysAdobeRGB(exif []byte) bool {
	const tagIndex = 1
	file := openTIFF(exif)
	camera := file.directory(file.firstDirectory()[tagEXIF].value)
	return file.directory(camera[tagInteroperability].value)[tagIndex].text() == "R03"
}
