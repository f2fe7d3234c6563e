package riemann

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// ErrNoMean says that the search for a mean did not settle, as may happen with
// large negative weights.
var ErrNoMean = errors.New("riemann: the mean does not converge")

// Mean sets dst to the weighted Karcher mean of points: a y with
// Σⱼ wⱼ log_y(aⱼ) = 0. The weights must have a positive sum; nil means equal.
// With ErrNoMean, dst is the best point that was found.
func Mean(m Manifold, dst, points, weights []float64) error {
	size, _ := m.Dims()
	if weights == nil {
		weights = slices.Repeat([]float64{1}, count(points, size))
	}
	copy(dst, row(points, floats.MaxIdx(weights), size))
	pull, spread := seekMean(m, dst, weights, 1e-12, func(logs, y []float64) { m.Log(logs, y, points) })
	if !(pull <= 1e-6*spread+1e-9) {
		return ErrNoMean
	}
	return nil
}

// RoughMean returns a point near the [Mean] of points, as the origin of a [Chart]
// should be. It has a Chart's speed, and stops within about 0.1% of their spread.
func RoughMean(m Manifold, points []float32) []float64 {
	size, dim := m.Dims()
	n := count(points, size)
	mean, tangents := Convert[float64](points[:size]), make([]float32, n*dim)
	seekMean(m, mean, slices.Repeat([]float64{1}, n), 1e-3, func(logs, y []float64) {
		(&Chart{Origin: y}).Coordinates(m, tangents, points)
		copy(logs, Convert[float64](tangents))
	})
	return mean
}

// seekMean moves y by gradient descent, until the weighted mean of the points'
// logarithms there is at most tolerance times their spread. It returns the length
// of that pull, and the spread. logAt takes the logarithms.
func seekMean(m Manifold, y, weights []float64, tolerance float64, logAt func(logs, y []float64)) (length, spread float64) {
	size, dim := m.Dims()
	logs, total := make([]float64, len(weights)*dim), floats.Sum(weights)
	pullAt := func(y []float64) []float64 {
		logAt(logs, y)
		pull := make([]float64, dim)
		for j, w := range weights {
			floats.AddScaled(pull, w/total, row(logs, j, dim))
		}
		return pull
	}

	pull := pullAt(y)
	spread = floats.Norm(logs, 2) / math.Sqrt(float64(len(weights)))
	next, move, step := make([]float64, size), make([]float64, dim), 1.0
	for i := 0; i < 500 && step > 1e-4 && floats.Norm(pull, 2) > tolerance*spread; i++ {
		m.Exp(next, y, floats.ScaleTo(move, step, pull))
		nextPull := pullAt(next)
		if !(floats.Norm(nextPull, 2) < floats.Norm(pull, 2)) {
			step /= 2
			continue
		}
		if floats.Dot(nextPull, pull) < -0.2*floats.Dot(pull, pull) { // overshot
			step *= 0.8
		}
		copy(y, next)
		pull = nextPull
	}
	return floats.Norm(pull, 2), spread
}
