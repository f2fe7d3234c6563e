package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/simd"
	"streamcode/internal/testkit/camtest"
	"streamcode/internal/testkit/texture"
	"streamcode/models"
	"streamcode/pipeline/media"
	"streamcode/plugins"
	"streamcode/train/folder"
)

func TestTrainThenLabelAVideo(t *testing.T) {
	w := newWorkshop(t, 0)
	w.surfaces("data", 2, 2)
	w.surfaces("unseen", 2, 1)
	w.pan("unseen/kind1/0.png", "pan.mp4", 12)
	out, _ := w.expect(exitOK, "train data --out m --preset fast")
	assert.Contains(t, out, "Held-out score: 100.0% of")
	out, _ = w.expect(exitOK, "model show m")
	assert.Contains(t, out, "kind1 (2)")

	out, _ = w.expect(exitOK, "label pan.mp4 --model m --format jsonl --blocks --overlay seen.mp4")
	records := decodeLines[labelRecord](t, out)
	require.Len(t, records, 12)
	for i, r := range records {
		assert.Equal(t, i, r.Frame)
		assert.Equal(t, "kind1", r.Label)
		assert.Len(t, r.Blocks.Labels, 9)
	}
	out, _ = w.expect(exitOK, "label seen.mp4 --model m --format csv")
	assert.Equal(t, 13, strings.Count(out, "\n"), "the overlay has every frame")

	w.write("unseen/kind0/1.png", w.read("unseen/kind0/0.png")[:500])
	out, _ = w.expect(exitFailed, "label unseen --model m --format jsonl")
	records = decodeLines[labelRecord](t, out)
	require.Len(t, records, 3)
	assert.NotEmpty(t, records[1].Error)
	assert.Equal(t, "kind1", records[2].Label, "a bad file stops nothing")
}

func TestKernelsAndTwinsGiveTheSameLabels(t *testing.T) {
	if !simd.Accelerated() {
		t.Skip("the vector kernels are not in use, so the twins would be compared with themselves")
	}
	w := newWorkshop(t, 0)
	w.surfaces("data", 3, 1)
	w.surfaces("unseen", 5, 4)
	for _, preset := range []string{"accurate", "fast", "paper"} {
		w.expect(exitOK, "train data --out m --preset "+preset)
		line := "label unseen --model m --format jsonl --blocks"
		fast, _ := w.expect(exitOK, line)
		cmd := exec.CommandContext(t.Context(), os.Args[0], strings.Fields(line)...)
		cmd.Env = append(os.Environ(), beStreamcode+"=1", "GODEBUG=cpu.avx2=off")
		cmd.Stderr = t.Output()
		plain, err := cmd.Output()
		require.NoError(t, err)
		got, differing := decodeLines[labelRecord](t, string(plain)), 0
		for i, want := range decodeLines[labelRecord](t, fast) {
			for block, label := range want.Blocks.Labels {
				if got[i].Blocks.Labels[block] != label {
					differing++
				}
			}
		}
		assert.LessOrEqual(t, differing, 1, "%s: a near tie among 180 blocks at most", preset)
	}
}

func TestTrainingFolderLayouts(t *testing.T) {
	w := newWorkshop(t, 0)
	w.surfaces("unseen", 2, 2)
	left, right, both := texture.Draw(0, 128, 128, 0), texture.Draw(1, 128, 128, 0), texture.Draw(0, 256, 128, 0)
	texture.Paste(&both, &right, 128, 0)
	mask := func(left, right uint8) plugins.Image {
		pix := bytes.Repeat(append(bytes.Repeat([]byte{left}, 128), bytes.Repeat([]byte{right}, 128)...), 128)
		return plugins.Image{Format: plugins.Grey, Width: 256, Height: 128, Pix: pix}
	}
	for path, img := range map[string]plugins.Image{
		"beside/kind0/a.png": both, "beside/kind0/a.mask.png": mask(255, 0),
		"beside/kind1/a.png": both, "beside/kind1/a.mask.png": mask(0, 1),
		"indexed/images/a.png": both, "indexed/masks/a.png": mask(2, 1),
		"filmed/kind0/a.png": left, "filmed/kind1/.source.png": right,
	} {
		w.grey(path, img)
	}
	w.write("indexed/classes.txt", "\ufeff-\r\nkind1\r\nkind0 \r\n\r\n")
	w.pan("filmed/kind1/.source.png", "filmed/kind1/clip.mp4", 40)
	w.surfaces("split/train", 2, 1)
	w.surfaces("split/val", 2, 3)
	for _, layout := range []string{"beside", "indexed", "filmed", "split"} {
		w.expect(exitOK, "train --preset fast --out m "+layout)
		assert.Greater(t, w.evaluate("unseen --model m --no-unknown")[0].BlockAccuracy, 95.0, layout)
	}
	m, err := models.Load("m")
	require.NoError(t, err)
	perfect := []models.ClassScore{{Class: "kind0", Precision: 100, Recall: 100}, {Class: "kind1", Precision: 100, Recall: 100}}
	assert.Equal(t, &models.HeldOut{On: "validation pictures", Count: 6, Pictures: 100, Blocks: 100, ClassMeans: true, Classes: perfect}, m.Card.HeldOut)

	w.grey("beside/kind0/b.png", both)
	w.grey("beside/kind0/b.mask.png", left)
	_, log := w.expect(exitFailed, "train --preset fast --out still beside")
	assert.Contains(t, log, "it is 256×128 pixels, and its mask")
	assert.FileExists(t, "still")
}

func TestUntidyTrainingFolders(t *testing.T) {
	w := newWorkshop(t, 0)
	flat := func(level uint8) plugins.Image {
		return plugins.Image{Format: plugins.Grey, Width: 96, Height: 96, Pix: bytes.Repeat([]byte{level}, 96*96)}
	}
	expect := func(status int, root, message string, classes []string, pictures ...int) {
		_, log := w.expect(status, "train --preset paper --out m "+root)
		assert.Contains(t, log, message)
		m, err := models.Load("m")
		require.NoError(t, err)
		assert.Equal(t, classes, m.Classes, root)
		assert.Equal(t, pictures, m.Card.Pictures, root)
	}
	both := []string{"kind0", "kind1"}

	w.surfaces("parts/train", 2, 1)
	w.surfaces("parts/test", 1, 1)
	w.surfaces("parts/ground_truth", 1, 1)
	w.write("parts/train/cracked/notes.txt", "none yet")
	expect(exitOK, "parts", `left out the classes ["cracked"]`, both, 1, 1)

	w.surfaces("masked", 2, 2)
	w.grey("masked/kind0/0.MASK.PNG", flat(0))
	w.grey("masked/kind1/0.png.mask.png", flat(0))
	w.grey("masked/kind1/7.mask.png", flat(0))
	expect(exitFailed, "masked", "7.mask.png: no picture or video beside this mask", both, 1, 1)

	for kind := range 2 {
		w.grey(fmt.Sprintf("indexed/images/%d.png", kind), texture.Draw(kind, 96, 96, 0))
		w.grey(fmt.Sprintf("indexed/masks/%d.png", kind), flat(uint8(kind)))
	}
	w.write("indexed/classes.txt", "kind0\rkind1\rkind2\r")
	expect(exitOK, "indexed", `left out the classes ["kind2"]`, both, 1, 1)
}

func TestValidationLetsADefectDetectorSayUnknown(t *testing.T) {
	w := newWorkshop(t, 0)
	w.surfaces("belt/train", 1, 3)
	w.surfaces("belt/val", 2, 2)
	out, _ := w.expect(exitOK, "train belt --preset fast --out m")
	assert.Contains(t, out, "100.0% of 4 validation pictures")

	w.expect(exitUsage, "eval belt/val --model m --confusion missing/c.png")
	w.expect(exitUsage, "eval belt/val --split pictures --threshold 2")
}

func TestAnInterruptStopsATrainingVideo(t *testing.T) {
	w := newWorkshop(t, 0)
	w.grey("filmed/.source.png", texture.Draw(0, 96, 96, 0))
	w.pan("filmed/.source.png", "filmed/clip.mp4", 4)
	ctx, interrupt := context.WithCancel(t.Context())
	data, err := folder.Read(ctx, "filmed", media.Options{}, nil)
	require.NoError(t, err)
	interrupt()
	_, err = data.Items[0].Load()
	assert.ErrorIs(t, err, context.Canceled)
}

func TestEval(t *testing.T) {
	w := newWorkshop(t, 0)
	w.surfaces("data", 2, 4)
	w.surfaces("unseen", 3, 2)
	w.expect(exitOK, "train data --out m --extractor sqrtdensity")
	r := w.evaluate("unseen --model m --confusion c.png")[0]
	assert.Equal(t, 100.0, r.Accuracy, "unknown is right for the class that was not taught")
	assert.Equal(t, "unknown", r.Classes[2].Class)
	assert.FileExists(t, "c.png")
	r = w.evaluate("unseen --model m --no-unknown")[0]
	assert.Equal(t, 66.67, r.Accuracy)
	assert.Equal(t, 0.0, r.Classes[2].Recall)

	reports := w.evaluate("data --split blocks --repeats 2 --method fast,paper")
	require.Len(t, reports, 2)
	assert.Equal(t, "paper", reports[1].Method)
	assert.Equal(t, 72, reports[0].Pictures)
	r = w.evaluate("data --split pictures --folds 4 --method fast")[0]
	assert.Equal(t, []int{8, 4}, []int{r.Pictures, r.Splits})
}

func TestEvalScoresWhatLabelSays(t *testing.T) {
	w := newWorkshop(t, 0)
	w.surfaces("data", 2, 1)
	w.expect(exitOK, "train data --preset fast --out m")
	w.write("test/kind0/.keep", "")
	camtest.FFmpeg(t, "-f lavfi -i testsrc2=s=640x480 -frames:v 1 test/kind0/a.jpg")
	out, _ := w.expect(exitOK, "label test --model m --no-unknown -f jsonl")
	assert.InDelta(t, 100*decodeLines[servedRecord](t, out)[0].Shares["kind0"], w.evaluate("test --model m --no-unknown")[0].BlockAccuracy, 0.01)
}

func TestEvalReportsABadFileOnceWhereverItFalls(t *testing.T) {
	w := newWorkshop(t, 0)
	w.surfaces("data", 2, 4)
	w.write("data/kind0/cut.png", w.read("data/kind0/0.png")[:500])
	for _, flags := range []string{"svm --seed 0", "svm --seed 1", "svm --seed 2", "fast --seed 0", "fast --seed 1", "fast --seed 2", "svm,gknn --folds 2 --repeats 2"} {
		_, log := w.expect(exitFailed, "eval data --split pictures --method "+flags)
		assert.Equal(t, 1, strings.Count(log, "cut.png"), flags)
	}
}

func TestMaxSideReducesVideoLikePictures(t *testing.T) {
	w := newWorkshop(t, 0)
	for kind := range 2 {
		w.grey(fmt.Sprintf("photos/kind%d/a.png", kind), texture.Draw(kind, 256, 256, 0))
		w.write(fmt.Sprintf("filmed/kind%d/.keep", kind), "")
		camtest.FFmpeg(t, fmt.Sprintf("-loop 1 -i photos/kind%d/a.png -frames:v 3 -crf 10 -pix_fmt yuv420p filmed/kind%[1]d/a.mp4", kind))
	}
	blocks := func(arguments string) int {
		out, _ := w.expect(exitOK, "label -f jsonl --blocks filmed/kind1/a.mp4 "+arguments)
		return len(decodeLines[labelRecord](t, out)[0].Blocks.Labels)
	}
	for taught, other := range map[string]string{"photos": "filmed", "filmed": "photos"} {
		w.expect(exitOK, "train --preset fast --max-side 128 --out m "+taught)
		assert.Equal(t, 100.0, w.evaluate(other + " --model m --no-unknown")[0].BlockAccuracy, taught)
		assert.Equal(t, 16, blocks("--model m"))
	}
	assert.Equal(t, 4, blocks("--model m --crop 0,0,128,128"))
	assert.Equal(t, 64, blocks("--model m --max-side 0"))
	camtest.FFmpeg(t, "-i photos/kind1/a.png -c:v ffv1 -pix_fmt gray exact.mkv")
	codes := func(source string) []struct{ Box, Weights []float64 } {
		out, _ := w.expect(exitOK, "encode --out - --model m --crop 21,41,201,151 --scale 1.5 "+source)
		return decodeLines[struct{ Box, Weights []float64 }](t, out)
	}
	assert.Equal(t, codes("photos/kind1/a.png"), codes("exact.mkv"))
	assert.Equal(t, 16, blocks("--max-side 128"), "the embedded model reduces video too")
	w.expect(exitOK, "train photos --preset fast --max-side 128 --reduce-video=false --out m")
	assert.Equal(t, 64, blocks("--model m"))
}

func TestMistakesGetTheirStatusAndCause(t *testing.T) {
	w := newWorkshop(t, 1)
	w.surfaces("data", 2, 1)
	w.write("empty/notes.txt", "")
	for status, lines := range map[int]map[string]string{
		exitUsage: {
			"label": "label SOURCE...", "label photos --heat-map": "--overlay", "lable x": "unknown command", "label photos --format xml": "xml", "label photos --threshold 0": "positive",
			"train data": "out", "train data --out m --preset best": "accurate, fast, paper", "train data --out nowhere/m": "nowhere",
			"train data --out photos/0/0000.png": "not a model", "eval data --repeats 3": "--split", "model": "subcommand",
		},
		exitFailed: {
			"label missing.mp4": "missing.mp4", "label empty": "no pictures", "label photos --model photos/0/0000.png": "not a streamcode model",
			"train data/kind0/0.png --out m": "put it in a folder", "train empty --out m": "no pictures", "train data --out m --extractor covariance:size=3": `"size"`, "eval data": "knows none",
		},
	} {
		for line, cause := range lines {
			_, log := w.expect(status, line)
			assert.Contains(t, log, cause, line)
		}
	}
	assert.NoFileExists(t, "m")
	for line, status := range map[string]int{"": exitUsage, "train --out m ": exitFailed, "eval ": exitFailed, "model show ": exitFailed} {
		_, log := w.expect(status, line+"rtsp://me:hunter2@127.0.0.1/1")
		assert.NotContains(t, log, "hunter2", line)
	}
}
