package teach

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"math"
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

// A session is a Teacher, and the sample picture: thirds of brick, grass and
// gravel, each 10 blocks wide, cut to a height that is no multiple of a block.
type session struct {
	*Teacher
	t       *testing.T
	mosaic  plugins.Image
	skipped []string
}

func start(t *testing.T, path, modelPath string) *session {
	m, err := models.Embedded()
	require.NoError(t, err)
	return startWith(t, path, Options{Model: m, ModelPath: modelPath, Threshold: 1})
}

func startWith(t *testing.T, path string, o Options) *session {
	mosaic, err := readGrey("../../../../samples/mosaic.png")
	require.NoError(t, err)
	mosaic.Height, mosaic.Pix = 500, mosaic.Pix[:500*mosaic.Width]
	l := &session{t: t, mosaic: mosaic}
	folder := &Folder{Path: path, ReadPicture: readGrey, WritePicture: writeGrey, Skipped: func(path string, _ error) { l.skipped = append(l.skipped, path) }}
	o.Training = train.Options{Preset: train.Fast}
	l.Teacher, err = New(t.Context(), folder, o)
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
func (l *session) label() *pipeline.Result {
	l.trainers.Wait()
	require.Empty(l.t, l.Status().Error)
	var r pipeline.Result
	require.NoError(l.t, l.Process(&r, &pipeline.Frame{Image: l.mosaic}))
	return &r
}

func TestPaintingTeachesAndSurvivesARestart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "examples")
	l := start(t, path, "")
	id := l.Freeze(l.mosaic, true)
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

	require.NoError(t, l.SetThreshold(l.Labeller(), 1.5))
	again := start(t, path, "")
	assert.Equal(t, l.label().Blocks, again.label().Blocks)
	assert.Equal(t, []Class{{"../../wall", 48, 8 * 32 * 180, 0}, {"lawn", 48, 8 * 32 * 180, 1}}, again.Status().Classes)

	assert.False(t, start(t, path, "other.model").Status().Taught, "a newly loaded model runs")
	require.NoError(t, again.Use(false))
	assert.False(t, start(t, path, "").Status().Taught, "the choice lasts")
}

func TestATaughtModelSeesPicturesAtTheScaleOfItsExamples(t *testing.T) {
	for maxSide, want := range map[int]int{960: 960, 959: 0} {
		l := start(t, t.TempDir(), "")
		l.exampleScale.MaxSide = maxSide
		require.NoError(t, l.Paint(l.Freeze(l.mosaic, true), third("wall", 0)))
		l.trainers.Wait()
		assert.Equal(t, want, l.Labeller().Model().MaxSide)
	}
}

// taughtModel returns a model of the thirds of the mosaic, under these names.
func taughtModel(t *testing.T, names ...string) *models.Model {
	l := start(t, t.TempDir(), "")
	id := l.Freeze(l.mosaic, true)
	for n, name := range names {
		require.NoError(t, l.Paint(id, third(name, n)))
	}
	l.label()
	return l.Labeller().Model()
}

func TestALoadedModelRunsUntilTheUserSwitches(t *testing.T) {
	path, prod := t.TempDir(), Options{Model: taughtModel(t, "wall", "lawn"), ModelPath: "prod.model", Threshold: 1}
	l := startWith(t, path, prod)
	require.NoError(t, l.SetThreshold(l.Labeller(), 1.5))
	require.NoError(t, l.Paint(l.Freeze(l.mosaic, true), third("a", 0), third("b", 2)))
	assert.Equal(t, prod.Model.Classes, l.label().Classes)
	assert.Equal(t, []string{"a", "b"}, l.Preview().Model().Classes)

	l = startWith(t, path, prod)
	assert.Equal(t, prod.Model.Classes, l.label().Classes)
	assert.Equal(t, 1.5, l.Status().Threshold)
	given := prod
	given.Threshold = 2
	assert.Equal(t, 2.0, startWith(t, path, given).Status().Threshold, "a new --threshold wins")

	require.NoError(t, l.Use(true))
	assert.True(t, startWith(t, path, prod).Status().Taught)
	require.NoError(t, writeFile(l.settingsPath(), []byte(`{"loaded_model":"prod.model","use_taught":true,"taught_threshold":1}`)))
	assert.True(t, startWith(t, path, prod).Status().Taught, "as the first release saved it")
	prod.Model = taughtModel(t, "brick", "grass")
	l = startWith(t, path, prod)
	assert.Equal(t, prod.Model.Classes, l.label().Classes, "a new file of the same name")
	assert.Equal(t, 1.0, l.Status().Threshold)
}

func TestKeptLabelsCorrectTheModel(t *testing.T) {
	path, prod := t.TempDir(), Options{Model: taughtModel(t, "wall", "lawn", "path"), ModelPath: "prod.model", Threshold: 1}
	l := startWith(t, path, prod)
	var wallAndLawn plugins.Image
	pipeline.Resize(&wallAndLawn, &l.mosaic, image.Rect(0, 0, 640, 500), image.Pt(640, 500))
	id := l.Freeze(wallAndLawn, true)
	require.NoError(t, l.KeepLabels(id))
	require.NoError(t, l.Paint(id, Stroke{Class: "meadow", Path: [][2]float64{{480, 0}, {480, 500}}, Radius: 160}))
	require.NoError(t, l.Use(true))

	for _, l := range []*session{l, startWith(t, path, prod)} {
		r, right := l.label(), make([]int, 3)
		assert.Equal(t, []string{"wall", "lawn", "path", "meadow"}, r.Classes)
		for i, b := range r.Blocks {
			if n := i % 30 / 10; r.Name(b.Label) == []string{"wall", "meadow", "path"}[n] {
				right[n]++
			}
		}
		assert.Greater(t, slices.Min(right), 105, "of 160 each: %v", right)
	}
}

func TestTheBrushPaintsThePixelsUnderIt(t *testing.T) {
	l := start(t, t.TempDir(), "prod.model")
	id := l.Freeze(l.mosaic, true)
	require.NoError(t, l.Paint(id,
		Stroke{Class: "hair", Path: [][2]float64{{10.5, 7.5}, {109.5, 7.5}}, Radius: 0.5},
		Stroke{Class: "dot", Path: [][2]float64{{400, 300}}, Radius: 50},
		Stroke{Class: "corner", Path: [][2]float64{{-900, -900}, {-1, -1}}, Radius: 2.2},
	))
	classes := start(t, l.folder.Path, "prod.model").Status().Classes
	require.Len(t, classes, 3)
	assert.Equal(t, 100, classes[0].Pixels)
	assert.InDelta(t, math.Pi*50*50, classes[1].Pixels, 20)
	assert.Equal(t, 1, classes[2].Pixels)
	l.label() // even such marks train a model
}

func TestAClassKeepsItsColour(t *testing.T) {
	l := start(t, t.TempDir(), "prod.model")
	id := l.Freeze(l.mosaic, true)
	for block := range 12 { // enough for some to want the same one
		require.NoError(t, l.Name(fmt.Sprint(block)))
	}
	before := l.Status().Colours
	require.NoError(t, l.Paint(id, third("11", 0), third("0", 1), third("10", 2)))
	require.NoError(t, l.Forget("0"))
	l.label()
	assert.Equal(t, before, l.Preview().Colours)
	assert.Equal(t, before, start(t, l.folder.Path, "prod.model").Status().Colours)
}

func TestUndoAndRedoRetraceEveryStep(t *testing.T) {
	l := start(t, t.TempDir(), "")
	first, second := l.Freeze(l.mosaic, true), l.Freeze(l.mosaic, true)
	states := [][]pipeline.Block{l.label().Blocks}
	for _, step := range []func() error{
		func() error { return l.SetThreshold(l.Labeller(), 0.7) },
		func() error { return l.Paint(first, third("wall", 0), third("lawn", 1), third("path", 2)) },
		func() error { return l.SetThreshold(l.Labeller(), 0.8) },
		func() error { return l.Paint(second, third("wall", 2)) },
		func() error { return l.Use(false) },
		func() error { return l.Forget("wall") },
		func() error { return l.Clear(first) },
	} {
		require.NoError(t, step())
		states = append(states, l.label().Blocks)
	}
	for range 2 * maxDrafts {
		l.Freeze(l.mosaic, true)
	}
	assert.Len(t, l.drafts, maxDrafts)
	var undone []Step
	for _, want := range slices.Backward(states[:len(states)-1]) {
		step, err := l.Undo()
		require.NoError(t, err)
		assert.Equal(t, want, l.label().Blocks, step.What)
		undone = append(undone, step)
	}
	assert.Equal(t, second, undone[3].Example)
	_, err := l.Undo()
	assert.ErrorAs(t, err, new(RefusalError))
	files, _ := filepath.Glob(filepath.Join(l.folder.Path, "*", "*"))
	assert.Empty(t, files)

	for _, want := range states[1:5] {
		_, err := l.Redo()
		require.NoError(t, err)
		assert.Equal(t, want, l.label().Blocks)
	}
	assert.Equal(t, 0.8, l.Status().Threshold, "which painting leaves alone")
	require.NoError(t, l.Forget("path"))
	assert.False(t, l.Status().CanRedo)
}

func TestWhatIsRefusedOrFailsChangesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "examples")
	l, rival := start(t, path, ""), start(t, path, "")
	id := l.Freeze(l.mosaic, true)
	for _, name := range []string{"Unknown", "-", " a", "a\nb", "\uFEFFa", "\xff", strings.Repeat("é", MaxName+1)} {
		assert.ErrorAs(t, l.Paint(id, third("fine", 1), third(name, 0)), new(RefusalError), name)
	}
	for _, block := range []int{-1, 480} {
		assert.ErrorAs(t, l.Paint(id, Stroke{Class: "a", Blocks: []int{0, block}}), new(RefusalError))
	}
	assert.ErrorIs(t, l.Paint("../x", third("a", 0)), ErrNoExample)
	assert.ErrorAs(t, l.Use(true), new(RefusalError))
	assert.NoDirExists(t, path)

	l.folder.WritePicture = func(string, *plugins.Image) error { return errors.New("the disk is full") }
	assert.ErrorContains(t, l.Paint(id, third("a", 0)), "full")
	assert.Empty(t, l.Status().Examples)
	assert.Empty(t, start(t, path, "").skipped, "half an example is none")
	assert.ErrorContains(t, rival.Paint(rival.Freeze(l.mosaic, true), third("b", 0)), "another program")
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	l := start(t, t.TempDir(), "")
	require.NoError(t, l.Paint(l.Freeze(l.mosaic, true), Stroke{Class: "one block", Blocks: []int{479}}))
	assert.Equal(t, []string{"one block"}, l.label().Classes)
	fine, cut := l.folder.picturePath("fine"), l.folder.picturePath("cut")
	require.NoError(t, errors.Join(writeGrey(fine, &l.mosaic), writeGrey(l.folder.maskPath("fine"), &l.mosaic), writeFile(cut, nil)))
	again := start(t, l.folder.Path, "")
	assert.Equal(t, []string{cut, fine}, again.skipped)
	assert.Equal(t, l.Status().Examples, again.Status().Examples)
}

func TestNormalFootagePassesInTheSavedModelToo(t *testing.T) {
	for _, strokes := range [][]Stroke{{third("lawn", 1)}, {third("lawn", 1), third("path", 2)}} {
		l := start(t, t.TempDir(), "")
		loaded := l.Labeller()
		require.NoError(t, l.Paint(l.Freeze(l.mosaic, true), strokes...))
		require.NotEmpty(t, l.label().Regions, "brick was not taught")

		normal := Normal{Labeller: l.Labeller()}
		normal.Add("belt", l.label())
		threshold, _, err := normal.Threshold()
		require.NoError(t, err)
		require.NoError(t, l.SetThreshold(normal.Labeller, threshold))
		saved, err := pipeline.NewLabeller(l.Labeller().Export(), pipeline.Options{})
		require.NoError(t, err)
		var fromSaved pipeline.Result
		require.NoError(t, saved.Process(&fromSaved, &pipeline.Frame{Image: l.mosaic}))
		for _, r := range []*pipeline.Result{l.label(), &fromSaved} {
			assert.Empty(t, r.Regions)
			assert.NotEqual(t, pipeline.Unknown, r.Label)
			assert.LessOrEqual(t, len(slices.DeleteFunc(r.Blocks, func(b pipeline.Block) bool { return b.Label != pipeline.Unknown })), 2)
		}
		assert.ErrorContains(t, l.SetThreshold(loaded, 2), "changed")
	}
}

func TestAFlawIsNotTakenForNormal(t *testing.T) {
	labeller := start(t, t.TempDir(), "").Labeller()
	measure := func(scores ...float64) (float64, int, error) {
		normal := Normal{Labeller: labeller}
		for _, score := range scores {
			r := &pipeline.Result{Blocks: make([]pipeline.Block, 100)}
			r.SetScore(score)
			normal.Add("belt", r)
		}
		return normal.Threshold()
	}
	threshold, flawed, err := measure(0.7, 0.8, 1.3, 6, 6, 6, 6, 6)
	require.NoError(t, err)
	assert.InDelta(t, 0.88, threshold, 1e-6)
	assert.Equal(t, 6, flawed)

	threshold, _, err = measure(1.2, 1.5, 1.3)
	require.NoError(t, err)
	assert.InDelta(t, 1.65, threshold, 1e-6, "a steady change is normal")

	_, _, err = measure(6, 6, 6)
	assert.ErrorContains(t, err, "flaw in every frame")
}
