package evaluate

import (
	"context"
	_ "embed"
	"html/template"
	"image"
	"image/color"
	"io"
	"slices"

	"streamcode/evaluate/internal/page"
	"streamcode/internal/palette"
	"streamcode/internal/parallel"
	"streamcode/pipeline"
	"streamcode/train"
	"streamcode/train/sample"
)

//go:embed scenes.html
var scenesPage string

// worstScenes is how many pictures a page shows.
const worstScenes = 12

// A shownScene is a marked picture with the layers to lay over it.
type shownScene struct {
	SceneScore
	Photo, Truth, Answer, Errors template.URL
}

// WriteScenesPage writes a page with the score that Measure gave l on marked
// pictures, and the worst of them beside their truth. name is that of the data.
func WriteScenesPage(ctx context.Context, w io.Writer, name string, l *pipeline.Labeller, data train.Dataset, score *Score) error {
	labeller, _, err := newSceneLabeller(l, l.Model().Classes, data)
	if err != nil {
		return err
	}
	colours := append(palette.Of(l.Model().Classes), palette.None)
	worst := make([]shownScene, min(len(score.Scenes), worstScenes))
	err = parallel.For(ctx, len(worst), func(i int) error {
		scene := slices.IndexFunc(data.Scenes, func(s sample.Scene) bool { return s.Name == score.Scenes[i].Name })
		labelled, err := labeller.label(data.Scenes[scene])
		if err == nil {
			worst[i] = labeller.show(score.Scenes[i], &labelled, colours)
		}
		return err
	})
	if err != nil {
		return err
	}
	return page.Parse(scenesPage).Execute(w, map[string]any{"Name": name, "Score": score, "Colours": colours, "Worst": worst})
}

// show takes the colour of each column of the score.
func (l *sceneLabeller) show(score SceneScore, s *labelledScene, colours []color.RGBA) shownScene {
	tint := func(c color.RGBA) color.NRGBA { return color.NRGBA{c.R, c.G, c.B, 150} }
	whole, small := image.Rect(0, 0, s.Image.Width, s.Image.Height), image.Rectangle{Max: page.Fit(&s.Image)}
	truth, answer, wrong := image.NewNRGBA(small), image.NewNRGBA(small), image.NewNRGBA(small)
	answers := sample.Resample(s.answers, whole.Dx(), whole, small.Max)
	for i, class := range sample.Resample(s.Labels, whole.Dx(), whole, small.Max) {
		x, y := i%small.Dx(), i/small.Dx()
		answer.SetNRGBA(x, y, tint(colours[answers[i]]))
		if class == sample.NoClass {
			continue
		}
		truth.SetNRGBA(x, y, tint(colours[l.truth[class]]))
		if l.truth[class] != int(answers[i]) {
			wrong.SetNRGBA(x, y, color.NRGBA{255, 30, 30, 200})
		}
	}
	return shownScene{score, page.Photo(&s.Image), page.Layer(truth), page.Layer(answer), page.Layer(wrong)}
}
