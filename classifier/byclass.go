package classifier

import "streamcode/internal/simd"

// byClass holds the weights of a Linear class by class, so that it is quick to
// score or change a few of many classes.
type byClass struct {
	features, stride int
	weights          []float32 // a row for each class, with its bias after its features
	dense            int       // every example starts with so many features in order: whole vectors of them
	products         [1]simd.Vec
	factor           simd.Vec
}

func newByClass(p Problem) *byClass {
	dense := p.Features
	for _, x := range p.Examples {
		n := 0
		for n < min(dense, len(x.Features)) && x.Features[n] == int32(n) {
			n++
		}
		dense = n
	}
	stride := simd.Groups(p.Features+1) * simd.Lanes
	return &byClass{features: p.Features, stride: stride, weights: make([]float32, p.Classes*stride), dense: dense &^ (simd.Lanes - 1)}
}

func (w *byClass) row(class int) []float32 { return w.weights[class*w.stride:][:w.features+1] }

func (w *byClass) score(class int, x Vector) float32 {
	row := w.row(class)
	simd.Dots(w.products[:], simd.Vecs(row[:w.dense]), 0, simd.Vecs(x.Values[:w.dense]))
	sum := row[w.features] + w.products[0].Sum()
	for k := w.dense; k < len(x.Features); k++ {
		sum += row[x.Features[k]] * x.Values[k]
	}
	return sum
}

// add adds step·(x, 1) to the weights of a class.
func (w *byClass) add(class int, step float32, x Vector) {
	row := w.row(class)
	w.factor.Fill(step)
	simd.AddScaled(simd.Vecs(row[:w.dense]), &w.factor, simd.Vecs(x.Values[:w.dense]))
	for k := w.dense; k < len(x.Features); k++ {
		row[x.Features[k]] += step * x.Values[k]
	}
	row[w.features] += step
}

func (w *byClass) linear() *Linear {
	l := newLinear(len(w.weights)/w.stride, w.features)
	for class := range l.classes {
		for feature, weight := range w.row(class) {
			l.table[feature*l.width+class/simd.Lanes][class%simd.Lanes] = weight
		}
	}
	return l
}
