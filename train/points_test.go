package train_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"streamcode/plugins"
	"streamcode/points"
	"streamcode/riemann"
	"streamcode/train"
)

func BenchmarkPoints(b *testing.B) {
	const n, samples = 320, 256
	for _, side := range []int{8, 22, 64} {
		set := &points.Set{
			Spec:    plugins.Spec{Name: points.Name, Version: "1", Pixels: plugins.Grey, Manifold: plugins.SPD, Size: side, Points: 1},
			Classes: []string{"a", "b", "c", "d"},
		}
		rng, signals := rand.New(rand.NewPCG(1, 1)), mat.NewDense(side, samples, nil)
		for i := range n {
			signals.Apply(func(_, _ int, _ float64) float64 { return rng.NormFloat64() }, signals)
			signals.RawRowView(i % 4)[0] = 10
			var covariance mat.Dense
			covariance.Mul(signals, signals.T())
			set.Values, set.Labels = append(set.Values, riemann.Convert[float32](covariance.RawMatrix().Data)...), append(set.Labels, i%4)
		}
		b.Run(fmt.Sprint(side), func(b *testing.B) {
			for b.Loop() {
				_, err := train.Points(b.Context(), set, train.Options{Preset: train.Accurate})
				require.NoError(b, err)
			}
		})
	}
}
