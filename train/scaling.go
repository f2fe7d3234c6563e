package train

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"streamcode/classifier"
	"streamcode/internal/linalg"
	"streamcode/riemann"
)

// A scaling changes what the block SVM's regulariser holds to be simple, and
// not what it can express: the result is still one weight for each atom.
// The SVM sees a linear image of the code, whitened within the classes.
type scaling struct {
	image    *classifier.Linear // nil where the SVM sees the features as they are
	withCode bool               // the code itself follows its image
}

// A scalingStage learns a scaling for a problem whose features are codes over d.
type scalingStage func(d riemann.Dictionary, origin []float64, p classifier.Problem) (scaling, error)

// tangentScaling takes the weighted sum of the atoms' tangents as a code's image,
// so that near atoms get like weights. If the tangents are long, it works within
// their span, which is all that a code can reach.
func tangentScaling(long bool) scalingStage {
	return func(d riemann.Dictionary, origin []float64, p classifier.Problem) (scaling, error) {
		_, dim := d.Manifold.Dims()
		rows := append((&riemann.Chart{Origin: origin}).AtomCoordinates(d), make([]float32, dim)...)
		if long {
			rows = linalg.Products(rows, linalg.Orthonormal(rows, dim), dim)
		}
		image, err := whitenedImage(rows, p, 0.01, 2)
		return scaling{image: image, withCode: true}, err
	}
}

// codeScaling takes a pooled code as its own image.
func codeScaling(d riemann.Dictionary, _ []float64, p classifier.Problem) (scaling, error) {
	n := d.Len()
	identity := make([]float32, (n+1)*n)
	for j := range n {
		identity[j*n+j] = 1
	}
	image, err := whitenedImage(identity, p, 0.1, 1)
	return scaling{image: image}, err
}

// whitenedImage takes a linear map with a row for each feature, and a row of zeros
// for the biases. It returns that map centred and whitened, to about the given
// length. floor is as in riemann.Whitening.
func whitenedImage(rows []float32, p classifier.Problem, floor, length float64) (*classifier.Linear, error) {
	const most = 4000 // examples are enough for a covariance
	dim := len(rows) / (p.Features + 1)
	plain := classifier.NewLinear(dim, rows)
	var images []float32
	var labels []int
	for i := 0; i < len(p.Examples); i += 1 + len(p.Examples)/most {
		images = append(images, plain.Scores(nil, p.Examples[i])...)
		labels = append(labels, p.Labels[i])
	}
	for j, mean := range riemann.Centroids(images, dim, make([]int, len(labels))) {
		rows[p.Features*dim+j] = -mean
	}
	riemann.Centre(images, dim, labels)
	whitening, _, err := riemann.Whitening(images, dim, floor)
	if err != nil {
		return nil, err
	}
	blas32.Scal(float32(length/math.Sqrt(float64(dim))), linalg.Vector(whitening))
	return classifier.NewLinear(dim, linalg.Products(rows, whitening, dim)), nil
}

// apply replaces the examples of p by their scaled features.
func (s scaling) apply(p *classifier.Problem) {
	dim := s.image.Classes()
	dense := classifier.Dense(make([]float32, dim)).Features
	for i, x := range p.Examples {
		y := classifier.Vector{Features: dense, Values: s.image.Scores(nil, x)}
		if s.withCode {
			y.Features, y.Values = slices.Concat(dense, x.Features), append(y.Values, x.Values...)
			for k := range x.Features {
				y.Features[dim+k] += int32(dim)
			}
		}
		p.Examples[i] = y
	}
	if s.withCode {
		p.Features += dim
	} else {
		p.Features = dim
	}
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
