package network

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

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

// A summariser turns feature maps into the numbers of blocks. It holds scratch space.
type summariser struct {
	regions           []region
	cells             []int32 // of all regions
	weights           []float32
	lanes, centred    []simd.Vec
	sum               [1]simd.Vec
	covariances, logs []float32
}

// A region is the part of a feature map that lies under a block.
type region struct {
	cells   []int32
	weights []float32 // 1/len(cells) for each
	dst     []float32 // where the layer's numbers go
}

// summarise writes the layer's numbers for each block of a tile. Those of block i begin at dst[i·stride].
func (s *summariser) summarise(dst []float32, stride int, l *layer, m featureMap, grid plugins.Grid, t tile) {
	s.regions, s.cells, s.weights = s.regions[:0], s.cells[:0], s.weights[:0]
	for _, block := range t.blocks {
		box, first := grid.Bounds(block).Sub(t.window.Min), len(s.cells)
		left, right := cellRange(box.Min.X, box.Max.X, t.window.Dx(), m.size.X)
		top, bottom := cellRange(box.Min.Y, box.Max.Y, t.window.Dy(), m.size.Y)
		for y := top; y < bottom; y++ {
			for x := left; x < right; x++ {
				s.cells = append(s.cells, int32(y*m.size.X+x))
				s.weights = append(s.weights, 1/float32((right-left)*(bottom-top)))
			}
		}
		s.regions = append(s.regions, region{s.cells[first:], s.weights[first:], dst[block*stride:][:l.length()]})
	}
	s.lanes = scratch.Resize(s.lanes, m.Cols)
	s.writeMeans(m)
	if l.projection != nil {
		s.writeCovariances(m, l.projection)
	}
}

// cellRange returns the cells, at least one, that lie under a range of pixels.
func cellRange(from, to, pixels, cells int) (first, end int) {
	nearest := func(pixel int) int { return (2*pixel*cells + pixels) / (2 * pixels) }
	first = min(nearest(from), cells-1)
	return first, max(nearest(to), first+1)
}

// mean returns that of s.lanes over a region.
// It is valid until the next call.
func (s *summariser) mean(r *region) *simd.Vec {
	s.sum[0] = simd.Vec{}
	simd.MixRows(s.sum[:], s.lanes, r.cells, r.weights)
	return &s.sum[0]
}

// writeMeans writes about the signed root of each channel's mean, which keeps
// a few strong responses from outweighing the rest.
func (s *summariser) writeMeans(m featureMap) {
	const linearBelow = 0.01 // as a true root would magnify rounding errors near zero
	for channel := 0; channel < m.Rows; channel += simd.Lanes {
		count := simd.LoadRows(s.lanes, m.Data[channel*m.Cols:])
		for i := range s.regions {
			r := &s.regions[i]
			copy(r.dst[channel:], s.mean(r)[:count])
		}
	}
	for _, r := range s.regions {
		for i, v := range r.dst[:m.Rows] {
			magnitude := math.Float32frombits(math.Float32bits(v) &^ (1 << 31))
			r.dst[i] = v / float32(math.Sqrt(float64(magnitude+linearBelow)))
		}
	}
}

// atIdentity takes matrix logarithms.
var atIdentity = riemann.Chart{Origin: mat.DenseCopyOf(mat.NewDiagDense(side, slices.Repeat([]float64{1}, side))).RawMatrix().Data}

// writeCovariances writes the logarithm of the covariance of the projected channels.
func (s *summariser) writeCovariances(m featureMap, projection []float32) {
	simd.Multiply(simd.NewMatrix(simd.Floats(s.lanes), side), m.T(), simd.NewMatrix(projection, side))
	s.covariances = scratch.Resize(s.covariances, len(s.regions)*side*side)
	for i := range s.regions {
		s.covariance(s.covariances[i*side*side:][:side*side], &s.regions[i])
	}
	s.logs = scratch.Resize(s.logs, len(s.regions)*logLen)
	atIdentity.Coordinates(riemann.SPD(side), s.logs, s.covariances)
	for i, r := range s.regions {
		copy(r.dst[m.Rows:], s.logs[i*logLen:][:logLen])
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
