package riemann

import "streamcode/internal/simd"

// A batch holds up to eight points, one a lane, prepared for taking logarithms.
// It splits a Product into its factors, so that each is worked on while it is
// in the cache.
type batch struct {
	size, dim int
	parts     []part
	lanes     []simd.Vec
	tangent   []simd.Vec // at a chart's origin, once a mapper has located the points
}

// A part is one factor of a batch.
type part struct {
	geometry         laneGeometry
	point, tangent   span
	scale            simd.Vec
	asBase, asTarget []simd.Vec
}

func newBatch(m Manifold) *batch {
	product, ok := m.(Product)
	if !ok {
		product = Product{{m, 1}}
	}
	b := new(batch)
	b.size, b.dim = m.Dims()
	b.lanes, b.tangent = make([]simd.Vec, b.size), make([]simd.Vec, b.dim)
	product.each(func(f Factor, point, tangent span) {
		b.parts = append(b.parts, part{
			geometry: newLaneGeometry(f.Manifold), point: point, tangent: tangent, scale: simd.Broadcast(float32(f.Scale)),
		})
	})
	return b
}

// load takes up to eight points from the front of points, and returns how many.
func (b *batch) load(points []float32) int {
	n := min(simd.Lanes, count(points, b.size))
	simd.LoadRows(b.lanes, points[:n*b.size])
	for i := range b.parts {
		p := &b.parts[i]
		p.asBase, p.asTarget = p.geometry.prepare(b.lanes[p.point.from:][:p.point.length])
	}
	return n
}

// log writes the part's share of the tangents from base to each of targets.
// dst holds whole tangents.
func (p *part) log(dst, base, targets []simd.Vec) {
	dst = dst[p.tangent.from:]
	p.geometry.log(dst, p.tangent.stride, base, targets)
	if p.scale[0] == 1 {
		return
	}
	for i := range count(targets, len(base)) {
		v := dst[i*p.tangent.stride:][:p.tangent.length]
		simd.Scale(v, &p.scale, v)
	}
}

// Convert copies numbers to another precision.
func Convert[To, From float32 | float64](from []From) []To {
	to := make([]To, len(from))
	for i, v := range from {
		to[i] = To(v)
	}
	return to
}
