package main

import (
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/texture"
	"streamcode/models"
	"streamcode/riemann"
)

func (w workshop) decodePNG(path string) image.Image {
	img, err := png.Decode(strings.NewReader(w.read(path)))
	require.NoError(w, err)
	return img
}

func TestEveryMethodIsEvaluated(t *testing.T) {
	w := newWorkshop(t, 0)
	w.surfaces("data", 3, 2)
	var names []string
	for _, report := range w.evaluate("data --split pictures --method all") {
		names = append(names, report.Method)
		assert.Equal(t, 100.0, report.Accuracy, report.Method)
		assert.Equal(t, 27, report.Blocks, report.Method)
	}
	assert.Equal(t, "svm ksvd-svm gknn paper kmeans kmeans-triangle lasso fast accurate", strings.Join(names, " "))
}

func TestPatchModelsLabelAndAreDrawn(t *testing.T) {
	w := newWorkshop(t, 0)
	w.surfaces("data", 2, 1)
	w.grey("new.png", texture.Draw(1, 100, 70, 77))
	for _, rule := range riemann.FlatRules {
		w.expect(exitOK, "train data --out m.model --preset paper --extractor patches:stride=4 --coder "+string(rule))
		m, err := models.Load("m.model")
		require.NoError(t, err)
		assert.Equal(t, rule, m.Codebook.Rule)

		stdout, _ := w.expect(exitOK, "label new.png --model m.model --format jsonl")
		assert.Equal(t, "kind1", decodeLines[labelRecord](t, stdout)[0].Label, rule)
		w.expect(exitOK, "model atoms m.model")
		assert.Equal(t, image.Pt(724, 724), w.decodePNG("atoms.png").Bounds().Size(), "16×16 filters")
		w.expect(exitUsage, "encode new.png --model m.model --errors e.npy")
	}
}

func TestEuclideanCodersTakeAnyExtractor(t *testing.T) {
	w := newWorkshop(t, 0)
	w.surfaces("data", 2, 2)
	for _, report := range w.evaluate("data --split blocks --method kmeans-triangle,lasso --extractor covariance") {
		assert.Greater(t, report.Accuracy, 90.0, report.Method)
	}
}

func TestAtomsAreDrawnAsTheirNearestBlocks(t *testing.T) {
	w := newWorkshop(t, 0)
	w.grey("data/bright/0.png", texture.Draw(0, 96, 96, 0))
	dark := texture.Draw(1, 96, 96, 0)
	for i := range dark.Pix {
		dark.Pix[i] /= 16
	}
	w.grey("data/dark/0.png", dark)
	for _, preset := range []string{"paper", "fast"} {
		w.expect(exitOK, "train data --out m.model --preset "+preset)
		w.expect(exitOK, "model atoms m.model --data data --out gallery.png")
		img := w.decodePNG("gallery.png")
		brightness := func(y int) uint32 { r, _, _, _ := img.At(100, y).RGBA(); return r >> 8 }
		assert.Greater(t, brightness(40), uint32(16), preset)
		assert.Less(t, brightness(img.Bounds().Dy()-40), uint32(16), preset)
	}
}

func TestMethodAndGalleryMistakes(t *testing.T) {
	w := newWorkshop(t, 0)
	w.surfaces("data", 2, 2)
	for line, cause := range map[string]string{
		"eval data --split blocks --method knn":   "ksvd-svm, gknn",
		"train data --out m.model --coder sparse": "kmeans-triangle",
		"model atoms": "--data",
		"model atoms --data data --out atoms.jpg": "PNG",
	} {
		_, stderr := w.expect(exitUsage, line)
		assert.Contains(t, stderr, cause)
	}
	_, stderr := w.expect(exitFailed, "eval data --split blocks --method gknn --extractor patches")
	assert.Contains(t, stderr, "pooled")
}
