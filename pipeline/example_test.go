package pipeline_test

import (
	"fmt"
	"image/png"
	"log"
	"os"

	"streamcode/models"
	"streamcode/pipeline"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func ExampleLabeller_Label() {
	model := must(models.Embedded()) // or models.Load("surfaces.model")
	labeller := must(pipeline.NewLabeller(model, pipeline.Options{}))

	file := must(os.Open("../samples/mosaic.png"))
	defer file.Close()
	result := must(labeller.Label(must(png.Decode(file))))

	total := 0.0
	for _, share := range result.Shares { // result.Name(share.Label) is its class
		total += share.Fraction
	}
	fmt.Printf("%d blocks, whose shares sum to %.2f\n", len(result.Blocks), total)
	// Output: 480 blocks, whose shares sum to 1.00
}
