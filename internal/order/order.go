// Package order finds order statistics.
package order

import "slices"

// Median returns the lower median of values, which it reorders, by Hoare's selection.
func Median(values []float32) float64 {
	middle := (len(values) - 1) / 2
	for low, high := 0, len(values)-1; low < high; {
		i, j, pivot := low, high, values[middle]
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < middle {
			low = i
		}
		if middle < i {
			high = j
		}
	}
	return float64(values[middle])
}

// MedianAndDeviation returns the median of values, and their median distance from it.
func MedianAndDeviation(values []float32) (median, deviation float32) {
	distances := slices.Clone(values)
	median = float32(Median(distances))
	for i, v := range distances {
		distances[i] = max(v-median, median-v)
	}
	return median, float32(Median(distances))
}

// Largest returns the indices of the k largest values, the largest first. It
// passes over those that do not exceed floor, and reuses the memory of buffer.
func Largest(buffer []int32, values []float32, k int, floor float32) []int32 {
	found := buffer[:0]
	for i, value := range values {
		if !(value > floor) {
			continue
		}
		if len(found) < k {
			found = append(found, 0)
		}
		at := len(found) - 1
		for ; at > 0 && values[found[at-1]] < value; at-- {
			found[at] = found[at-1]
		}
		found[at] = int32(i)
		if len(found) == k {
			floor = values[found[k-1]]
		}
	}
	return found
}
