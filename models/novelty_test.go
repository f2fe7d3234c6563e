package models

import (
	"math/rand/v2"
	"slices"
	"testing"

	"streamcode/internal/order"

	"github.com/stretchr/testify/require"
)

func TestMedianIsTheMiddleOfTheSortedValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for n := 1; n < 200; n++ {
		values := make([]float32, n)
		for i := range values {
			values[i] = float32(rng.IntN(1 + n%7*10))
		}
		want := slices.Sorted(slices.Values(values))[(n-1)/2]
		require.Equal(t, float64(want), order.Median(values))
	}
}
