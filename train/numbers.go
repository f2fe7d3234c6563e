package train

import "slices"

// spreadOut returns at most count elements of s, evenly spaced.
func spreadOut[T any](s []T, count int) []T {
	chosen := make([]T, min(count, len(s)))
	for i := range chosen {
		chosen[i] = s[(2*i+1)*len(s)/(2*len(chosen))]
	}
	return chosen
}

// exceededBy sorts values, and returns the one that a given share of them exceed.
func exceededBy(values []float32, share float64) float64 {
	slices.Sort(values)
	return float64(exceeded(values, share))
}

// exceeded returns the one of sorted values that a given share of them exceed.
func exceeded(sorted []float32, share float64) float32 {
	return sorted[int(float64(len(sorted))*(1-share))]
}
