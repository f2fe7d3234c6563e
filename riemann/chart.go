package riemann

import (
	"slices"

	"streamcode/internal/simd"
)

// A Chart gives points flat coordinates: their logarithm at Origin, times
// Projection. With the data's mean as Origin, distances in the chart are a
// cheap stand-in for geodesic ones; for SPD matrices, they are log-Euclidean
// distances after whitening by the mean.
type Chart struct {
	Origin     []float64
	Projection []float32 // a row of a tangent's length for each coordinate; nil is the identity
}

// Dim returns the number of coordinates.
func (c *Chart) Dim(m Manifold) int {
	_, dim := m.Dims()
	if c.Projection == nil {
		return dim
	}
	return count(c.Projection, dim)
}

// Coordinates sets dst to the coordinates of each of points.
func (c *Chart) Coordinates(m Manifold, dst, points []float32) {
	b := newBatch(m)
	mapper := newMapper(c, m, b)
	for len(points) > 0 {
		n := b.load(points)
		coordinates := mapper.locate(b)
		for lane := range n {
			simd.Lane(row(dst, lane, len(coordinates)), coordinates, lane)
		}
		dst, points = dst[n*len(coordinates):], points[n*b.size:]
	}
}

// AtomCoordinates returns the coordinates of d's atoms, end to end.
func (c *Chart) AtomCoordinates(d Dictionary) []float32 {
	dst := make([]float32, d.Len()*c.Dim(d.Manifold))
	c.Coordinates(d.Manifold, dst, Convert[float32](d.Atoms))
	return dst
}

// A mapper applies a Chart to batches.
type mapper struct {
	projection  []float32
	origins     [][]simd.Vec // for each part, as a base
	coordinates []simd.Vec
}

// newMapper overwrites b.
func newMapper(c *Chart, m Manifold, b *batch) *mapper {
	p := &mapper{projection: c.Projection, coordinates: make([]simd.Vec, c.Dim(m))}
	b.load(Convert[float32](c.Origin))
	for _, part := range b.parts {
		p.origins = append(p.origins, slices.Clone(part.asBase))
	}
	return p
}

// locate returns the coordinates of b's points, valid until the next call.
func (p *mapper) locate(b *batch) []simd.Vec {
	for i := range b.parts {
		b.parts[i].log(b.tangent, p.origins[i], b.parts[i].asTarget)
	}
	if p.projection == nil {
		return b.tangent
	}
	simd.Project(p.coordinates, p.projection, b.dim, b.tangent)
	return p.coordinates
}
