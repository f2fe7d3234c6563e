package pipeline_test

import (
	"fmt"
	"image/jpeg"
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

	file := must(os.Open("../samples/palace/palace.jpg"))
	defer file.Close()
	result := must(labeller.Label(must(jpeg.Decode(file))))

	for _, share := range result.Shares {
		if share.Fraction > 0.1 {
			fmt.Println(result.Name(share.Label))
		}
	}
	// Unordered output:
	// sky
	// vegetation
	// unknown
}
