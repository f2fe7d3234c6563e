package simd

// These primitives work in float64, on rows whose length is a multiple of 8.
var (
	mixWide      = mixWideGo
	addOuterWide = addOuterWideGo
)

// MixWide sets v to Σₖ weights[k]·rowₖ, where the rows of table are stride apart.
func MixWide(v, table []float64, stride int, weights []float64) {
	mixWide(v, table[:len(weights)*stride], stride, weights)
}

// AddOuterWide adds weights[k]·v to row k of table. Its rows are stride apart.
func AddOuterWide(v, table []float64, stride int, weights []float64) {
	addOuterWide(v, table[:len(weights)*stride], stride, weights)
}

func mixWideGo(v, table []float64, stride int, weights []float64) {
	clear(v)
	for k, w := range weights {
		axpy(v, w, table[k*stride:])
	}
}

func addOuterWideGo(v, table []float64, stride int, weights []float64) {
	for k, w := range weights {
		axpy(table[k*stride:][:len(v)], w, v)
	}
}
