package covariance

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/simd"
	"streamcode/internal/testkit/texture"
	"streamcode/plugins"
	"streamcode/riemann"
)

func extract(t testing.TB, settings plugins.Settings, img plugins.Image) []float32 {
	t.Helper()
	e, err := New(settings)
	require.NoError(t, err)
	points := make([]float32, img.Grid().Len()*e.Spec().BlockLen())
	require.NoError(t, e.Extract(points, img.In(e.Spec().Pixels, new(plugins.Image))))
	return points
}

// reference computes FFᵀ/n + σI in float64. at reads a channel of the reduced block.
func reference(img plugins.Image, block, scale int, features func(at func(dx, dy, channel int) float64) []float64) []float64 {
	side, channels := plugins.BlockSize/scale, img.Format.Channels()
	var matrix []float64
	for y := 1; y < side-1; y++ {
		for x := 1; x < side-1; x++ {
			f := features(func(dx, dy, channel int) (mean float64) {
				for i := range scale * scale {
					mean += float64(img.Block(block)[((y+dy)*scale+i/scale)*img.Stride()+((x+dx)*scale+i%scale)*channels+channel])
				}
				return mean / 255 / float64(scale*scale)
			})
			if matrix == nil {
				matrix = make([]float64, len(f)*len(f))
				for i := range f {
					matrix[i*len(f)+i] = 1e-6
				}
			}
			for i := range matrix {
				matrix[i] += f[i/len(f)] * f[i%len(f)] / float64((side-2)*(side-2))
			}
		}
	}
	return matrix
}

func TestMatricesMatchFloat64(t *testing.T) {
	grey := texture.Draw(1, 70, 45, 0)
	for features, formula := range map[string]func(at func(dx, dy, channel int) float64) []float64{
		defaults["features"]: func(at func(int, int, int) float64) []float64 {
			return []float64{
				at(0, 0, 0), math.Abs(at(1, 0, 0) - at(-1, 0, 0)), math.Abs(at(0, 1, 0) - at(0, -1, 0)),
				math.Abs(at(1, 0, 0) + at(-1, 0, 0) - 2*at(0, 0, 0)), math.Abs(at(0, 1, 0) + at(0, -1, 0) - 2*at(0, 0, 0)),
			}
		},
		"1,Ix,Iu,Iv,Iyy,Ixy,edge,spot,|saddle|": func(at func(int, int, int) float64) []float64 {
			p := func(dx, dy int) float64 { return at(dx, dy, 0) }
			xx, yy := p(1, 0)+p(-1, 0)-2*p(0, 0), p(0, 1)+p(0, -1)-2*p(0, 0)
			return []float64{
				1, p(1, 0) - p(-1, 0), p(1, 1) - p(-1, -1), p(-1, 1) - p(1, -1), yy, p(1, 1) + p(-1, -1) - p(-1, 1) - p(1, -1),
				math.Abs(p(1, 0)-p(-1, 0)) + math.Abs(p(0, 1)-p(0, -1)), xx + yy, math.Abs(xx - yy),
			}
		},
		"G,RG,BG": func(at func(int, int, int) float64) []float64 {
			return []float64{at(0, 0, 1), at(0, 0, 2) - at(0, 0, 1), at(0, 0, 0) - at(0, 0, 1)}
		},
	} {
		img := grey
		if features[0] == 'G' {
			img = texture.Tint(grey, 0.6, 1, 1.3)
		}
		// Reduced pixels are rounded to half a grey level.
		for scale, tolerance := range map[int]float64{1: 2e-5, 2: 2e-3, 4: 3e-3} {
			points := extract(t, plugins.Settings{"features": features, "scales": string(rune('0' + scale))}, img)
			for block, got := range slices.Collect(slices.Chunk(points, len(points)/img.Grid().Len())) {
				assert.InDeltaSlice(t, reference(img, block, scale, formula), got, tolerance, "%s at scale %d", features, scale)
			}
		}
	}
}

func TestFusedFiltersEqualSingleOnes(t *testing.T) {
	img := texture.Draw(2, 70, 45, 0)
	for list := range simd.Fused {
		for _, features := range []string{list, "1," + list} {
			settings := plugins.Settings{"features": features, "scales": "1,2,4"}
			e, err := New(settings)
			require.NoError(t, err)
			e.(*extractor).fused = nil
			want := make([]float32, img.Grid().Len()*e.Spec().BlockLen())
			require.NoError(t, e.Extract(want, &img))
			assert.Equal(t, want, extract(t, settings, img), features)
		}
	}
}

func TestAwkwardBlocksGiveDefiniteMatrices(t *testing.T) {
	for name, pixel := range map[string]func(x, y int) int{
		"black": func(_, _ int) int { return 0 }, "white": func(_, _ int) int { return 1 },
		"stripes": func(x, _ int) int { return x % 2 }, "diagonals": func(x, y int) int { return (x + y) / 2 % 2 },
		"checks": func(x, y int) int { return (x + y) % 2 }, "coarse checks": func(x, y int) int { return (x/2 + y/2) % 2 },
	} {
		img := texture.Draw(0, 32, 32, 0)
		for i := range img.Pix {
			img.Pix[i] = uint8(255 * pixel(i%32, i/32))
		}
		for features, n := range map[string]int{defaults["features"]: 5, "1,I,C,|C|,edge,spot,|saddle|,Ixy": 8, "1,GC,RG,BG": 4} {
			for _, relative := range []string{"false", "true"} {
				for point := range slices.Chunk(extract(t, plugins.Settings{"features": features, "scales": "1,2,4", "relative": relative}, img), n*n) {
					assert.NoError(t, riemann.SPD(n).Check(riemann.Convert[float64](point)), "%s, %s", name, features)
				}
			}
		}
	}
}

func TestRelativeMatricesIgnoreExposure(t *testing.T) {
	img, settings := texture.Draw(2, 32, 32, 0), plugins.Settings{"features": "1,C,|Ix|,Iyy", "relative": "true"}
	bright := riemann.Convert[float64](extract(t, settings, img))
	var distance [1]float64
	riemann.Distances(riemann.SPD(4), distance[:], bright, riemann.Convert[float64](extract(t, settings, texture.Tint(img, 0.6, 0.6, 0.6))))
	assert.Less(t, distance[0], 0.2)
}

func TestBadSettingsAreNamed(t *testing.T) {
	for name, value := range map[string]string{"features": "I,Iz", "scales": "3", "relative": "maybe", "sigma": "0", "colour": "red"} {
		_, err := New(plugins.Settings{name: value})
		assert.ErrorContains(t, err, name[:len(name)-1])
	}
}

func BenchmarkFullHD(b *testing.B) {
	img := texture.Draw(1, 1920, 1080, 0)
	e, err := New(nil)
	require.NoError(b, err)
	points := make([]float32, img.Grid().Len()*e.Spec().BlockLen())
	for b.Loop() {
		require.NoError(b, e.Extract(points, &img))
	}
}
