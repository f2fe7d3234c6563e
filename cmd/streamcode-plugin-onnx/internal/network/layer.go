package network

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"streamcode/internal/linalg"
	"streamcode/internal/scratch"
	"streamcode/internal/simd"
	"streamcode/plugins"
	"streamcode/riemann"
)

const (
	// side is the number of projected channels, and so the side of their covariance.
	side = simd.Lanes
	// logLen is the length of a covariance's logarithm.
	logLen = side * (side + 1) / 2
)

// A layer is a feature map that describes blocks.
type layer struct {
	name     string
	channels int
	// projection has a row of side numbers for each channel. It is nil if a
	// block has too few cells for a covariance.
	projection []float32
}

func newLayer(name string, channels int, cellsPerBlock float64) layer {
	l := layer{name: name, channels: channels}
	if cellsPerBlock > 2 {
		// Models depend on these signs. PCG's output is fixed by its definition.
		random := rand.NewPCG(uint64(channels), 0)
		l.projection = make([]float32, channels*side)
		for i := range l.projection {
			l.projection[i] = (float32(random.Uint64()>>63)*2 - 1) / float32(math.Sqrt(float64(channels)))
		}
	}
	return l
}

// length returns the count of numbers that the layer gives a block.
func (l *layer) length() int {
	if l.projection == nil {
		return l.channels
	}
	return l.channels + logLen
}

// A summariser turns the cells under a row of blocks into their numbers. It holds scratch space.
type summariser struct {
	regions           []region
	cells             []int32 // of all regions
	weights           []float32
	lanes, centred    []simd.Vec
	sum               [1]simd.Vec
	parts             []float32
	covariances, logs []float32
}

// A region is the cells that lie under a block.
type region struct {
	cells   []int32
	weights []float32 // 1/len(cells) for each
}

// locate finds the regions of a row of blocks in the feature map of a window.
// It returns the columns of m that hold them, by which their cells are numbered.
func (s *summariser) locate(m featureMap, grid plugins.Grid, window image.Rectangle, row []int) simd.Matrix {
	s.regions, s.cells, s.weights = s.regions[:0], s.cells[:0], s.weights[:0]
	box := grid.Bounds(row[0]).Sub(window.Min)
	top, bottom := cellRange(box.Min.Y, box.Max.Y, window.Dy(), m.size.Y)
	for _, block := range row {
		box, first := grid.Bounds(block).Sub(window.Min), len(s.cells)
		left, right := cellRange(box.Min.X, box.Max.X, window.Dx(), m.size.X)
		weight := 1 / float32((right-left)*(bottom-top))
		for y := range bottom - top {
			for x := left; x < right; x++ {
				s.cells, s.weights = append(s.cells, int32(y*m.size.X+x)), append(s.weights, weight)
			}
		}
		s.regions = append(s.regions, region{s.cells[first:], s.weights[first:]})
	}
	return m.Part(0, top*m.size.X, m.Rows, (bottom-top)*m.size.X)
}

// cellRange returns the cells, at least one, that lie under a range of pixels.
func cellRange(from, to, pixels, cells int) (first, end int) {
	nearest := func(pixel int) int { return (2*pixel*cells + pixels) / (2 * pixels) }
	first = min(nearest(from), cells-1)
	return first, max(nearest(to), first+1)
}

// summarise writes the layer's numbers for each region, stride apart. The matrix has a row a channel.
func (s *summariser) summarise(dst []float32, stride int, l *layer, cells simd.Matrix) {
	s.lanes = scratch.Resize(s.lanes, cells.Cols)
	s.writeMeans(dst, stride, cells)
	for i := range s.regions {
		s.takeRoots(dst[i*stride:][:l.channels])
	}
	if l.projection != nil {
		s.writeCovariances(dst[l.channels:], stride, cells, l.projection)
	}
}

// mean returns that of s.lanes over a region. It is valid until the next call.
func (s *summariser) mean(r *region) *simd.Vec {
	if len(r.cells) == 1 {
		return &s.lanes[r.cells[0]]
	}
	s.sum[0] = simd.Vec{}
	simd.MixRows(s.sum[:], s.lanes, r.cells, r.weights)
	return &s.sum[0]
}

// writeMeans writes the mean of each channel, eight channels at a time.
func (s *summariser) writeMeans(dst []float32, stride int, cells simd.Matrix) {
	for channel := 0; channel < cells.Rows; channel += simd.Lanes {
		var starts simd.Ints
		for lane := range starts {
			starts[lane] = int32(min(channel+lane, cells.Rows-1) * cells.RowStride)
		}
		simd.Gather(s.lanes, cells.Data, starts)
		count := min(simd.Lanes, cells.Rows-channel)
		for i := range s.regions {
			copy(dst[i*stride+channel:], s.mean(&s.regions[i])[:count])
		}
	}
}

// rootOffset is ε. Without it, a root would magnify rounding errors near zero.
const rootOffset = 0.01

// takeRoots replaces each x by √(|x|+ε) − √ε, with the sign of x. This keeps a
// few strong responses from outweighing the rest.
func (s *summariser) takeRoots(x []float32) {
	n := simd.Groups(len(x)) * simd.Lanes
	s.parts = scratch.Resize(s.parts, 3*n)
	clear(s.parts)
	positive, negative, zeros := s.parts[:n], s.parts[n:2*n], s.parts[2*n:]
	copy(positive, x)
	simd.Smaller(negative, positive, zeros)
	simd.Larger(positive, positive, zeros)
	simd.Roots(negative, -rootOffset, -1)
	simd.Roots(positive, rootOffset, 1)
	blas32.Axpy(-1, linalg.Vector(negative), linalg.Vector(positive))
	copy(x, positive)
}

// atIdentity takes matrix logarithms.
var atIdentity = riemann.Chart{Origin: mat.DenseCopyOf(mat.NewDiagDense(side, slices.Repeat([]float64{1}, side))).RawMatrix().Data}

// writeCovariances writes the logarithm of the covariance of the projected channels.
func (s *summariser) writeCovariances(dst []float32, stride int, cells simd.Matrix, projection []float32) {
	simd.Multiply(simd.NewMatrix(simd.Floats(s.lanes), side), cells.T(), simd.NewMatrix(projection, side))
	s.covariances = scratch.Resize(s.covariances, len(s.regions)*side*side)
	for i := range s.regions {
		s.covariance(s.covariances[i*side*side:][:side*side], &s.regions[i])
	}
	s.logs = scratch.Resize(s.logs, len(s.regions)*logLen)
	atIdentity.Coordinates(riemann.SPD(side), s.logs, s.covariances)
	for i := range s.regions {
		copy(dst[i*stride:], s.logs[i*logLen:][:logLen])
	}
}

// A block has few cells, so its covariance gets a ridge: these shares of its mean
// variance and of its mean square, and a least value.
const varianceRidge, squareRidge, leastRidge = 0.1, 1e-3, 1e-8

// covariance sets dst to that of s.lanes over a region.
func (s *summariser) covariance(dst []float32, r *region) {
	mean, scale := s.mean(r), float32(math.Sqrt(float64(r.weights[0])))
	s.centred = scratch.Resize(s.centred, len(r.cells))
	for i, cell := range r.cells {
		for k, v := range &s.lanes[cell] {
			s.centred[i][k] = (v - mean[k]) * scale
		}
	}
	centred := simd.NewMatrix(simd.Floats(s.centred), side)
	simd.Multiply(simd.NewMatrix(dst, side), centred.T(), centred)

	ridge := float32(leastRidge)
	for k, v := range mean {
		ridge += (varianceRidge*dst[k*side+k] + squareRidge*v*v) / side
	}
	for k := range side {
		dst[k*side+k] += ridge
	}
}
