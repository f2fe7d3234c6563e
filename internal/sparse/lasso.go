package sparse

import (
	"context"
	"math/rand/v2"

	"streamcode/internal/simd"
)

// LearnLasso moves atoms, in place, to lower the mean lasso objective of vectors.
//
// It is Mairal's online method: each round codes a random batch, adds it to the
// fading sums A = Σ ααᵀ and B = Σ αxᵀ, and minimises over one atom at a time.
func LearnLasso(ctx context.Context, atoms, vectors []float32, dim int, lambda float64, rounds int, rng *rand.Rand) error {
	const batch = 256
	k, width := len(atoms)/dim, simd.Groups(dim)
	all, x := upTo(k), make([]simd.Vec, width)
	padded, a, b := make([]simd.Vec, k*width), make([]simd.Vec, simd.Groups(k*k)), make([]simd.Vec, k*width)
	draw := func() []float32 { return row(vectors, rng.IntN(len(vectors)/dim), dim) }
	for j := range k {
		normalise(row(atoms, j, dim), 0)
		copy(simd.Floats(row(padded, j, width)), row(atoms, j, dim))
	}
	for round := range rounds {
		if err := ctx.Err(); err != nil {
			return err
		}
		fade := simd.Broadcast(float32(round) / float32(round+8))
		simd.Scale(a, &fade, a)
		simd.Scale(b, &fade, b)
		pursuit := NewDictionary(atoms, dim).NewPursuit()
		for range batch {
			clear(x)
			copy(simd.Floats(x), draw())
			members, weights := pursuit.Lasso(simd.Floats(x)[:dim], lambda)
			simd.AddToRows(x, b, members, weights)
			for i, j := range members {
				products := row(simd.Floats(a), int(j), k)
				for n, other := range members {
					products[other] += weights[i] * weights[n]
				}
			}
		}
		for j := range k {
			atom, products := row(padded, j, width), row(simd.Floats(a), j, k)
			values := simd.Floats(atom)[:dim]
			if products[j] < 1e-6 { // unused, so start afresh
				copy(values, draw())
				normalise(values, 0)
			} else {
				step := simd.Broadcast(-1 / products[j])
				simd.Scale(x, &minusOne, row(b, j, width))
				simd.MixRows(x, padded, all, products)
				simd.AddScaled(atom, &step, x)
				normalise(values, 1)
			}
			copy(row(atoms, j, dim), values)
		}
	}
	return nil
}

// normalise scales x to length 1 if it is longer than the given length.
func normalise(x []float32, above float32) {
	if length := norm(x); length > above {
		for i := range x {
			x[i] /= length
		}
	}
}
