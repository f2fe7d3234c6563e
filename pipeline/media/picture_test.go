package media

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
)

func read(t testing.TB, path string, o Options) *pipeline.Frame {
	t.Helper()
	f := new(pipeline.Frame)
	require.NoError(t, ReadPicture(path, o, f))
	return f
}

// convert makes a file from the scene. recipe is ImageMagick's options, ending
// in the file's name.
func convert(t testing.TB, recipe string) (path string) {
	t.Helper()
	run(t, "convert scene.png "+recipe)
	return recipe[strings.LastIndexAny(recipe, " :")+1:]
}

func TestEveryKindOfFileShowsTheSameScene(t *testing.T) {
	inStudio(t)
	const grey = "-grayscale Rec601Luma "
	for _, recipe := range []string{
		"a.jpg", "-interlace Plane a.jpg", "-colorspace CMYK a.jpg", grey + "a.jpg", "PNG:wrong.jpg",
		"PNG8:a.png", "PNG32:a.png", "PNG48:a.png", "PNG64:a.png", "-interlace PNG a.png",
		grey + "a.png", grey + "-define png:color-type=4 a.png",
		"a.tif", "TIFF64:a.tif", "-define tiff:endian=msb -depth 16 a.tif", "-colorspace CMYK a.tif", "-alpha set a.tif",
		"-type Palette a.tif", "-compress JPEG a.tif", "-interlace Plane a.tif", "-define tiff:tile-geometry=32x32 a.tif",
		"-depth 32 -define quantum:format=floating-point -compress zip a.tif", "-depth 16 -evaluate divide 16 a.tif",
		grey + "-depth 12 a.tif", grey + "-alpha set a.tif", "-depth 16 -alpha set a.tif",
		grey + "-alpha set -depth 16 -define tiff:tile-geometry=32x32 -define tiff:endian=msb a.tif", grey + "-alpha set -compress none a.tif",
		"a.webp", "-define webp:lossless=true a.webp", "( +clone -negate ) a.webp",
		"a.bmp", "BMP2:a.bmp", "BMP3:a.bmp", "-alpha set a.bmp", "-type Palette a.bmp",
		"a.gif", "( +clone -negate ) a.gif",
		"a.ppm", "-depth 16 a.ppm", "-depth 10 a.ppm", "-compress none a.ppm",
		"-depth 10 -compress none a.ppm", grey + "a.pgm", "a.pam", "-alpha set a.pam",
	} {
		t.Run(recipe, func(t *testing.T) {
			path := convert(t, recipe)
			f := read(t, path, Options{})
			requireAlike(t, greyScene(t), &f.Image, 2.5)
			assert.Nil(t, f.Alpha)
			if !strings.HasPrefix(recipe, grey) {
				requireAlike(t, scene(), &read(t, path, Options{Colour: true}).Image, 3)
			}
		})
	}
}

func TestTIFFWhoseZeroIsWhite(t *testing.T) {
	inStudio(t)
	const photometric = "\x06\x01\x03\x00\x01\x00\x00\x00"
	for _, depth := range []string{"8", "16"} {
		negative := content(t, convert(t, "-grayscale Rec601Luma -negate -define tiff:endian=lsb -depth "+depth+" a.tif"))
		save(t, "a.tif", bytes.Replace(negative, []byte(photometric+"\x01"), []byte(photometric+"\x00"), 1))
		requireAlike(t, greyScene(t), &read(t, "a.tif", Options{}).Image, 1)
	}
}

func TestPNMIsScaledByItsMaximum(t *testing.T) {
	for head, sample := range map[string]string{
		"P5 32 32 15\n": "\x05", "P2 32 32 15\n": "5 ", "P5 32 32 1023\n": "\x01\x55", "P2 32 32 1023\n": "341 ",
	} {
		var f pipeline.Frame
		require.NoError(t, DecodePicture([]byte(head+strings.Repeat(sample, 32*32)), Options{}, &f))
		assert.EqualValues(t, 85, f.Image.Pix[0], head)
	}
}

func TestHEIC(t *testing.T) {
	inStudio(t)
	for _, options := range []string{"scene.png", "-b 10 " + convert(t, "PNG48:deep.png")} {
		run(t, "heif-enc -q 90 -o a.heic "+options)
		requireAlike(t, scene(), &read(t, "a.heic", Options{Colour: true}).Image, 3)
	}
	cutShort(t, "a.heic")
	err := ReadPicture("a.heic", Options{}, new(pipeline.Frame))
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "\n")
	assert.Regexp(t, "copy it again|export it as JPEG", err)
}

func TestTransparencyIsKept(t *testing.T) {
	inStudio(t)
	const hide = "-alpha set -channel A -fx i<48 +channel "
	want := bytes.Repeat(slices.Concat(bytes.Repeat([]byte{0xff}, 48), make([]byte, 48)), sceneHeight)
	for _, recipe := range []string{
		"PNG32:a.png", "PNG64:a.png", "PNG8:a.png", "-colorspace Gray -define png:color-type=4 a.png",
		"-colorspace Gray -background black -alpha background -define png:color-type=0 a.png",
		"-background black -alpha background -define png:color-type=2 a.png",
		"a.tif", "-depth 16 a.tif", "-colorspace Gray a.tif", "-colorspace Gray -depth 16 a.tif",
		"a.webp", "a.gif", "a.bmp", "a.pam", "-colorspace Gray a.pam",
	} {
		t.Run(recipe, func(t *testing.T) {
			assert.True(t, bytes.Equal(want, read(t, convert(t, hide+recipe), Options{}).Alpha))
		})
	}
	f := read(t, "a.png", Options{Preprocessing: models.Preprocessing{MaxSide: 48}})
	assert.Len(t, f.Alpha, len(f.Image.Pix))
}

func TestTranslucentPixelsKeepTheirColour(t *testing.T) {
	inStudio(t)
	for _, recipe := range []string{"a.png", "a.tif", "-define tiff:alpha=associated a.tif", "-depth 16 a.tif"} {
		t.Run(recipe, func(t *testing.T) {
			path := convert(t, "-alpha set -channel A -evaluate set 50% +channel "+recipe)
			requireAlike(t, scene(), &read(t, path, Options{Colour: true}).Image, 2)
		})
	}
}

func pngChunk(name string, body []byte) []byte {
	chunk := slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(body))), []byte(name), body)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
}

const pngHeaderEnd = 33

func TestPicturesComeOutUpright(t *testing.T) {
	inStudio(t)
	for i, stored := range []struct{ name, turn string }{
		{"TopLeft", ""}, {"TopRight", "-flop"}, {"BottomRight", "-rotate 180"}, {"BottomLeft", "-flip"},
		{"LeftTop", "-transpose"}, {"RightTop", "-rotate 270"}, {"RightBottom", "-transverse"}, {"LeftBottom", "-rotate 90"},
	} {
		exif := fmt.Appendf(nil, "MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00%c\x00\x00\x00\x00\x00\x00", i+1)
		jpg, png := content(t, convert(t, stored.turn+" a.jpg")), content(t, convert(t, stored.turn+" +repage a.png"))
		save(t, "a.jpg", jpg[:2], []byte{0xff, 0xe1, 0, byte(len(exif) + 8)}, []byte("Exif\x00\x00"), exif, jpg[2:])
		save(t, "a.png", png[:pngHeaderEnd], pngChunk("eXIf", exif), png[pngHeaderEnd:])
		run(t, "convert a.jpg a.webp")
		convert(t, stored.turn+" +repage -orient "+stored.name+" a.tif")
		for _, path := range []string{"a.jpg", "a.png", "a.webp", "a.tif"} {
			t.Run(stored.name+path, func(t *testing.T) {
				f := read(t, path, Options{})
				requireAlike(t, greyScene(t), &f.Image, 2.5)
				assert.Equal(t, image.Pt(sceneWidth, sceneHeight), image.Pt(f.Width, f.Height))
			})
		}
	}
}

func TestDepthOfSixteenBitFiles(t *testing.T) {
	inStudio(t)
	for _, c := range []struct {
		name                    string
		value, sBIT, bits, want int
	}{
		{"12 bits by default", 2048, 0, 0, 128},
		{"white, rounded up", 4096, 0, 0, 255},
		{"16 bits", 8224, 0, 0, 32},
		{"as told", 512, 0, 10, 128},
		{"dark, as told", 2048, 0, 16, 8},
		{"dark, and widened from 8 bits", 2056, 0, 0, 8},
		{"too deep for what was told", 8224, 0, 10, 32},
		{"declared", 512, 10, 14, 128},
		{"declared, and scaled up", 32896, 10, 0, 128},
	} {
		run(t, fmt.Sprintf("convert -size 32x32 xc:#%04[1]x%04[1]x%04[1]x -define png:color-type=0 -define png:bit-depth=16 a.png", c.value))
		if data := content(t, "a.png"); c.sBIT != 0 {
			save(t, "a.png", data[:pngHeaderEnd], pngChunk("sBIT", []byte{byte(c.sBIT)}), data[pngHeaderEnd:])
		}
		assert.EqualValues(t, c.want, read(t, "a.png", Options{Bits: c.bits}).Image.Pix[0], c.name)
	}
}

func TestPicturesCutShortAreRefused(t *testing.T) {
	inStudio(t)
	for _, recipe := range []string{
		"a.jpg", "-interlace Plane a.jpg", "a.png", "a.tif", "a.webp", "a.bmp", "a.gif", "a.ppm", "-compress none a.ppm",
	} {
		path := convert(t, recipe)
		cutShort(t, path)
		assert.Regexp(t, "ends before|cut short", ReadPicture(path, Options{}, new(pipeline.Frame)), recipe)
	}
}

func TestJPEGEndings(t *testing.T) {
	inStudio(t)
	data := content(t, convert(t, "a.jpg"))
	var f pipeline.Frame
	assert.NoError(t, DecodePicture(data[:len(data)-2], Options{}, &f), "only the end marker is missing")
	assert.NoError(t, DecodePicture(slices.Concat(data, data[:200]), Options{}, &f), "more follows the picture")
	assert.Error(t, DecodePicture(slices.Concat(data[:len(data)/2], make([]byte, len(data))), Options{}, &f), "zeros fill the rest")
}

func TestDamageWithinAJPEG(t *testing.T) {
	inStudio(t)
	random := rand.NewChaCha8([32]byte{})
	for _, options := range []string{"", "-define jpeg:optimize-coding=false "} {
		data := content(t, convert(t, options+"-scale 400% -seed 1 +noise Gaussian a.jpg"))
		end, other := len(data)-2, make([]byte, 2048)
		_, _ = random.Read(other)
		var f pipeline.Frame
		for _, sector := range [][]byte{make([]byte, 512), other} {
			damaged := bytes.Clone(data)
			copy(damaged[len(data)/2:], sector)
			assert.Regexp(t, "damaged|ends before", DecodePicture(damaged, Options{}, &f))
		}
		assert.NoError(t, DecodePicture(slices.Concat(data[:end], make([]byte, 4096), data[end:]), Options{}, &f), "padding")
		assert.NoError(t, DecodePicture(slices.Concat(data[:end], []byte{1, 0xff, 2, 3}, data[end:]), Options{}, &f), "litter")
	}
	flat := content(t, convert(t, "-background gray -gravity center -extent 2000x2000 a.jpg"))
	require.Contains(t, string(flat), strings.Repeat("\x00", 1024))
	assert.NoError(t, DecodePicture(flat, Options{}, new(pipeline.Frame)), "a flat area may be coded as zeros")
}

func TestRefusalsNameTheCause(t *testing.T) {
	inStudio(t)
	giant := content(t, "scene.png")
	copy(giant[16:], "\x00\x00\x9c\x40\x00\x00\x9c\x40")
	for want, data := range map[string][]byte{
		"40000×40000 pixels is over the limit of 268 megapixels": giant,
		"smaller than a block":    content(t, convert(t, "-crop 20x40+0+0 a.png")),
		"the file is empty":       nil,
		"camera RAW":              []byte("II*\x00\x10\x00\x00\x00CR\x02\x00"),
		"grey or interleaved RGB": content(t, convert(t, "-colorspace CMYK -depth 16 a.tif")),
		"JPEG XL":                 []byte("\xff\x0a\x00"),
		"no picture or video":     []byte("<html>"),
		"PNG header is damaged":   giant[:20],
	} {
		assert.ErrorContains(t, DecodePicture(data, Options{}, new(pipeline.Frame)), want)
	}
}

func TestLargePicturesAreReduced(t *testing.T) {
	inStudio(t)
	for _, recipe := range []string{"-scale 200% a.jpg", "-scale 300% a.jpg", "-scale 500% a.jpg", "-scale 900% a.jpg", "-scale 300% a.png"} {
		f := read(t, convert(t, recipe), Options{Colour: true, Preprocessing: models.Preprocessing{MaxSide: sceneWidth}})
		requireAlike(t, scene(), &f.Image, 2)
		assert.Greater(t, f.Width, sceneWidth)
	}
	assert.Equal(t, plugins.Grid{Width: 48, Height: 32}, read(t, "scene.png", Options{Preprocessing: models.Preprocessing{MaxSide: 10}}).Image.Grid())
	assert.Equal(t, scene().Grid(), read(t, "scene.png", Options{Preprocessing: models.Preprocessing{MaxSide: 500}}).Image.Grid())
}

func BenchmarkDecodeJPEG(b *testing.B) {
	inStudio(b)
	data := content(b, convert(b, "-scale 4000x3000! -attenuate 0.3 +noise Uniform a.jpg"))
	for _, side := range []int{0, 1024} {
		b.Run(fmt.Sprint("12MP/side=", side), func(b *testing.B) {
			var f pipeline.Frame
			for b.Loop() {
				require.NoError(b, DecodePicture(data, Options{Preprocessing: models.Preprocessing{MaxSide: side}}, &f))
			}
		})
	}
}
