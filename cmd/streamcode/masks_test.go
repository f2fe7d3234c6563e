package main

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/texture"
	"streamcode/plugins"
)

// scenes writes marked pictures in which the class right begins at x = 112 and
// the top row is not marked.
func (w workshop) scenes(folder string, pictures int) {
	w.write(folder+"/classes.txt", "left\nright<b>\n")
	for i := range pictures {
		seed := uint64(100*len(folder) + i)
		both, right := texture.Draw(0, 256, 96, seed), texture.Draw(1, 144, 96, seed)
		texture.Paste(&both, &right, 112, 0)
		pix := bytes.Repeat(append(make([]byte, 112), bytes.Repeat([]byte{1}, 144)...), 96)
		copy(pix, bytes.Repeat([]byte{255}, 256))
		w.grey(fmt.Sprintf("%s/images/%d.png", folder, i), both)
		w.grey(fmt.Sprintf("%s/masks/%d.png", folder, i), plugins.Image{Format: plugins.Grey, Width: 256, Height: 96, Pix: pix})
	}
}

func (w workshop) mask(path string) *image.Paletted {
	img, err := png.Decode(strings.NewReader(w.read(path)))
	require.NoError(w, err)
	return img.(*image.Paletted)
}

func TestMarkedPicturesAreScoredByTheirMasks(t *testing.T) {
	w := newWorkshop(t, 0)
	w.scenes("set/train", 4)
	w.scenes("set/val", 2)
	heldOut, _ := w.expect(exitOK, "train set --preset fast --out m")
	report := w.evaluate("set/val --model m --report page.html")[0]
	assert.Equal(t, 2, report.Pictures)
	assert.Contains(t, heldOut, "mean IoU over the pixels of 2 validation pictures")
	var trained float64
	_, err := fmt.Sscanf(heldOut, "Held-out score: %f", &trained)
	require.NoError(t, err)
	assert.InDelta(t, *report.MeanIoU, trained, 0.06)

	w.expect(exitOK, "label set/val/images --model m --masks out")
	assert.Equal(t, "left\nright<b>\n", w.read("out/classes.txt"))
	var both, either [2]float64
	for _, name := range []string{"out/0.png", "out/1.png"} {
		for i, answer := range w.mask(name).Pix[256:] {
			truth := min(i%256/112, 1)
			either[truth]++
			if int(answer) == truth {
				both[truth]++
			} else if answer != 255 {
				either[answer]++
			}
		}
	}
	assert.InDelta(t, 100*both[0]/either[0], *report.Classes[0].IoU, 0.01)
	assert.InDelta(t, 50*(both[0]/either[0]+both[1]/either[1]), *report.MeanIoU, 0.01)
	assert.Greater(t, *report.MeanIoU, 75.0)

	page := w.read("page.html")
	assert.Contains(t, page, "right&lt;b&gt;")
	assert.Equal(t, 2*7, strings.Count(page, `src="data:image/`))

	split := w.evaluate("set --split pictures --folds 2 --method fast,gknn")
	for _, r := range split {
		assert.Equal(t, 4, r.Pictures, r.Method)
		assert.Greater(t, *r.MeanIoU, 70.0, r.Method)
	}
}

func TestMasksHaveTheSourcesSizeAndNames(t *testing.T) {
	w := newWorkshop(t, 0)
	w.scenes("set", 3)
	w.expect(exitOK, "train set --preset fast --out m")
	for _, name := range []string{"in/a/b.png", "in/a/b.jpg"} {
		w.write(name, w.read("set/images/0.png"))
	}
	w.pan("in/a/b.png", "clip.mp4", 3)
	w.expect(exitOK, "label in --model m --masks out --crop 32,0,192,96 --scale 1.1")
	for _, name := range []string{"out/a/b.png", "out/a/b.png.png"} {
		mask := w.mask(name)
		require.Equal(t, image.Rect(0, 0, 256, 96), mask.Rect)
		row := mask.Pix[48*256:]
		assert.Equal(t, []uint8{255, 0, 1, 255}, []uint8{row[31], row[60], row[190], row[224]})
	}
	w.expect(exitOK, "label clip.mp4 --model m --masks out --stride 2")
	frames, _ := filepath.Glob("out/clip*")
	assert.Equal(t, []string{"out/clip-000000.png", "out/clip-000002.png"}, frames)
	w.expect(exitUsage, "label in --model m --masks in")
}

func TestCorrectedMasksStayAndTrain(t *testing.T) {
	w := newWorkshop(t, 0)
	w.scenes("set", 3)
	w.expect(exitOK, "train set --preset fast --out m")
	require.NoError(t, os.RemoveAll("set/masks"))
	require.NoError(t, os.Remove("set/classes.txt"))
	const tag = "tag set/images --model m --out tags.csv"
	expectTagged := func(line, summary string) {
		_, log := w.expect(exitOK, line)
		assert.Contains(t, log, summary)
	}
	expectTagged(tag, "3 tagged")
	expectTagged(tag+" --masks set/masks", "3 tagged")
	expectTagged(tag+" --masks set/masks", "0 tagged")

	// A paint program saves colours, and no longer their numbers.
	mask := w.mask("set/masks/0.png")
	painted := image.NewRGBA(mask.Rect)
	draw.Draw(painted, mask.Rect, image.NewUniform(mask.Palette[1]), image.Point{}, draw.Src)
	draw.Draw(painted, image.Rect(0, 0, 112, 96), image.NewUniform(mask.Palette[0]), image.Point{}, draw.Src)
	var corrected bytes.Buffer
	require.NoError(t, png.Encode(&corrected, painted))
	w.write("set/masks/0.png", corrected.String())

	w.write("set/images/1.png", w.read("set/images/2.png"))
	expectTagged(tag, "1 tagged")
	expectTagged(tag+" --masks set/masks", "1 tagged")
	assert.Equal(t, w.mask("set/masks/2.png").Pix, w.mask("set/masks/1.png").Pix)
	_, log := w.expect(exitFailed, "label set/images --model m --masks set/masks")
	assert.Contains(t, log, "--force replaces it")
	assert.Equal(t, corrected.String(), w.read("set/masks/0.png"))

	w.expect(exitOK, "train set --preset fast --out again")
	w.scenes("unseen", 1)
	assert.Greater(t, *w.evaluate("unseen --model again")[0].MeanIoU, 70.0)
}
