package main

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/ndarray"
	"streamcode/internal/testkit/texture"
	"streamcode/plugins"
)

type verdictRecord struct {
	Label, Verdict string
	Score          float64
	Regions        []struct {
		Box     [4]int
		Area    int
		AreaMM2 float64 `json:"area_mm2"`
		Kind    string
	}
}

// parts writes a data set in MVTec's layout. Each hole is a square of 10 pixels at (100, 60).
func (w workshop) parts(root string) {
	blank := func(side int, level uint8) plugins.Image {
		return plugins.Image{Format: plugins.Grey, Width: side, Height: side, Pix: bytes.Repeat([]uint8{level}, side*side)}
	}
	for i := range 12 {
		w.grey(fmt.Sprintf("%s/train/good/%d.png", root, i), texture.Draw(1, 160, 160, uint64(i)))
	}
	w.grey(root+"/train/good/black.png", blank(160, 0))
	for i := range 3 {
		w.grey(fmt.Sprintf("%s/test/good/%d.png", root, i), texture.Draw(1, 160, 160, uint64(100+i)))
		flawed, mask := texture.Draw(1, 160, 160, uint64(200+i)), blank(160, 0)
		texture.Paste(&flawed, new(blank(10, 0)), 100, 60)
		texture.Paste(&mask, new(blank(10, 255)), 100, 60)
		w.grey(fmt.Sprintf("%s/test/<hole>/%d.png", root, i), flawed)
		w.grey(fmt.Sprintf("%s/ground_truth/<hole>/%d_mask.png", root, i), mask)
	}
}

func (w workshop) verdict(arguments string) verdictRecord {
	out, _ := w.expect(exitOK, "label --format jsonl "+arguments)
	return decodeLines[verdictRecord](w.T, out)[0]
}

func TestInspectionFromTrainingToTheReport(t *testing.T) {
	w := newWorkshop(t, 0)
	w.parts("set")
	out, log := w.expect(exitOK, "train set --preset fast --crop 16,8,136,144 --out part.model")
	assert.Contains(t, out, "2% of good pictures")
	assert.Contains(t, log, "set aside set/train/good/black.png")
	assert.Contains(t, log, "too few good pictures")

	const hole = " --model part.model set/test/<hole>/0.png"
	failed := w.verdict("--masks masks --scores scores --overlay seen.png" + hole)
	assert.Equal(t, []string{"unknown", "fail"}, []string{failed.Label, failed.Verdict})
	require.Len(t, failed.Regions, 1)
	region := failed.Regions[0]
	assert.InDeltaSlice(t, []int{100, 60, 10, 10}, region.Box[:], 12, "in the source, whatever the crop")

	mask, err := png.Decode(strings.NewReader(w.read("masks/0.png")))
	require.NoError(t, err)
	inside := mask.(*image.Paletted).SubImage(image.Rect(16, 8, 152, 152)).(*image.Paletted)
	area := 0
	for y := range 144 {
		area += bytes.Count(inside.Pix[y*inside.Stride:][:136], []uint8{255})
	}
	assert.InEpsilon(t, region.Area, area, 0.15)

	file, scores := []byte(w.read("scores/0.npy")), make([]float32, 160*160)
	require.Equal(t, ndarray.Header("<f4", 160, 160), file[:ndarray.HeaderLen])
	_, err = binary.Decode(file[ndarray.HeaderLen:], binary.LittleEndian, scores)
	require.NoError(t, err)
	assert.InDelta(t, failed.Score, slices.Max(scores), 1e-4)
	assert.Greater(t, scores[65*160+105], float32(1))

	out, _ = w.expect(exitOK, "label set/test/good/0.png"+hole)
	assert.Regexp(t, `(?s)VERDICT.*PASS.*FAIL.*area`, out)
	out, _ = w.expect(exitOK, "label --format csv"+hole)
	rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	require.NoError(t, err)
	assert.Equal(t, "fail", rows[1][slices.Index(rows[0], "verdict")])

	report := w.evaluate("set --model part.model")[0]
	assert.Equal(t, []float64{100, 100, 0}, []float64{*report.PartAUROC, *report.Caught, *report.FalseRejects})
	assert.Greater(t, min(*report.PixelAUROC, *report.PRO), 98.0)
	assert.Equal(t, 6, report.Pictures)
	w.expect(exitOK, "eval set/test --model part.model --threshold 1000 --report report.html")
	page := w.read("report.html")
	assert.Contains(t, page, "Missed defects: 3")
	assert.Equal(t, 3, strings.Count(page, "data:image/png"))
	assert.NotContains(t, page, "<hole>")

	w.expect(exitOK, "model set part.model --false-rejects 0.001 --pixel-size 0.5")
	lenient := w.verdict(hole)
	assert.Less(t, lenient.Score, failed.Score)
	assert.Equal(t, float64(lenient.Regions[0].Area)/4, lenient.Regions[0].AreaMM2)
	assert.Equal(t, failed.Score, w.verdict("--false-rejects 0.02"+hole).Score)
	passed := w.verdict("--min-area 500" + hole)
	assert.Equal(t, []string{"good", "pass"}, []string{passed.Label, passed.Verdict})

	w.expect(exitOK, "train set --preset fast --defects set/test --out part.model")
	assert.Equal(t, "<hole>", w.verdict(hole).Regions[0].Kind)
}

func TestInspectionRefusals(t *testing.T) {
	w := newReleasedWorkshop(t)
	w.surfaces("two", 2, 1)
	for _, line := range []string{
		"label pictures --scores scores", "label pictures --min-area 3", "train two --out x.model --false-rejects 0.1",
		"train two/kind0 --out x.model --false-rejects 2", "train two/kind0 --out x.model --false-rejects 0",
		"model set models/one-class.model --false-rejects 0.1", "model set models/one-class.model --pixel-size -1",
	} {
		w.expect(exitUsage, line)
	}
}

func TestTagsOfTheFirstReleaseGainVerdicts(t *testing.T) {
	w := newReleasedWorkshop(t)
	const command = "tag pictures --model models/one-class.model --out verdicts.csv"
	w.expect(exitOK, command)
	rows, state := w.read("verdicts.csv"), w.read("verdicts.csv.state")
	require.Contains(t, rows, ",verdict,score\n")
	require.Contains(t, state, `"verdicts":true,`)

	w.write("verdicts.csv", strings.Replace(rows, ",verdict,score\n", "\n", 1))
	w.write("verdicts.csv.state", strings.Replace(state, `"verdicts":true,`, "", 1))
	w.expect(exitOK, command)
	assert.Equal(t, rows, w.read("verdicts.csv"))
}
