package riemann

import (
	"math/bits"

	"streamcode/internal/scratch"
	"streamcode/internal/simd"
)

// A laneGeometry takes logarithms of eight pairs of points at a time, a pair a
// lane. It holds scratch space.
type laneGeometry interface {
	// prepare returns the two forms in which log wants a point. They are of
	// equal length and valid until the next call.
	prepare(point []simd.Vec) (asBase, asTarget []simd.Vec)

	// log writes the tangent from base to each of targets, stride apart.
	log(dst []simd.Vec, stride int, base, targets []simd.Vec)
}

func newLaneGeometry(m Manifold) laneGeometry {
	size, dim := m.Dims()
	switch m := m.(type) {
	case SPD:
		return &spdLanes{simd.NewSPD(int(m)), make([]simd.Vec, dim), make([]simd.Vec, dim)}
	case Sphere:
		return &sphereLanes{anyLanes: anyLanes{m, size, dim}}
	case Euclidean:
		return &flatLanes{anyLanes{m, size, dim}}
	}
	return &anyLanes{m, size, dim}
}

// anyLanes serves every manifold, a lane at a time in float64.
type anyLanes struct {
	manifold  Manifold
	size, dim int
}

func (*anyLanes) prepare(point []simd.Vec) (asBase, asTarget []simd.Vec) { return point, point }

func (g *anyLanes) log(dst []simd.Vec, stride int, base, targets []simd.Vec) {
	for i := range count(targets, g.size) {
		for lane := range simd.Lanes {
			g.logLane(dst[i*stride:], base, row(targets, i, g.size), lane)
		}
	}
}

func (g *anyLanes) logLane(dst, base, target []simd.Vec, lane int) {
	x, a, v := make([]float64, g.size), make([]float64, g.size), make([]float64, g.dim)
	simd.Lane(x, base, lane)
	simd.Lane(a, target, lane)
	g.manifold.Log(v, x, a)
	simd.SetLane(dst, v, lane)
}

var plusOne, minusOne = simd.Broadcast(1), simd.Broadcast(-1)

type flatLanes struct{ anyLanes }

func (g *flatLanes) log(dst []simd.Vec, stride int, base, targets []simd.Vec) {
	for i := range count(targets, g.size) {
		simd.Combine(dst[i*stride:][:g.size], &plusOne, row(targets, i, g.size), &minusOne, base)
	}
}

// nearlyOpposite is the cosine below which float32 cannot tell the way to a point.
const nearlyOpposite = -0.99

type sphereLanes struct {
	anyLanes
	cos, arc []simd.Vec
}

// log computes (θ/sin θ)·(a − x cos θ), which is smooth but near the antipode.
func (g *sphereLanes) log(dst []simd.Vec, stride int, base, targets []simd.Vec) {
	n := count(targets, g.size)
	g.cos, g.arc = scratch.Resize(g.cos, n), scratch.Resize(g.arc, n)
	simd.Dots(g.cos, targets, g.size, base)
	simd.Arc(g.arc, g.cos)
	for i := range n {
		v, a, cos, arc := dst[i*stride:][:g.size], row(targets, i, g.size), &g.cos[i], &g.arc[i]
		var opposite uint8
		for lane, c := range cos {
			cos[lane] = -c * arc[lane]
			if c < nearlyOpposite {
				opposite |= 1 << lane
			}
		}
		simd.Combine(v, arc, a, cos, base)
		for ; opposite != 0; opposite &= opposite - 1 {
			g.logLane(v, base, a, bits.TrailingZeros8(opposite))
		}
	}
}

// spdLanes keeps a target as its Cholesky factor, and a base as the factor's inverse.
type spdLanes struct {
	kernels         *simd.SPD
	factor, inverse []simd.Vec
}

func (g *spdLanes) prepare(point []simd.Vec) (asBase, asTarget []simd.Vec) {
	g.kernels.Factor(g.factor, g.inverse, point)
	return g.inverse, g.factor
}

func (g *spdLanes) log(dst []simd.Vec, stride int, base, targets []simd.Vec) {
	for i := range count(targets, len(base)) {
		g.kernels.Log(dst[i*stride:], base, row(targets, i, len(base)))
	}
}
