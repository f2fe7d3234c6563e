package teach

import (
	"bytes"
	"errors"
	"image"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
	"streamcode/train"
)

func readGrey(path string) (plugins.Image, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return plugins.Image{}, err
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return plugins.Image{}, err
	}
	grey := image.NewGray(decoded.Bounds())
	draw.Draw(grey, grey.Rect, decoded, image.Point{}, draw.Src)
	return plugins.Image{Format: plugins.Grey, Width: grey.Rect.Dx(), Height: grey.Rect.Dy(), Pix: grey.Pix}, nil
}

func writeGrey(path string, img *plugins.Image) error {
	var file bytes.Buffer
	err := png.Encode(&file, &image.Gray{Pix: img.Pix, Stride: img.Width, Rect: image.Rect(0, 0, img.Width, img.Height)})
	return errors.Join(err, writeFile(path, file.Bytes()))
}

// A lesson is a Teacher, and the sample picture: thirds of brick, grass and
// gravel, each 10 blocks wide, cut to a height that is no multiple of a block.
type lesson struct {
	*Teacher
	t       *testing.T
	mosaic  plugins.Image
	skipped []string
}

func start(t *testing.T, path, modelPath string) *lesson {
	mosaic, err := readGrey("../../../../samples/mosaic.png")
	require.NoError(t, err)
	mosaic.Height, mosaic.Pix = 500, mosaic.Pix[:500*mosaic.Width]
	m, err := models.Embedded()
	require.NoError(t, err)
	l := &lesson{t: t, mosaic: mosaic}
	folder := &Folder{Path: path, ReadPicture: readGrey, WritePicture: writeGrey, Skipped: func(path string, _ error) { l.skipped = append(l.skipped, path) }}
	quick := train.Options{Preset: train.Fast}
	quick.Augmentation = train.Plain
	l.Teacher, err = New(t.Context(), folder, Options{Model: m, ModelPath: modelPath, Threshold: 1, Training: quick})
	require.NoError(t, err)
	t.Cleanup(l.Close)
	return l
}

// third paints the lower rows of a third of the mosaic.
func third(class string, n int) Stroke {
	s := Stroke{Class: class}
	for row := 10; row < 16; row++ {
		for col := 1; col < 9; col++ {
			s.Blocks = append(s.Blocks, row*30+n*10+col)
		}
	}
	return s
}

// label waits for the training, and labels the mosaic.
func (l *lesson) label() *pipeline.Result {
	l.trainers.Wait()
	require.Empty(l.t, l.Status().Error)
	var r pipeline.Result
	require.NoError(l.t, l.Process(&r, &pipeline.Frame{Image: l.mosaic}))
	return &r
}

func TestPaintingTeachesAndSurvivesARestart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "examples")
	l := start(t, path, "")
	id := l.Freeze(l.mosaic)
	assert.NoDirExists(t, path, "only paint makes the folder")
	require.NoError(t, l.Paint(id, third("../../wall", 0)))
	require.NoError(t, l.Paint(id, third("lawn", 1)))
	r, right := l.label(), 0
	for i, b := range r.Blocks[:300] { // the rows that were not painted
		if n := i % 30 / 10; n < 2 && r.Name(b.Label) == []string{"../../wall", "lawn"}[n] {
			right++
		}
	}
	assert.Greater(t, right, 150, "of 200")
	files, _ := filepath.Glob(filepath.Join(path, "*", "*"))
	assert.Equal(t, []string{l.folder.picturePath(id), l.folder.maskPath(id)}, files)

	require.NoError(t, l.SetThreshold(l.Labeller().Model(), 1.5))
	again := start(t, path, "")
	assert.Equal(t, l.label().Blocks, again.label().Blocks)
	assert.Equal(t, []Class{{"../../wall", 48}, {"lawn", 48}}, again.Status().Classes)

	assert.False(t, start(t, path, "other.model").Status().Taught, "a newly loaded model runs")
	require.NoError(t, again.Use(false))
	assert.False(t, start(t, path, "").Status().Taught, "the choice lasts")
}

func TestATaughtModelSeesPicturesAtTheScaleOfItsExamples(t *testing.T) {
	for maxSide, want := range map[int]int{960: 960, 959: 0} {
		l := start(t, t.TempDir(), "")
		l.exampleScale.MaxSide = maxSide
		require.NoError(t, l.Paint(l.Freeze(l.mosaic), third("wall", 0)))
		l.trainers.Wait()
		assert.Equal(t, want, l.Labeller().Model().MaxSide)
	}
}

func TestUndoRetracesEveryStep(t *testing.T) {
	l := start(t, t.TempDir(), "")
	first, second := l.Freeze(l.mosaic), l.Freeze(l.mosaic)
	var before [][]pipeline.Block
	for _, step := range []func() error{
		func() error { return l.Paint(first, third("wall", 0), third("lawn", 1)) },
		func() error { return l.Paint(second, third("wall", 2)) },
		func() error { return l.Forget("wall") },
		func() error { return l.Paint(first, third("", 1)) },
	} {
		before = append(before, l.label().Blocks)
		require.NoError(t, step())
	}
	for range 2 * maxDrafts {
		l.Freeze(l.mosaic)
	}
	assert.Len(t, l.examples, maxDrafts)
	for _, want := range slices.Backward(before) {
		require.NoError(t, l.Undo())
		assert.Equal(t, want, l.label().Blocks)
	}
	assert.ErrorAs(t, l.Undo(), new(RefusalError))
	files, _ := filepath.Glob(filepath.Join(l.folder.Path, "*", "*"))
	assert.Empty(t, files)
}

func TestWhatIsRefusedOrFailsChangesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "examples")
	l, rival := start(t, path, ""), start(t, path, "")
	id := l.Freeze(l.mosaic)
	for _, name := range []string{"Unknown", "-", " a", "a\nb", "\uFEFFa", "\xff", strings.Repeat("é", MaxName+1)} {
		assert.ErrorAs(t, l.Paint(id, third("fine", 1), third(name, 0)), new(RefusalError), name)
	}
	for _, block := range []int{-1, 480} {
		assert.ErrorAs(t, l.Paint(id, Stroke{"a", []int{0, block}}), new(RefusalError))
	}
	assert.ErrorIs(t, l.Paint("../x", third("a", 0)), ErrNoExample)
	assert.ErrorAs(t, l.Use(true), new(RefusalError))
	assert.NoDirExists(t, path)

	l.folder.WritePicture = func(string, *plugins.Image) error { return errors.New("the disk is full") }
	assert.ErrorContains(t, l.Paint(id, third("a", 0)), "full")
	assert.Empty(t, l.Status().Examples)
	assert.Empty(t, start(t, path, "").skipped, "half an example is none")
	assert.ErrorContains(t, rival.Paint(rival.Freeze(l.mosaic), third("b", 0)), "another program")
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	l := start(t, t.TempDir(), "")
	require.NoError(t, l.Paint(l.Freeze(l.mosaic), Stroke{"one block", []int{479}}))
	assert.Equal(t, []string{"one block"}, l.label().Classes)
	fine, cut := l.folder.picturePath("fine"), l.folder.picturePath("cut")
	require.NoError(t, errors.Join(writeGrey(fine, &l.mosaic), writeGrey(l.folder.maskPath("fine"), &l.mosaic), writeFile(cut, nil)))
	again := start(t, l.folder.Path, "")
	assert.Equal(t, []string{cut, fine}, again.skipped)
	assert.Equal(t, l.Status().Examples, again.Status().Examples)
}

func TestNormalFootageIsKnownInTheSavedModelToo(t *testing.T) {
	for _, strokes := range [][]Stroke{{third("lawn", 1)}, {third("lawn", 1), third("path", 2)}} {
		l := start(t, t.TempDir(), "")
		require.NoError(t, l.Paint(l.Freeze(l.mosaic), strokes...))
		require.NotEmpty(t, l.label().Regions, "brick was not taught")

		normal := Normal{Model: l.Labeller().Model()}
		normal.Add(l.label())
		threshold, err := normal.Threshold()
		require.NoError(t, err)
		require.NoError(t, l.SetThreshold(normal.Model, threshold))
		saved, err := pipeline.NewLabeller(l.Labeller().Export(), pipeline.Options{})
		require.NoError(t, err)
		var fromSaved pipeline.Result
		require.NoError(t, saved.Process(&fromSaved, &pipeline.Frame{Image: l.mosaic}))
		for _, r := range []*pipeline.Result{l.label(), &fromSaved} {
			assert.Empty(t, r.Regions)
			assert.NotEqual(t, pipeline.Unknown, r.Label)
			assert.LessOrEqual(t, len(slices.DeleteFunc(r.Blocks, func(b pipeline.Block) bool { return b.Label != pipeline.Unknown })), 2)
		}
		assert.ErrorContains(t, l.SetThreshold(l.options.Model, 2), "changed")
	}
}
