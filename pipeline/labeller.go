package pipeline

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"streamcode/classifier"
	"streamcode/internal/scratch"
	"streamcode/models"
	"streamcode/plugins"
	"streamcode/riemann"
)

// Options adjust a Labeller. The zero value is the default.
type Options struct {
	// Threshold is the novelty above which a block or frame is Unknown. Zero
	// means 1, the model's own; NoUnknown forces the best class.
	Threshold float64

	// Find makes the model's extractors. Nil means FindBuiltin.
	Find plugins.Finder
}

// NoUnknown is the threshold that nothing exceeds.
const NoUnknown = math.MaxFloat32

// A Labeller labels frames with a model. It is safe for concurrent use.
type Labeller struct {
	model     *models.Model
	layout    models.Layout
	describer *Describer
	coder     *riemann.Coder
	threshold float32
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
	coder, err := riemann.NewCoder(m.Dictionary(), m.Coding())
	if err != nil {
		return nil, err
	}
	return &Labeller{m, m.Layout(), describer, coder, float32(min(cmp.Or(o.Threshold, 1), NoUnknown))}, nil
}

// Model returns the labeller's model.
func (l *Labeller) Model() *models.Model { return l.model }

// Process labels f's blocks, and f from their pooled features.
func (l *Labeller) Process(r *Result, f *Frame) (err error) {
	if r.Points, err = l.describer.Describe(r.Points, &f.Image); err != nil {
		return err
	}
	r.Codes.Reset()
	l.coder.Encode(&r.Codes, r.Points)

	r.Classes, r.Grid = l.model.Classes, f.Image.Grid()
	r.Blocks, r.novelties = scratch.Resize(r.Blocks, r.Grid.Len()), r.novelties[:0]
	pool, votes := l.model.NewPool(), make([]int, len(r.Classes))
	perBlock := len(r.Codes.Tangents) / len(r.Blocks)
	var (
		features classifier.Vector
		scores   []float32
	)
	for i := range r.Blocks {
		if f.transparent(i) {
			r.Blocks[i] = Block{Label: Empty}
			continue
		}
		features = l.layout.Features(features, &r.Codes, i)
		scores = l.model.Block.Scores(scores, features)
		class, margin := classifier.Best(scores)
		novelty := l.model.Novelty.OfBlock(&r.Codes, i, l.layout.Samples)
		if !(novelty < NoUnknown) {
			return errors.New("a block's descriptor cannot be coded: it is not on its manifold, or its numbers are too large")
		}
		r.Blocks[i] = Block{Label(class), margin, novelty}
		if novelty > l.threshold {
			r.Blocks[i].Label = Unknown
		}
		pool.Add(features, r.Codes.Tangents[i*perBlock:][:perBlock])
		votes[class]++
		r.novelties = append(r.novelties, novelty)
	}
	if pool.Len() == 0 {
		return errors.New("the picture is wholly transparent")
	}
	median := models.Median(r.novelties)
	r.Novelty = l.model.Novelty.OfFrame(median, pool.Len())
	seed, edge := l.model.RegionLimits(median, pool.Len())
	r.findRegions(l.threshold*float32(edge), l.threshold*float32(seed))
	r.countShares()
	l.labelFrame(r, pool, votes)
	return nil
}

// labelFrame takes the number of blocks for which each class is best.
func (l *Labeller) labelFrame(r *Result, pool *models.Pool, votes []int) {
	if r.Novelty > float64(l.threshold) {
		r.Label, r.Confidence = Unknown, 1-l.model.Novelty.Known(r.Novelty/float64(l.threshold))
		return
	}
	class, chance := l.model.Judge(pool, votes)
	r.Label, r.Confidence = Label(class), chance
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
