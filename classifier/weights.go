package classifier

import "streamcode/internal/simd"

// weights holds a Linear while it is trained, laid out so that it is quick to
// score or change a few of many classes.
//
// The dense features are those that every example lists first and in order,
// rounded down to whole vectors. Their weights lie class by class.
type weights struct {
	numDense int
	dense    []float32 // a row for each class
	sparse   *Linear   // the weights of the other features, and the biases

	// Scratch space.
	lanes, products []simd.Vec
	product         [1]simd.Vec
	factor          simd.Vec
	scores          []float32
}

func newWeights(p Problem) *weights {
	numDense := p.Features
	for _, x := range p.Examples {
		n := 0
		for n < min(numDense, len(x.Features)) && x.Features[n] == int32(n) {
			n++
		}
		numDense = n
	}
	numDense -= numDense % simd.Lanes
	sparse := newLinear(p.Classes, p.Features)
	return &weights{
		numDense: numDense, dense: make([]float32, p.Classes*numDense), sparse: sparse,
		lanes: make([]simd.Vec, numDense), products: make([]simd.Vec, sparse.stride()),
	}
}

func (w *weights) denseRow(class int) []float32 { return w.dense[class*w.numDense:][:w.numDense] }

// split returns the values of x's dense features, and the rest of x.
func (w *weights) split(x Vector) (dense []simd.Vec, rest Vector) {
	return simd.Vecs(x.Values[:w.numDense]), Vector{x.Features[w.numDense:], x.Values[w.numDense:]}
}

// scoreAll returns a row of scores for each of up to simd.Lanes examples, valid until the next call.
func (w *weights) scoreAll(examples []*example) simd.Matrix {
	if w.numDense > 0 {
		for lane, e := range examples {
			simd.SetLane(w.lanes, e.Values[:w.numDense], lane)
		}
		simd.Project(w.products[:w.sparse.classes], w.dense, w.numDense, w.lanes)
	}
	w.scores = simd.AppendRows(w.scores[:0], w.products, len(examples))
	scores := simd.NewMatrix(w.scores, w.sparse.stride())
	w.factor.Fill(1)
	for i, e := range examples {
		_, rest := w.split(e.Vector)
		sums := simd.Vecs(scores.Row(i))
		simd.AddScaled(sums, &w.factor, w.sparse.biases)
		simd.MixRows(sums, w.sparse.table, rest.Features, rest.Values)
	}
	return scores.Part(0, 0, len(examples), w.sparse.classes)
}

// scoreSome returns the scores of some classes. It reuses the memory of buffer.
func (w *weights) scoreSome(buffer []float32, classes []int32, x Vector) []float32 {
	dense, rest := w.split(x)
	scores, biases := buffer[:0], simd.Floats(w.sparse.biases)
	for _, class := range classes {
		simd.Dots(w.product[:], simd.Vecs(w.denseRow(int(class))), 0, dense)
		scores = append(scores, biases[class]+w.product[0].Sum())
	}
	for k, feature := range rest.Features {
		row, value := w.sparse.row(int(feature)), rest.Values[k]
		for i, class := range classes {
			scores[i] += value * row[class]
		}
	}
	return scores
}

// add adds step·(x, 1) to the weights of a class.
func (w *weights) add(class int, step float32, x Vector) {
	dense, rest := w.split(x)
	w.factor.Fill(step)
	simd.AddScaled(simd.Vecs(w.denseRow(class)), &w.factor, dense)
	w.sparse.add(class, step, rest)
}

// addDenseTo completes l, which is w.sparse or a copy of it, and returns it.
func (w *weights) addDenseTo(l *Linear) *Linear {
	for class := range l.classes {
		for feature, weight := range w.denseRow(class) {
			l.row(feature)[class] += weight
		}
	}
	return l
}
