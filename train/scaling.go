package train

import (
	"cmp"
	"context"
	"math"
	"slices"

	"streamcode/classifier"
	"streamcode/internal/linalg"
	"streamcode/riemann"
)

// A scaling changes what the block SVM's regulariser holds to be simple, and
// not what it can express: the result is still one weight for each atom.
//
// The SVM sees a linear image of the code, whitened within the classes. For a
// Riemannian code that is the weighted sum of its atoms' tangents, so that near
// atoms get like weights, and the code follows it. Pooled codes are their own image.
type scaling struct {
	image    *classifier.Linear // nil where the SVM sees the features as they are
	withCode bool
}

// blockTrainer returns the function that trains the block classifier for a
// cost, each time starting from the last solution.
func (t *fit) blockTrainer(ctx context.Context) func(cost float64) (*classifier.Linear, error) {
	p := t.blockProblem()
	s, scaleErr := t.scale(&p)
	trainer := classifier.NewTrainer(p)
	return func(cost float64) (*classifier.Linear, error) {
		l, err := trainer.Train(ctx, cost)
		if err = cmp.Or(scaleErr, err); err != nil {
			return nil, err
		}
		return s.undo(l), nil
	}
}

// scale learns the scaling for the fit's block problem, and applies it to p.
func (t *fit) scale(p *classifier.Problem) (s scaling, err error) {
	m, atoms := t.model, t.model.Dictionary().Len()
	if m.SeesChart { // which is whitened already
		return s, nil
	}
	dim, floor, size := atoms, 0.1, 1.0
	if s.withCode = m.Rule == riemann.Affine; s.withCode {
		dim, floor, size = t.dim, 0.01, 2.0
	}
	places := make([]float32, (atoms+1)*dim) // a row for each atom, and the biases
	if s.withCode {
		(&riemann.Chart{Origin: t.origin}).Coordinates(t.descriptor.Manifold(), places, riemann.Convert[float32](m.Atoms))
		if t.bare && dim > maxDense { // the atoms span all that a code can reach
			places = linalg.Products(places, linalg.Orthonormal(places, dim), dim)
			dim = len(places) / (atoms + 1)
		}
	} else {
		for j := range atoms {
			places[j*dim+j] = 1
		}
	}

	const most = 4000 // examples are enough for a covariance
	plain := classifier.NewLinear(dim, places)
	var rows []float32
	var labels []int
	for i := 0; i < len(p.Examples); i += 1 + len(p.Examples)/most {
		rows, labels = append(rows, plain.Scores(nil, p.Examples[i])...), append(labels, p.Labels[i])
	}
	for j, mean := range riemann.Centroids(rows, dim, make([]int, len(labels))) {
		places[atoms*dim+j] = -mean
	}
	riemann.Centre(rows, dim, labels)
	whitening, _, err := riemann.Whitening(rows, dim, floor)
	if err != nil {
		return s, err
	}
	for i := range whitening {
		whitening[i] *= float32(size / math.Sqrt(float64(dim)))
	}
	s.image = classifier.NewLinear(dim, linalg.Products(places, whitening, dim))

	numbers := classifier.Dense(make([]float32, dim)).Features
	for i, x := range p.Examples {
		y := classifier.Vector{Features: numbers, Values: s.image.Scores(nil, x)}
		if s.withCode {
			y.Features, y.Values = slices.Concat(numbers, x.Features), append(y.Values, x.Values...)
			for k := range x.Features {
				y.Features[dim+k] += int32(dim)
			}
		}
		p.Examples[i] = y
	}
	if p.Features = dim; s.withCode {
		p.Features += atoms
	}
	return s, nil
}

// undo turns a classifier of scaled features into one of plain features.
func (s scaling) undo(l *classifier.Linear) *classifier.Linear {
	if s.image == nil {
		return l
	}
	classes, dim, scaled := l.Classes(), s.image.Classes(), l.Weights()
	ofImage := classifier.NewLinear(classes, append(scaled[:dim*classes:dim*classes], make([]float32, classes)...))
	var weights []float32
	for place := range slices.Chunk(s.image.Weights(), dim) {
		weights = append(weights, ofImage.Scores(nil, classifier.Dense(place))...)
	}
	rest := scaled[dim*classes:] // the code's weights, if any, and the biases
	for i, w := range rest {
		weights[len(weights)-len(rest)+i] += w
	}
	return classifier.NewLinear(classes, weights)
}
