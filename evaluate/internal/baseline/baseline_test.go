package baseline

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/riemann"
)

// clusters returns points around one centre a class, each along its own axis from origin.
func clusters(m riemann.Manifold, origin []float64, classes, count int, seed uint64) Points {
	rng := rand.New(rand.NewPCG(seed, 0))
	size, dim := m.Dims()
	p, x, v := Points{Manifold: m, Classes: classes}, make([]float64, size), make([]float64, dim)
	for i := range count {
		for j := range v {
			v[j] = 0.07 * rng.NormFloat64()
		}
		v[dim-1-i%classes] += 0.7
		m.Exp(x, origin, v)
		p.Values, p.Labels = append(p.Values, riemann.Convert[float32](x)...), append(p.Labels, i%classes)
	}
	return p
}

func TestMethodsSeparateClusters(t *testing.T) {
	for name, space := range map[string]struct {
		manifold riemann.Manifold
		origin   []float64
	}{
		"spd":       {riemann.SPD(3), []float64{1, 0, 0, 0, 1, 0, 0, 0, 1}},
		"sphere":    {riemann.Sphere(6), []float64{1, 0, 0, 0, 0, 0}},
		"euclidean": {riemann.Euclidean(4), []float64{5, 5, 5, 5}},
	} {
		for _, method := range Methods {
			t.Run(name+"/"+method.Name, func(t *testing.T) {
				test := clusters(space.manifold, space.origin, 3, 30, 2)
				predict, err := method.Fit(t.Context(), clusters(space.manifold, space.origin, 3, 90, 1), 0)
				require.NoError(t, err)
				assert.Equal(t, test.Labels, predict(test.Values))
			})
		}
	}
}

func TestMethodsTakeOnePointAClass(t *testing.T) {
	p := Points{Manifold: riemann.Euclidean(2), Values: []float32{1, 0, 0, 1}, Labels: []int{0, 1}, Classes: 2}
	for _, method := range Methods {
		predict, err := method.Fit(t.Context(), p, 0)
		require.NoError(t, err, method.Name)
		assert.Equal(t, p.Labels, predict(p.Values), method.Name)
	}
}

func TestMethodsStopWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, method := range Methods {
		_, err := method.Fit(ctx, clusters(riemann.Euclidean(3), make([]float64, 3), 3, 30, 1), 0)
		assert.ErrorIs(t, err, context.Canceled, method.Name)
	}
}

func TestGKNNMeasuresAlongGeodesics(t *testing.T) {
	// 4 is nearer to 1 by difference, and to 10 by ratio.
	predict, err := GKNN(t.Context(), Points{Manifold: riemann.SPD(1), Values: []float32{1, 10}, Labels: []int{0, 1}, Classes: 2}, 0)
	require.NoError(t, err)
	assert.Equal(t, []int{1, 0}, predict([]float32{4, 3}))
}

func TestValidationKeepsGroupsTogether(t *testing.T) {
	p := Points{Values: make([]float32, 8), Labels: []int{0, 0, 0, 0, 0, 0, 1, 1}, Groups: []int{7, 7, 8, 8, 9, 9, 3, 3}, Classes: 2}
	for fold := range folds {
		learn, heldOut := p.divide(fold)
		assert.Equal(t, []int{7 + fold, 7 + fold}, heldOut.Groups)
		assert.Contains(t, learn.Labels, 1, "a class's only group is never held out")
	}
}
