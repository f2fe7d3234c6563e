package classifier_test

import (
	"context"
	"fmt"
	"log"

	"streamcode/classifier"
)

func ExampleTrain() {
	problem := classifier.Problem{
		Classes: 2, Features: 2, Labels: []int{0, 0, 1, 1},
		Examples: []classifier.Vector{
			classifier.Dense([]float32{1, 0}), classifier.Dense([]float32{0.9, 0.2}),
			classifier.Dense([]float32{0, 1}), classifier.Dense([]float32{0.1, 0.8}),
		},
	}
	linear, err := classifier.Train(context.Background(), problem, 10)
	if err != nil {
		log.Fatal(err)
	}
	sparse := classifier.Vector{Features: []int32{1}, Values: []float32{0.7}}
	fmt.Println(linear.Predict(classifier.Dense([]float32{0.8, 0.1})), linear.Predict(sparse))
	// Output: 0 1
}

func ExampleProbabilities() {
	chances := make([]float64, 3)
	classifier.Probabilities(chances, []float32{1, 0, -1}, 2)
	fmt.Printf("%.2f\n", chances)
	// Output: [0.87 0.12 0.02]
}
