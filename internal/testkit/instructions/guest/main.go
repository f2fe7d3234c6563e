// Command guest labels one frame, under an emulator that command instructions starts.
// It reads a plugins.Image in gob's encoding, and writes the result in JSON.
package main

import (
	"encoding/gob"
	"encoding/json"
	"flag"
	"log"
	"os"

	"streamcode/models"
	"streamcode/pipeline"
)

func main() {
	masks := flag.Bool("masks", false, "ask for the mask")
	flag.Parse()
	if err := label(flag.Arg(0), *masks); err != nil {
		log.Fatal(err)
	}
}

func label(modelPath string, masks bool) error {
	model, err := models.Load(modelPath)
	if err != nil {
		return err
	}
	labeller, err := pipeline.NewLabeller(model, pipeline.Options{Masks: masks})
	if err != nil {
		return err
	}
	var frame pipeline.Frame
	if err := gob.NewDecoder(os.Stdin).Decode(&frame.Image); err != nil {
		return err
	}
	var result pipeline.Result
	for range 2 { // the first time allocates what later frames reuse
		fresh := pipeline.Frame{Image: frame.Image}
		beforeFrame()
		if err := labeller.Process(&result, &fresh); err != nil {
			return err
		}
		afterFrame()
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{"Blocks": result.Blocks, "Mask": result.Mask.Labels, "Score": result.Score})
}

// The emulator's log shows these names.

//go:noinline
func beforeFrame() {}

//go:noinline
func afterFrame() {}
