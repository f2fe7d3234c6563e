// Embedded trains the model that comes with streamcode. `make model` runs it:
//
//	embedded MARKS FOLDER MODEL
//
// MARKS is models/marks.tsv, and FOLDER holds the pictures that it names.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"streamcode/models"
	"streamcode/pipeline/media"
	"streamcode/train"
)

const description = "Knows thirteen surfaces of everyday photographs, and calls animals, people, vehicles and things unknown. " +
	"The marks that taught it are model-labelled. Your own surfaces want their own model: see streamcode train --help."

var credits = []string{
	"Flickr photographers, CC BY 2.0, cropped and reduced; models/marks.tsv names the author and source of each picture",
	"Panoramas by Emil Persson (Humus), CC BY 3.0, reduced",
	"StreetComplete's contributors, CC0, public domain or CC BY 2.0 to 4.0, as models/marks.tsv gives for each",
	"Alexey Grigorev's clothing data set and Gianni Rosato's GB82 set, CC0",
	`"Pixar One Twenty Eight", Pixar Animation Studios (Dylan Sisson, updated by Leif Pedersen), CC BY 4.0, reduced to 512 pixels`,
	"ambientCG (Lennart Demes), Poly Haven, TextureCan and the OSM2World texture library, CC0 or public domain",
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: embedded MARKS FOLDER MODEL")
	}
	media.ConfigureProcess()
	if err := run(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func run(marks, folder, out string) error {
	text, err := os.ReadFile(marks)
	if err != nil {
		return err
	}
	photos, err := parseMarks(string(text))
	if err != nil {
		return fmt.Errorf("%s: %w", marks, err)
	}
	data, err := dataset(photos, folder)
	if err != nil {
		return err
	}
	data.Scenes = append(data.Scenes, drawnScenes(data.Classes)...)

	o := recipe()
	var unusable error
	o.Skipped = func(item train.Item, err error) {
		unusable = errors.Join(unusable, fmt.Errorf("%s: %w", item.Name, err))
	}
	o.Progress = func(stage string, done, _ int) {
		if done == 0 {
			log.Print(stage)
		}
	}
	m, err := train.Train(context.Background(), data, o)
	if err = errors.Join(err, unusable); err != nil {
		return err
	}
	m.Card.Description, m.Card.Credits = description, credits
	log.Print(m)
	return m.Save(out)
}

func recipe() train.Options {
	o := train.Options{Preset: train.Accurate}
	o.Augmentation = train.Full
	o.Blocks, o.ChartDim = 8*o.Blocks, 128
	// The marks hold few roads and trees, and much water and many objects, beside the pictures that users take.
	o.Weights = map[string]float32{"concrete": 6, "vegetation": 1.3, "water": 0.7, models.Unknown: 0.6}
	// These classes are rare in most pictures, and tend to claim animals, walls and roads.
	o.Precisions = map[string]float32{"bark": 0.5, "fabric": 0.65, "metal": 0.5, "snow": 0.7, "water": 0.75, "wood": 0.8}
	o.Precisions["concrete"] = 0.25 // many of its errors are other hard ground
	o.Preprocessing = models.Preprocessing{MaxSide: 640, MinSide: 288, ReducesVideo: true}
	return o
}
