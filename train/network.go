package train

import (
	"slices"

	"streamcode/internal/linalg"
	"streamcode/models"
	"streamcode/plugins"
)

// A Network is a pretrained network, whose features join those of a preset's extractors.
type Network struct {
	File     []byte           // the content of an ONNX file
	Settings plugins.Settings // mean, std and layers
}

// Extractor returns the one that runs n. Find must know the plugin of that name.
func (n *Network) Extractor(find plugins.Finder) (plugins.Extractor, error) {
	return find.WithNetwork(plugins.NetworkExtractor, n.Settings, n.File)
}

// networkWeight is the share of a network in a balanced metric, where any other factor has 1.
const networkWeight = 16

// adaptToNetwork allows for the length of a network's points.
func (p *plan) adaptToNetwork(d models.Descriptor, o *Options) {
	if o.ChartDim > 0 {
		p.chart = projectedChart(withNetworkReduced(discriminants(chartDim(p.template.Classes, o), 0), d))
	}
	p.scaling = tangentScaling(true)
}

// withNetworkReduced keeps a dense eigenproblem small. The last of d's extractors
// is a network, and of its many coordinates the projection sees only the directions
// in which the classes differ or the points vary most. It sees all the others.
func withNetworkReduced(project projector, d models.Descriptor) projector {
	const principal = 128 // directions
	long := d[len(d)-1].Size
	if long <= principal {
		return project
	}
	return func(s selection) ([]float32, error) {
		short := s.dim - long
		own, features := splitColumns(s.rows, s.dim, short)
		basis := leadingBasis(features, long, s.classes, principal)
		reduced := len(basis) / long

		s.rows, s.dim = joinColumns(own, linalg.Products(features, basis, long), len(s.classes)), short+reduced
		projection, err := project(s)
		if err != nil {
			return nil, err
		}
		own, features = splitColumns(projection, s.dim, short)
		return joinColumns(own, linalg.Products(features, linalg.Transpose(basis, long), reduced), len(projection)/s.dim), nil
	}
}

// splitColumns returns the columns of a matrix before one, and the rest.
func splitColumns(rows []float32, dim, at int) (left, right []float32) {
	n := len(rows) / dim
	left, right = make([]float32, 0, n*at), make([]float32, 0, n*(dim-at))
	for row := range slices.Chunk(rows, dim) {
		left, right = append(left, row[:at]...), append(right, row[at:]...)
	}
	return left, right
}

// joinColumns is the inverse of splitColumns, for n rows.
func joinColumns(left, right []float32, n int) []float32 {
	rows, leftDim, rightDim := make([]float32, 0, len(left)+len(right)), len(left)/n, len(right)/n
	for i := range n {
		rows = append(append(rows, left[i*leftDim:][:leftDim]...), right[i*rightDim:][:rightDim]...)
	}
	return rows
}
