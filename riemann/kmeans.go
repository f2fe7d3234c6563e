package riemann

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"streamcode/internal/simd"
)

// KMeans groups vectors of length dim, such as a Chart's coordinates, into at
// most k clusters, by greedy k-means++ and up to the given rounds of Lloyd's algorithm.
// It returns the centres and each vector's cluster. No cluster is empty, so
// there are fewer than k where the vectors are too few or too alike.
func KMeans(vectors []float32, dim, k, rounds int, rng *rand.Rand) (centres []float32, clusters []int) {
	n := count(vectors, dim)
	lanes := make([]simd.Vec, simd.Groups(n)*dim)
	for g := range simd.Groups(n) {
		simd.LoadRows(row(lanes, g, dim), vectors[g*simd.Lanes*dim:])
	}
	centres = seedCentres(vectors, lanes, dim, k, rng)

	var s search
	clusters = make([]int, n)
	for round, moved := 0, true; round <= rounds && moved; round++ {
		moved = round == 0
		in := newIndex(centres, dim)
		for g := range simd.Groups(n) {
			s.run(in, row(lanes, g, dim), 1)
			for lane, centre := range s.nearest[0][:min(simd.Lanes, n-g*simd.Lanes)] {
				moved = moved || clusters[g*simd.Lanes+lane] != int(centre)
				clusters[g*simd.Lanes+lane] = int(centre)
			}
		}
		renumber(clusters, count(centres, dim))
		centres = Centroids(vectors, dim, clusters)
	}
	return centres, clusters
}

// seedCentres is greedy k-means++ on the vectors, which lanes holds in groups of
// eight. For each of up to k centres it draws a few candidates, in proportion to
// their squared distance from the centres so far, and keeps the best.
func seedCentres(vectors []float32, lanes []simd.Vec, dim, k int, rng *rand.Rand) (centres []float32) {
	const trials = 8
	n := count(vectors, dim)
	distances, sums := slices.Repeat([]float32{math.MaxFloat32}, n), make([]float64, n)
	table := make([]simd.Vec, simd.Groups(n)*trials) // the squared distances that each candidate would leave
	candidates := slices.Clone(row(vectors, rng.IntN(n), dim))
	var s search
	for {
		in, left := newIndex(candidates, dim), make([]float64, count(candidates, dim))
		for g := range simd.Groups(n) {
			s.run(in, row(lanes, g, dim), 0)
			for c := range left {
				var sum float32
				for lane, distance := range distances[g*simd.Lanes : min((g+1)*simd.Lanes, n)] {
					distance = min(distance, max(s.squared[c][lane], 0))
					table[g*trials+c][lane], sum = distance, sum+distance
				}
				left[c] += float64(sum)
			}
		}
		best, total := floats.MinIdx(left), 0.0
		for i := range distances {
			distances[i] = table[i/simd.Lanes*trials+best][i%simd.Lanes]
			total += float64(distances[i])
			sums[i] = total
		}
		centres = append(centres, row(candidates, best, dim)...)
		if len(centres) >= k*dim || !(total > 0) {
			return centres
		}
		candidates = candidates[:0]
		for range trials {
			i, _ := slices.BinarySearch(sums, (1-rng.Float64())*total)
			candidates = append(candidates, row(vectors, i, dim)...)
		}
	}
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

// Centre subtracts from each vector the mean of its cluster, and returns the [Centroids].
func Centre(vectors []float32, dim int, clusters []int) []float32 {
	means := Centroids(vectors, dim, clusters)
	for i, c := range clusters {
		v := row(vectors, i, dim)
		for j, mean := range row(means, c, dim) {
			v[j] -= mean
		}
	}
	return means
}
