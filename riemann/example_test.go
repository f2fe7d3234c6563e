package riemann_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"streamcode/riemann"
)

// The matrix 2I lies halfway along the geodesic from I to 4I.
func ExampleCoder() {
	dictionary := riemann.Dictionary{Manifold: riemann.SPD(2), Atoms: []float64{
		1, 0, 0, 1,
		4, 0, 0, 4,
		9, 2, 2, 1,
	}}
	coder, err := riemann.NewCoder(dictionary, riemann.Coding{Lambda: 0.1})
	if err != nil {
		log.Fatal(err)
	}
	var codes riemann.Codes
	coder.Encode(&codes, []float32{2, 0, 0, 2})

	code, weights := codes.At(0), make([]float64, dictionary.Len())
	for k, atom := range code.Atoms {
		weights[atom] = math.Abs(float64(code.Weights[k]))
	}
	fmt.Printf("%.2f\n", weights)
	// Output: [0.50 0.50 0.00]
}

// On the sphere, the true error of a code exceeds the paper's stand-in.
func ExampleDictionary_GeodesicError() {
	dictionary := riemann.Dictionary{Manifold: riemann.Sphere(3), Atoms: []float64{1, 0, 0, 0, 1, 0}}
	code := riemann.Code{Atoms: []int32{0, 1}, Weights: []float32{0.5, 0.5}}
	decoded, pole := make([]float64, 3), []float64{0, 0, 1}
	if err := dictionary.Decode(decoded, code); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f %.2f %.2f\n", decoded, dictionary.TangentError(pole, code), dictionary.GeodesicError(pole, code))
	// Output: [0.71 0.71 0.00] 1.11 1.57
}

// Two atoms come to span the line on which the points lie.
func ExampleLearner() {
	dictionary := riemann.Dictionary{Manifold: riemann.Euclidean(2), Atoms: []float64{0, 0, 3, 2}}
	learner := riemann.NewLearner(dictionary, riemann.Coding{}, []float64{0, 1, 1, 1, 2, 1, 3, 1})
	for range 100 {
		if _, err := learner.Round(context.Background()); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("%.1f %.1f\n", dictionary.Atom(0)[1], dictionary.Atom(1)[1])
	// Output: 1.0 1.0
}

// A lone atom settles on the geometric mean of a stream of variances.
func ExampleOnline() {
	dictionary := riemann.Dictionary{Manifold: riemann.SPD(1), Atoms: []float64{1}}
	learner := riemann.NewOnline(dictionary, riemann.Coding{}, 0)
	for range 100 {
		if _, err := learner.Update(context.Background(), []float64{2, 8}); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("%.1f\n", dictionary.Atoms)
	// Output: [4.0]
}
