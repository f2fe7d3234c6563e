package linalg

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"
)

func random(rng *rand.Rand, n, dim int) []float32 {
	rows := make([]float32, n*dim)
	for i := range rows {
		rows[i] = float32(rng.NormFloat64())
	}
	return rows
}

func dense(rows []float32, dim int) *mat.Dense {
	m := mat.NewDense(len(rows)/dim, dim, nil)
	m.Apply(func(i, j int, _ float64) float64 { return float64(rows[i*dim+j]) }, m)
	return m
}

func TestProductsMatchGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1, 8, 13, 300} {
		for _, dim := range []int{1, 3, 8, 21} {
			a, b := random(rng, n, dim), random(rng, 5, dim)
			var products, scatter mat.Dense
			products.Mul(dense(a, dim), dense(b, dim).T())
			assert.True(t, mat.EqualApprox(&products, dense(Products(a, b, dim), 5), 1e-5))
			scatter.Mul(dense(Transpose(a, dim), n), dense(a, dim))
			scatter.Scale(1/float64(n), &scatter)
			assert.True(t, mat.EqualApprox(&scatter, Scatter(a, dim), 1e-5))
		}
	}
}

func TestOrthonormalDropsDependentRows(t *testing.T) {
	rows := random(rand.New(rand.NewPCG(1, 2)), 2, 5)
	basis := Orthonormal(append(rows, rows[:5]...), 5)
	assert.InDeltaSlice(t, []float32{1, 0, 0, 1}, Products(basis, basis, 5), 1e-6)
	assert.InDeltaSlice(t, rows, Products(Products(rows, basis, 5), Transpose(basis, 5), 2), 1e-5)
}
