package classifier

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"streamcode/internal/linalg"
)

// LeastSquares trains the least-squares SVM, which minimises
//
//	‖W‖² + C Σᵢ pᵢ ‖Wxᵢ − e_yᵢ‖²,
//
// with x extended by a constant 1, e a unit vector, and weights p that sum to 1
// and make every class count alike.
// Every example affects the solution, and not only those near the boundary, which
// suits a few hundred noisy ones. Its time grows with the cube of the features.
func LeastSquares(p Problem, cost float64) (*Linear, error) {
	n, dim, sizes := len(p.Examples), p.Features+1, make([]float64, p.Classes)
	for _, label := range p.Labels {
		sizes[label]++
	}
	rows, sums := make([]float32, n*dim), mat.NewDense(dim, p.Classes, nil) // sums is Σ p·xeᵀ
	for i, x := range p.Examples {
		row, label := rows[i*dim:][:dim], p.Labels[i]
		for k, feature := range x.Features {
			row[feature] += x.Values[k]
		}
		row[p.Features] = 1
		weight := 1 / float64(p.Classes) / sizes[label]
		root := float32(math.Sqrt(weight * float64(n)))
		for j, v := range row {
			sums.RawRowView(j)[label] += weight * float64(v)
			row[j] *= root
		}
	}
	system := linalg.Scatter(rows, dim) // Σ p·xxᵀ
	for i := range dim {
		system.SetSym(i, i, system.At(i, i)+1/cost)
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(system) {
		return nil, errors.New("classifier: the cost is too high for the precision of the examples")
	}
	var solution mat.Dense
	if err := cholesky.SolveTo(&solution, sums); err != nil {
		return nil, err
	}
	weights := make([]float32, dim*p.Classes)
	for i, w := range solution.RawMatrix().Data {
		weights[i] = float32(w)
	}
	return NewLinear(p.Classes, weights), nil
}
