package train

import (
	"streamcode/internal/anomaly"
	"streamcode/models"
	"streamcode/pipeline"
)

func pixelsOf(p *Picture) *anomaly.Picture {
	return &anomaly.Picture{Width: p.Image.Width, Height: p.Image.Height, Pix: p.Image.Pix, Alpha: p.Mask}
}

// scannable returns a preprocessed picture with the novelty that l finds in its blocks.
func scannable(l *pipeline.Labeller, p *Picture) (*anomaly.Picture, error) {
	var r pipeline.Result
	err := l.Process(&r, &pipeline.Frame{Image: p.Image, Preprocessed: true})
	picture := pixelsOf(p)
	picture.Novelty = func(block int) float32 { return r.Prediction.Blocks[block].Novelty }
	return picture, err
}

// An unseenView gives the blocks of training pictures the novelty that new ones
// would have. A block lies nearer to atoms that were learned from it, so it
// gets its highest novelty under the models of the folds: one has not seen it.
type unseenView struct {
	*trained
	describer  *pipeline.Describer
	predictors []*models.Predictor
}

func newUnseenView(t *trained, o *Options) (*unseenView, error) {
	describer, err := pipeline.FindDescriber(t.model.Descriptor, o.Find)
	if err != nil {
		return nil, err
	}
	v := &unseenView{trained: t, describer: describer}
	for _, fold := range t.folds {
		predictor, err := models.NewPredictor(fold)
		if err != nil {
			return nil, err
		}
		v.predictors = append(v.predictors, predictor)
	}
	return v, nil
}

func (v *unseenView) scannable(p *Picture) (*anomaly.Picture, error) {
	points, err := v.describer.Describe(nil, &p.Image)
	if err != nil {
		return nil, err
	}
	novelties := make([]float32, p.Image.Grid().Len())
	var prediction models.Prediction
	for _, predictor := range v.predictors {
		predictor.Predict(&prediction, points)
		for i := range novelties {
			novelties[i] = max(novelties[i], prediction.Blocks[i].Novelty/v.noveltyUnit)
		}
	}
	picture := pixelsOf(p)
	picture.Novelty = func(block int) float32 { return novelties[block] }
	return picture, nil
}
