package icc

// #include <lcms2.h>
import "C"

import "math"

// CodePoints name a colour space by the numbers of ITU-T H.273, as HEIF's nclx
// box and PNG's cICP chunk do. A number that is not known here stands for sRGB's.
type CodePoints struct{ Primaries, Transfer int }

// AdobeRGB has no numbers in H.273, so it takes some that are out of its range.
var (
	sRGB     = CodePoints{Primaries: 1, Transfer: 13}
	AdobeRGB = CodePoints{Primaries: 256, Transfer: 4}
)

// chromaticities holds x and y of red, green, blue and white.
var chromaticities = map[int][8]C.double{
	1:   {0.640, 0.330, 0.300, 0.600, 0.150, 0.060, 0.3127, 0.3290}, // sRGB and BT.709
	9:   {0.708, 0.292, 0.170, 0.797, 0.131, 0.046, 0.3127, 0.3290}, // BT.2020
	11:  {0.680, 0.320, 0.265, 0.690, 0.150, 0.060, 0.3140, 0.3510}, // DCI P3
	12:  {0.680, 0.320, 0.265, 0.690, 0.150, 0.060, 0.3127, 0.3290}, // Display P3
	256: {0.640, 0.330, 0.210, 0.710, 0.150, 0.060, 0.3127, 0.3290}, // Adobe RGB
}

// referenceWhite is the brightness of paper in an HDR picture, in cd/m², after BT.2408.
const referenceWhite = 203

// light returns the light that a sample from 0 to 1 stands for, with white at 1.
// Viewers show the curves of BT.601, BT.709 and BT.2020 as that of sRGB.
func (c CodePoints) light(v float64) float64 {
	switch c.Transfer {
	case 4:
		return math.Pow(v, 2.2)
	case 5:
		return math.Pow(v, 2.8)
	case 8:
		return v
	case 16: // PQ
		p := math.Pow(v, 1/78.84375)
		return 10000 / referenceWhite * math.Pow(max(p-0.8359375, 0)/(18.8515625-18.6875*p), 1/0.1593017578125)
	case 17:
		return math.Pow(v, 2.6)
	case 18: // HLG, on a display of 1000 cd/m²
		scene := v * v / 3
		if v > 0.5 {
			scene = (math.Exp((v-0.55991073)/0.17883277) + 0.28466892) / 12
		}
		return 1000.0 / referenceWhite * math.Pow(scene, 1.2)
	}
	if v <= 0.04045 {
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}

// curve returns the transfer function. The caller frees it.
func (c CodePoints) curve() *C.cmsToneCurve {
	if c.Transfer == sRGB.Transfer { // as a formula, which has an exact inverse
		const piecewise = 4
		parameters := [...]C.double{2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045}
		return C.cmsBuildParametricToneCurve(nil, piecewise, &parameters[0])
	}
	var table [4096]C.cmsUInt16Number
	for i := range table {
		table[i] = C.cmsUInt16Number(math.Round(math.MaxUint16 * min(c.light(float64(i)/float64(len(table)-1)), 1)))
	}
	return C.cmsBuildTabulatedToneCurve16(nil, C.cmsUInt32Number(len(table)), &table[0])
}

// profile returns a grey or an RGB profile. The caller closes it.
func (c CodePoints) profile(channels int) C.cmsHPROFILE {
	xy, known := chromaticities[c.Primaries]
	if !known {
		xy = chromaticities[sRGB.Primaries]
	}
	colour := func(i int) C.cmsCIExyY { return C.cmsCIExyY{x: xy[2*i], y: xy[2*i+1], Y: 1} }
	primaries, white := C.cmsCIExyYTRIPLE{Red: colour(0), Green: colour(1), Blue: colour(2)}, colour(3)
	curve := c.curve()
	defer C.cmsFreeToneCurve(curve)
	if channels == 1 {
		return C.cmsCreateGrayProfile(C.cmsD50_xyY(), curve)
	}
	curves := [...]*C.cmsToneCurve{curve, curve, curve}
	return C.cmsCreateRGBProfile(&white, &primaries, &curves[0])
}
