package pipeline

import (
	"cmp"
	"errors"
	"image"
	"math"
	"slices"

	"streamcode/internal/scratch"
	"streamcode/models"
	"streamcode/plugins"
)

// Options adjust a Labeller. The zero value is the default.
type Options struct {
	// Threshold is the novelty above which a block or frame is Unknown. Zero
	// means 1, the model's own; NoUnknown forces the best class.
	Threshold float64

	// Preprocessing, if set, replaces the model's own.
	Preprocessing *models.Preprocessing

	// Masks asks for Result.Mask. The rest of a result is the same without it.
	Masks bool

	// CodesOnly saves the time of labelling. A result then has only its Grid, its
	// Points and its Prediction, and Blocks that are either Empty or Unknown.
	CodesOnly bool

	// Appearances asks a detector for each Region.Appearance.
	Appearances bool

	// Find makes the model's extractors. Nil means FindBuiltin.
	Find plugins.Finder
}

// NoUnknown is the threshold that nothing exceeds.
const NoUnknown = math.MaxFloat32

// A Labeller labels frames with a model. It is safe for concurrent use.
type Labeller struct {
	model         *models.Model
	preprocessing models.Preprocessing
	describer     *Describer
	predictor     *models.Predictor
	threshold     float32
	masks         bool
	appearances   bool
	codesOnly     bool
}

// NewLabeller prepares to label with m, which must not change afterwards.
func NewLabeller(m *models.Model, o Options) (*Labeller, error) {
	if o.Find == nil {
		o.Find = FindBuiltin
	}
	describer, err := FindDescriber(m.Descriptor, o.Find)
	if err != nil {
		return nil, err
	}
	predictor, err := models.NewPredictor(m)
	if err != nil {
		return nil, err
	}
	if m.Detector != nil { // whose scores are divided by it, and must not vanish
		o.Threshold = min(o.Threshold, maxDetectorThreshold)
	}
	return &Labeller{
		model: m, preprocessing: *cmp.Or(o.Preprocessing, &m.Preprocessing), describer: describer, predictor: predictor,
		threshold: float32(min(cmp.Or(o.Threshold, 1), NoUnknown)),
		masks:     o.Masks, appearances: o.Appearances, codesOnly: o.CodesOnly,
	}, nil
}

// Model returns the labeller's model.
func (l *Labeller) Model() *models.Model { return l.model }

// Threshold returns the one in use; see Options.
func (l *Labeller) Threshold() float64 { return float64(l.threshold) }

// Preprocessing returns what the labeller does to a frame before it labels it.
func (l *Labeller) Preprocessing() models.Preprocessing { return l.preprocessing }

// Process preprocesses f, labels its blocks, and labels f from them.
func (l *Labeller) Process(r *Result, f *Frame) (err error) {
	if err := f.Preprocess(l.preprocessing); err != nil {
		return err
	}
	if r.Points, err = l.describer.Describe(r.Points, &f.Image); err != nil {
		return err
	}
	l.predictor.Predict(&r.Prediction, r.Points)
	r.Classes, r.Grid = l.model.Classes, f.Image.Grid()

	l.chooseBlocks(r, f)
	if len(r.shown) == 0 {
		return errors.New("the picture is wholly transparent")
	}
	frame, err := l.model.Judge(r.shown, float64(l.threshold))
	if err != nil {
		return err
	}
	if l.codesOnly {
		return nil
	}
	r.Label, r.Confidence, r.Novelty = Label(frame.Class), frame.Confidence, frame.Novelty
	r.rule = l.model.Frame
	l.labelBlocks(r)

	r.Chances, r.Tentative, r.byCells = r.Chances[:0], r.Tentative[:0], false
	r.Mask.Labels, r.Mask.Leads = r.Mask.Labels[:0], r.Mask.Leads[:0]
	if !models.IsDetector(r.Classes) {
		l.mapSurfaces(r, f, frame.Median)
		return nil
	}
	l.findRegions(r, f, frame.Median)
	r.countShares()
	if l.masks {
		r.maskDefects(f)
	}
	return nil
}

// chooseBlocks marks the blocks that show nothing as Empty, and puts the others in r.shown.
func (l *Labeller) chooseBlocks(r *Result, f *Frame) {
	r.Blocks = scratch.Resize(r.Blocks, r.Grid.Len())
	r.shown = slices.Grow(r.shown[:0], len(r.Blocks))
	r.blank = r.blank[:0]
	picture, featureless := l.picture(r, f), float32(l.model.Novelty.Featureless)
	for i, b := range r.Prediction.Blocks {
		if f.transparent(i) || OnBar(r.Grid.Bounds(i), picture) {
			r.Blocks[i] = Block{Label: Empty}
			continue
		}
		if l.model.Rejection == nil && b.Novelty < featureless && !l.model.Smoothness.Allows(b.Class, r.tones.Of(&f.Image, i)) {
			r.blank = append(r.blank, len(r.shown))
		}
		r.Blocks[i] = Block{Label: Unknown}
		r.shown = append(r.shown, b)
	}
	// Marked scenes teach what a glare or a shadow is by what surrounds it, if enough does.
	if l.model.Masks != nil && 2*len(r.blank) < len(r.shown) {
		return
	}
	for _, i := range r.blank {
		r.shown[i].Novelty = featureless
	}
}

// picture returns the part of f between its bars. They stay in if the model was
// taught such a surface, or has one class: a defect must not pass for a bar.
func (l *Labeller) picture(r *Result, f *Frame) image.Rectangle {
	whole := image.Rect(0, 0, f.Image.Width, f.Image.Height)
	if models.IsDetector(r.Classes) {
		return whole
	}
	picture, blocksLeft := WithinBars(&f.Image), false
	for i := range r.Prediction.Blocks {
		b, box := &r.Prediction.Blocks[i], r.Grid.Bounds(i)
		blocksLeft = blocksLeft || !OnBar(box, picture)
		inBar := !box.Overlaps(picture)
		if inBar && l.model.Smoothness != nil && b.Novelty <= 1 && l.model.Smoothness.Allows(b.Class, r.tones.Of(&f.Image, i)) {
			return whole
		}
	}
	if !blocksLeft {
		return whole
	}
	return picture
}

// labelBlocks labels the blocks that are not Empty, from r.shown.
func (l *Labeller) labelBlocks(r *Result) {
	shown := r.shown
	for i := range r.Blocks {
		if r.Blocks[i].Label == Empty {
			continue
		}
		b := &shown[0]
		r.Blocks[i] = Block{Label: Label(b.Class), Margin: b.Margin, Novelty: b.Novelty}
		if b.Novelty > l.threshold {
			r.Blocks[i].Label = Unknown
		}
		r.Prediction.Blocks[i], shown = *b, shown[1:]
	}
}

// transparent reports whether no pixel of block i shows.
func (f *Frame) transparent(i int) bool {
	if f.Alpha == nil {
		return false
	}
	box := f.Image.Grid().Bounds(i)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		if slices.Max(f.Alpha[y*f.Image.Width:][box.Min.X:box.Max.X]) > 0 {
			return false
		}
	}
	return true
}
