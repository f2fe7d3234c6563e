package riemann

import (
	"math"
	"math/rand/v2"
	"slices"

	"streamcode/internal/simd"
)

// KMeans groups vectors of length dim, such as a Chart's coordinates, into at
// most k clusters, by k-means++ and up to the given rounds of Lloyd's algorithm.
// It returns the centres and each vector's cluster. No cluster is empty, so
// there are fewer than k where the vectors are too few or too alike.
func KMeans(vectors []float32, dim, k, rounds int, rng *rand.Rand) (centres []float32, clusters []int) {
	n := count(vectors, dim)
	lanes := make([]simd.Vec, simd.Groups(n)*dim)
	for g := range simd.Groups(n) {
		loadLanes(row(lanes, g, dim), vectors[g*simd.Lanes*dim:])
	}
	var s search
	// assign visits each vector with the nearest of the given centres.
	assign := func(centres []float32, visit func(i, centre int, squared float32)) {
		in := newIndex(centres, dim)
		for i := range n {
			lane := i % simd.Lanes
			if lane == 0 {
				s.run(in, row(lanes, i/simd.Lanes, dim), 1)
			}
			visit(i, int(s.nearest[0][lane]), s.least(lane))
		}
	}

	gaps := slices.Repeat([]float32{math.MaxFloat32}, n)
	for next := rng.IntN(n); next >= 0 && len(centres) < k*dim; next = draw(gaps, rng) {
		centres = append(centres, row(vectors, next, dim)...)
		assign(row(vectors, next, dim), func(i, _ int, squared float32) { gaps[i] = min(gaps[i], squared) })
	}

	clusters = make([]int, n)
	for round, moved := 0, true; round <= rounds && moved; round++ {
		moved = round == 0
		assign(centres, func(i, centre int, _ float32) {
			moved = moved || clusters[i] != centre
			clusters[i] = centre
		})
		renumber(clusters, count(centres, dim))
		centres = Centroids(vectors, dim, clusters)
	}
	return centres, clusters
}

// draw picks an index with a chance in proportion to its weight, or −1 if all are zero.
func draw(weights []float32, rng *rand.Rand) int {
	var total float64
	for _, w := range weights {
		total += float64(w)
	}
	left := rng.Float64() * total
	for i, w := range weights {
		if left -= float64(w); left < 0 {
			return i
		}
	}
	return -1
}

// renumber closes the gaps that empty clusters leave among k.
func renumber(clusters []int, k int) {
	numbers := make([]int, k+1)
	for _, c := range clusters {
		numbers[c+1] = 1
	}
	for c := range k {
		numbers[c+1] += numbers[c]
	}
	for i, c := range clusters {
		clusters[i] = numbers[c]
	}
}

// Centroids returns the mean of the vectors in each cluster, or zeros for an empty one.
func Centroids(vectors []float32, dim int, clusters []int) []float32 {
	sizes := make([]float64, slices.Max(clusters)+1)
	sums := make([]float64, len(sizes)*dim)
	for i, c := range clusters {
		sizes[c]++
		sum := row(sums, c, dim)
		for j, v := range row(vectors, i, dim) {
			sum[j] += float64(v)
		}
	}
	for i := range sums {
		sums[i] /= max(sizes[i/dim], 1)
	}
	return Convert[float32](sums)
}
