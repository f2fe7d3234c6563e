package media

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/pipeline/media/internal/icc"
)

// fixed returns numbers as a profile stores them.
func fixed(values ...float64) (data []byte) {
	for _, v := range values {
		data = binary.BigEndian.AppendUint32(data, uint32(int32(math.Round(v*65536))))
	}
	return data
}

func xyz(x, y, z float64) []byte { return append([]byte("XYZ \x00\x00\x00\x00"), fixed(x, y, z)...) }

func gammaCurve(gamma float64) []byte {
	return append([]byte("para\x00\x00\x00\x00\x00\x00\x00\x00"), fixed(gamma)...)
}

var sRGBCurve = append([]byte("para\x00\x00\x00\x00\x00\x03\x00\x00"), fixed(2.4, 1/1.055, 0.055/1.055, 1/12.92, 0.04045)...)

// profile assembles an ICC profile. spaces names its class, its own space and its connection space.
func profile(spaces string, tags map[string][]byte) []byte {
	be := binary.BigEndian
	tags["wtpt"] = xyz(0.9642, 1, 0.8249)
	data := make([]byte, 128)
	copy(data[8:], "\x04\x20\x00\x00"+spaces)
	copy(data[36:], "acsp")
	copy(data[68:], tags["wtpt"][8:])
	data = be.AppendUint32(data, uint32(len(tags)))
	var body []byte
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		data = be.AppendUint32(append(data, name...), uint32(132+12*len(tags)+len(body)))
		data = be.AppendUint32(data, uint32(len(tags[name])))
		body = append(body, tags[name]...)
	}
	data = append(data, body...)
	be.PutUint32(data, uint32(len(data)))
	return data
}

func rgbProfile(curve, red, green, blue []byte) []byte {
	return profile("mntrRGB XYZ ", map[string][]byte{"rXYZ": red, "gXYZ": green, "bXYZ": blue, "rTRC": curve, "gTRC": curve, "bTRC": curve})
}

func proPhoto(gamma float64) []byte {
	return rgbProfile(gammaCurve(gamma), xyz(0.7977, 0.2880, 0), xyz(0.1352, 0.7119, 0), xyz(0.0313, 0.0001, 0.8249))
}

// pressProfile has inks that are paler and duller than ideal ones.
func pressProfile() []byte {
	ramp := make([]byte, 256)
	for i := range ramp {
		ramp[i] = byte(i)
	}
	table := slices.Concat([]byte("mft1\x00\x00\x00\x00\x04\x03\x02\x00"), fixed(1, 0, 0, 0, 1, 0, 0, 0, 1), bytes.Repeat(ramp, 4))
	for corner := range 16 {
		c, m, y, k := corner>>3, corner>>2&1, corner>>1&1, corner&1
		table = append(table, byte((255-60*c-70*m-20*y)/(1+9*k)), byte(128+(40*m-30*c-10*y)*(1-k)), byte(128+(50*y-35*c-15*m)*(1-k)))
	}
	return profile("scnrCMYKLab ", map[string][]byte{"A2B0": append(table, bytes.Repeat(ramp, 3)...)})
}

var profiles = map[string][]byte{
	"srgb.icc":     rgbProfile(sRGBCurve, xyz(0.4361, 0.2225, 0.0139), xyz(0.3851, 0.7169, 0.0971), xyz(0.1431, 0.0606, 0.7141)),
	"p3.icc":       rgbProfile(sRGBCurve, xyz(0.5151, 0.2412, -0.0011), xyz(0.2920, 0.6922, 0.0419), xyz(0.1571, 0.0666, 0.7841)),
	"adobe.icc":    rgbProfile(gammaCurve(2.2), xyz(0.6097, 0.3111, 0.0195), xyz(0.2053, 0.6257, 0.0609), xyz(0.1492, 0.0632, 0.7446)),
	"prophoto.icc": proPhoto(1.8),
	"linear.icc":   proPhoto(1),
	"grey.icc":     profile("mntrGRAYXYZ ", map[string][]byte{"kTRC": sRGBCurve}),
	"grey18.icc":   profile("mntrGRAYXYZ ", map[string][]byte{"kTRC": gammaCurve(1.8)}),
	"press.icc":    pressProfile(),
}

func inColourStudio(t testing.TB) {
	inStudio(t)
	for name, data := range profiles {
		save(t, name, data)
	}
}

// requireScene checks a file in colour and in grey.
func requireScene(t *testing.T, path string, tolerance float64) {
	t.Helper()
	requireAlike(t, scene(), &read(t, path, Options{Colour: true}).Image, tolerance)
	requireAlike(t, greyScene(t), &read(t, path, Options{}).Image, tolerance)
}

func TestProfilesAreApplied(t *testing.T) {
	inColourStudio(t)
	for _, recipe := range []string{
		"p3.icc a.png", "adobe.icc a.png", "prophoto.icc a.png", "prophoto.icc PNG32:a.png", "prophoto.icc a.tif",
		"prophoto.icc -quality 100 a.jpg", "prophoto.icc -define webp:lossless=true a.webp",
		"prophoto.icc PNG48:a.png", "linear.icc -depth 16 a.tif", "linear.icc -depth 32 -define quantum:format=floating-point -compress zip a.tif",
	} {
		t.Run(recipe, func(t *testing.T) { requireScene(t, convert(t, "-profile srgb.icc -profile "+recipe), 1.2) })
	}
	large := convert(t, "-scale 300% -profile srgb.icc -profile prophoto.icc a.png")
	requireAlike(t, scene(), &read(t, large, Options{Colour: true, Preprocessing: models.Preprocessing{MaxSide: sceneWidth}}).Image, 1.2)

	for _, recipe := range []string{"a.png", "-quality 100 a.jpg", "-depth 16 a.tif", "-alpha set -define png:color-type=4 a.png"} {
		t.Run("grey "+recipe, func(t *testing.T) {
			path := convert(t, "-grayscale Rec601Luma -profile grey.icc -profile grey18.icc "+recipe)
			requireAlike(t, greyScene(t), &read(t, path, Options{}).Image, 1.2)
		})
	}
}

func TestInksAreThoseOfTheProfile(t *testing.T) {
	inColourStudio(t)
	for _, recipe := range []string{"-quality 100 a.jpg", "a.tif"} {
		path := convert(t, "-colorspace CMYK -profile press.icc "+recipe)
		run(t, "convert "+path+" -profile srgb.icc -strip PNG24:want.png")
		want := &read(t, "want.png", Options{Colour: true}).Image
		require.Greater(t, meanDifference(scene().Pix, want.Pix), 8.0)
		requireAlike(t, want, &read(t, path, Options{Colour: true}).Image, 2.5)
	}
}

func TestSpacesThatAreNamedWithoutAProfile(t *testing.T) {
	inColourStudio(t)
	convert(t, "-profile srgb.icc -profile adobe.icc -strip -quality 100 camera.jpg")
	run(t, "exiftool -q -ColorSpace#=65535 -InteropIndex#=R03 camera.jpg")
	requireScene(t, "camera.jpg", 1.2)

	p3 := content(t, convert(t, "-profile srgb.icc -profile p3.icc -strip p3.png"))
	save(t, "a.png", p3[:pngHeaderEnd], pngChunk("cICP", []byte{12, 13, 0, 1}), p3[pngHeaderEnd:])
	requireScene(t, "a.png", 1.2)

	for transfer, code := range map[string]byte{"smpte2084": 16, "arib-std-b67": 18} {
		ffmpeg(t, "-i scene.png -vf format=gbrp16le,zscale=tin=iec61966-2-1:pin=bt709:t="+transfer+":p=bt2020:npl=203 -pix_fmt rgb48be hdr.png")
		run(t, "mogrify -strip -define png:bit-depth=16 hdr.png")
		hdr := content(t, "hdr.png")
		save(t, "a.png", hdr[:pngHeaderEnd], pngChunk("cICP", []byte{9, code, 0, 1}), hdr[pngHeaderEnd:])
		requireScene(t, "a.png", 2)
	}
}

func TestColoursOfHEIF(t *testing.T) {
	inColourStudio(t)
	run(t, "heif-enc -q 95 -o a.heic "+convert(t, "-profile srgb.icc -profile prophoto.icc a.png"))
	requireScene(t, "a.heic", 2)
	ffmpeg(t, "-i "+convert(t, "-profile srgb.icc -profile p3.icc -strip a.png")+
		" -pix_fmt yuv444p -color_range pc -colorspace smpte170m -vf scale=out_range=pc -color_primaries smpte432 -color_trc iec61966-2-1 -crf 2 -cpu-used 8 a.avif")
	requireScene(t, "a.avif", 1.5)
}

// withProfile puts a profile into a JPEG file, in two parts and the later one first.
func withProfile(jpg, profile []byte) []byte {
	part := func(number byte, data []byte) []byte {
		return slices.Concat(binary.BigEndian.AppendUint16([]byte{0xff, 0xe2}, uint16(16+len(data))), []byte("ICC_PROFILE\x00"), []byte{number, 2}, data)
	}
	return slices.Concat(jpg[:2], part(2, profile[len(profile)/2:]), part(1, profile[:len(profile)/2]), jpg[2:])
}

func TestSRGBAndFlawedProfilesChangeNothing(t *testing.T) {
	inStudio(t)
	jpg, wide := content(t, convert(t, "a.jpg")), profiles["prophoto.icc"]
	decode := func(data []byte) []byte {
		var f pipeline.Frame
		require.NoError(t, DecodePicture(data, Options{Colour: true}, &f))
		return f.Image.Pix
	}
	plain := decode(jpg)
	assert.False(t, bytes.Equal(plain, decode(withProfile(jpg, wide))))
	for name, data := range map[string][]byte{
		"sRGB": profiles["srgb.icc"], "grey": profiles["grey18.icc"], "CMYK": profiles["press.icc"],
		"cut short": wide[:200], "zeros": make([]byte, 500),
		"all black": rgbProfile(sRGBCurve, xyz(0, 0, 0), xyz(0, 0, 0), xyz(0, 0, 0)), "all white": proPhoto(0),
	} {
		assert.True(t, bytes.Equal(plain, decode(withProfile(jpg, data))), name)
	}
	assert.Nil(t, icc.ToSRGB(icc.Space{Profile: profiles["srgb.icc"]}, icc.Layout{Channels: 3}), "sRGB costs nothing")

	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		damaged := bytes.Clone(wide)
		damaged[random.IntN(len(damaged))] = byte(random.IntN(256))
		assert.Len(t, decode(withProfile(jpg, damaged)), len(plain))
	}
}

func BenchmarkProfiles(b *testing.B) {
	inStudio(b)
	jpg := content(b, convert(b, "-scale 1920x1080! -attenuate 0.3 +noise Uniform a.jpg"))
	for name, data := range map[string][]byte{
		"none": jpg, "sRGB": withProfile(jpg, profiles["srgb.icc"]), "P3": withProfile(jpg, profiles["p3.icc"]),
	} {
		b.Run(name, func(b *testing.B) {
			var f pipeline.Frame
			for b.Loop() {
				require.NoError(b, DecodePicture(data, Options{Colour: true}, &f))
			}
		})
	}
}
