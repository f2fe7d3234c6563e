package network

import (
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	ort "github.com/yalue/onnxruntime_go"
	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"streamcode/internal/testkit/tinynet"
	"streamcode/plugins"
	"streamcode/riemann"
)

func noise(width, height int) *plugins.Image {
	img := new(plugins.Image)
	img.Reset(plugins.BGR, width, height)
	_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix)
	return img
}

func extract(t *testing.T, o tinynet.Options, list string, img *plugins.Image) []float32 {
	settings, err := plugins.ParseSettings(list)
	require.NoError(t, err)
	e, err := New(tinynet.File(o), settings)
	require.NoError(t, err)
	points := make([]float32, img.Grid().Len()*e.Spec().BlockLen())
	require.NoError(t, e.Extract(points, img))
	return points
}

// fineCells computes the layer "sums" under a box in float64, a row a cell.
func fineCells(img *plugins.Image, box image.Rectangle, mean, std [3]float64) *mat.Dense {
	const cell = tinynet.Cell
	weights, cells := tinynet.FineWeights(0), mat.NewDense(box.Dx()*box.Dy()/(cell*cell), tinynet.FineChannels, nil)
	cells.Apply(func(i, channel int, sum float64) float64 {
		corner := box.Min.Add(image.Pt(i%(box.Dx()/cell), i/(box.Dx()/cell)).Mul(cell))
		for k, w := range weights[channel*3*cell*cell:][:3*cell*cell] {
			colour, y, x := k/(cell*cell), corner.Y+k/cell%cell, corner.X+k%cell
			sum += float64(w) * (float64(img.Pix[y*img.Stride()+3*x+2-colour]) - mean[colour]) / std[colour]
		}
		return sum
	}, cells)
	return cells
}

// reference returns the numbers that the cells of a block give.
func reference(cells *mat.Dense) (want []float64) {
	for channel := range tinynet.FineChannels {
		mean := stat.Mean(mat.Col(nil, channel, cells), nil)
		want = append(want, math.Copysign(math.Sqrt(math.Abs(mean)+rootOffset)-math.Sqrt(rootOffset), mean))
	}
	var projected mat.Dense
	projected.Mul(cells, mat.NewDense(tinynet.FineChannels, side, riemann.Convert[float64](newLayer("", tinynet.FineChannels, 64).projection)))
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, &projected, nil)
	covariance.ScaleSym(63.0/64, &covariance)
	ridge := varianceRidge * mat.Trace(&covariance) / side
	for k := range side {
		ridge += squareRidge * math.Pow(stat.Mean(mat.Col(nil, k, &projected), nil), 2) / side
	}
	for k := range side {
		covariance.SetSym(k, k, covariance.At(k, k)+ridge)
	}
	logarithm := make([]float64, logLen)
	riemann.SPD(side).Log(logarithm, atIdentity.Origin, mat.DenseCopyOf(&covariance).RawMatrix().Data)
	return append(want, logarithm...)
}

func TestBlocksMatchAReference(t *testing.T) {
	const length = tinynet.FineChannels + logLen + tinynet.CoarseChannels
	// One block; last blocks that are shifted; a frame of several tiles.
	for _, size := range []image.Point{{32, 32}, {100, 44}, {44*32 + 4, 60 * 32}} {
		img := noise(size.X, size.Y)
		points, blocks := extract(t, tinynet.Options{}, "mean=100,110,120;std=50,60,70;layers=sums,coarse", img), img.Grid().Len()
		require.Len(t, points, blocks*length)
		for i := blocks - 1; i >= 0; i -= 1 + blocks/200 {
			want := reference(fineCells(img, img.Grid().Bounds(i), [3]float64{100, 110, 120}, [3]float64{50, 60, 70}))
			require.InDeltaSlice(t, want, points[i*length:][:len(want)], 5e-3, "block %d of %v", i, size)
		}
	}
}

func TestTilesCoverEachBlockOnceAndAreBounded(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		grid := plugins.Grid{Width: 32 + rng.IntN(5000), Height: 32 + rng.IntN(3000)}
		counts := make([]int, grid.Len())
		for _, tile := range tiles(grid) {
			require.LessOrEqual(t, tile.window.Dx()*tile.window.Dy(), tileSide*tileSide*32*32)
			for _, block := range slices.Concat(tile.rows...) {
				require.True(t, grid.Bounds(block).In(tile.window))
				counts[block]++
			}
		}
		require.Equal(t, slices.Repeat([]int{1}, grid.Len()), counts)
	}
}

func TestEquivalentNetworksAndSettingsAgree(t *testing.T) {
	img := noise(97, 65)
	want := extract(t, tinynet.Options{}, "", img)
	classifier := tinynet.Options{Input: []int{1, 3, 224, 224}, Outputs: []string{"logits"}}
	require.Equal(t, want, extract(t, classifier, "layers=fine,coarse", img))
	require.InDeltaSlice(t, want, extract(t, tinynet.Options{}, "mean=123.675,116.28,103.53;std=58.395,57.12,57.375", img), 1e-3)
	require.Equal(t, extract(t, tinynet.Options{}, "mean=0.5;std=0.5", img), extract(t, tinynet.Options{}, "mean=127.5;std=127.5", img))
}

func TestConcurrentFramesOfManySizesGiveTheSamePoints(t *testing.T) {
	e, err := New(tinynet.File(tinynet.Options{}), nil)
	require.NoError(t, err)
	var group errgroup.Group
	var want, got [8][]float32
	for i := range want {
		img := noise(32+i%4*21, 70)
		if i == 0 {
			clear(img.Pix)
		}
		want[i] = extract(t, tinynet.Options{}, "", img)
		got[i] = make([]float32, len(want[i]))
		group.Go(func() error { return errors.Join(e.Extract(got[i], img), e.Extract(got[i], img)) })
	}
	require.NoError(t, group.Wait())
	require.Equal(t, want, got) // which no NaN passes
}

func TestUnsuitableNetworksAndSettingsAreExplained(t *testing.T) {
	plain := tinynet.File(tinynet.Options{})
	for _, c := range []struct {
		file              []byte
		settings, message string
	}{
		{[]byte("<html>Not found</html>"), "", "not an ONNX file"},
		{tinynet.File(tinynet.Options{Outputs: []string{"pool", "logits"}}), "", "name inner layers, as in FILE.onnx:layers=coarse"},
		{tinynet.File(tinynet.Options{Input: []int{0, 224, 224, 3}}), "", "the shape [any 224 224 3], and must be [batch 3 height width]"},
		{tinynet.File(tinynet.Options{Input: []int{1, 10}}), "", "the shape [1 10]"},
		{tinynet.File(tinynet.Options{External: "weights.bin"}), "", "refers to other files"},
		{tinynet.File(tinynet.Options{Operator: "EPContext"}), "", "refers to other files"},
		{tinynet.File(tinynet.Options{Operator: "Unheard"}), "", "Unheard"},
		{plain, "layers=fine,deep", `no layer named "deep"`},
		{plain, "layers=fine,fine", "named twice"},
		{plain, "layers=fine,pool", `"pool" is no feature map`},
		{plain, "layers=logits", `"logits" is no feature map`},
		{plain, "mean=1,2", "mean is one number"},
		{plain, "std=NaN", "std is one number"},
		{plain, "std=0", "std must be positive"},
		{plain, "size=3", `no setting "size"`},
	} {
		settings, err := plugins.ParseSettings(c.settings)
		require.NoError(t, err)
		_, err = New(c.file, settings)
		require.ErrorContains(t, err, c.message)
	}
}

// BenchmarkNetwork times ONNX Runtime alone on a 1080p frame, and then the whole
// extractor. NETWORK names the file; the default is the tiny network of the tests.
func BenchmarkNetwork(b *testing.B) {
	file := tinynet.File(tinynet.Options{})
	if path := os.Getenv("NETWORK"); path != "" {
		var err error
		file, err = os.ReadFile(path)
		require.NoError(b, err)
	}
	made, err := New(file, nil)
	require.NoError(b, err)
	e, img := made.(*extractor), noise(1920, 1080)
	points := make([]float32, img.Grid().Len()*e.spec.Size)
	for range 2 { // the runtime plans its memory in the first run, and claims it in the second
		require.NoError(b, e.Extract(points, img))
	}
	w := <-e.idle
	e.idle <- w

	measure := func(name string, frame func() error) {
		b.Run(name, func(b *testing.B) {
			start := cpuTime(b)
			for b.Loop() {
				require.NoError(b, frame())
			}
			b.ReportMetric((cpuTime(b)-start).Seconds()*1000/float64(b.N), "cpu-ms/op")
		})
	}
	measure("runtime", func() error { return e.session.Run([]ort.Value{w.input}, w.outputs) })
	measure("extractor", func() error { return e.Extract(points, img) })
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
