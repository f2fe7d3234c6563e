package anomaly

import "math"

// A normal is a normal distribution.
type normal struct{ mean, deviation float64 }

func (n normal) standardise(v float32) float32 { return float32((float64(v) - n.mean) / n.deviation) }

// moments sum up weighted values. A negative weight takes a value out again.
type moments struct{ weight, sum, squares float64 }

func (m *moments) add(v, weight float64) { m.join(moments{weight, weight * v, weight * v * v}) }

func (m *moments) join(other moments) {
	m.weight += other.weight
	m.sum += other.sum
	m.squares += other.squares
}

// squaresAbout returns the weighted sum of the squared distances from a centre.
func (m *moments) squaresAbout(centre float64) float64 {
	return max(m.squares-2*centre*m.sum+centre*centre*m.weight, 0)
}

// normal estimates the distribution of the values. The mean and the variance of
// the prior count as much as values of the given weights.
func (m *moments) normal(prior normal, meanWeight, varianceWeight float64) normal {
	mean := (m.sum + meanWeight*prior.mean) / (m.weight + meanWeight)
	variance := (m.squaresAbout(mean) + varianceWeight*prior.deviation*prior.deviation) / (m.weight + varianceWeight)
	return normal{mean, math.Sqrt(variance)}
}
