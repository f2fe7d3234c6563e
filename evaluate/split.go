package evaluate

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"streamcode/plugins"
	"streamcode/train"
)

// A Split divides a dataset into a part that trains and a part that tests.
type Split struct{ Train, Test train.Dataset }

// Splits divides a dataset's items as Divide does.
func Splits(data train.Dataset, repeats, folds int, seed uint64) ([]Split, error) {
	labels := make([]int, len(data.Items))
	for i, item := range data.Items {
		labels[i] = item.Class
	}
	part := func(indices []int) train.Dataset {
		d := train.Dataset{Classes: data.Classes}
		for _, i := range indices {
			d.Items = append(d.Items, data.Items[i])
		}
		return d
	}
	divisions, err := Divide(data.Classes, labels, repeats, folds, seed)
	if errors.Is(err, errTooFew) {
		return nil, fmt.Errorf("%w: split by blocks", err)
	}
	var splits []Split
	for _, d := range divisions {
		splits = append(splits, Split{part(d.Train), part(d.Test)})
	}
	return splits, err
}

// A Division lists the items that train and those that test.
type Division struct{ Train, Test []int }

var errTooFew = errors.New("too few items to split")

// Divide returns, for each repeat, one division of labelled items into random
// halves or, if folds is above 1, that many in which every item tests once.
// Each class is divided evenly.
func Divide(classes []string, labels []int, repeats, folds int, seed uint64) ([]Division, error) {
	byClass := make([][]int, len(classes))
	for i, class := range labels {
		byClass[class] = append(byClass[class], i)
	}
	for class, items := range byClass {
		if len(items) < 2 {
			return nil, fmt.Errorf("the class %q has %w", classes[class], errTooFew)
		}
	}
	if folds > len(labels) {
		return nil, fmt.Errorf("%d folds are more than the %d items", folds, len(labels))
	}
	var divisions []Division
	rng := rand.New(rand.NewPCG(seed, 0))
	for range repeats {
		var order []int
		for _, items := range byClass {
			rng.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
			order = append(order, items...)
		}
		for fold := range max(folds, 1) {
			var d Division
			for i, item := range order {
				if i%max(folds, 2) == fold {
					d.Test = append(d.Test, item)
				} else {
					d.Train = append(d.Train, item)
				}
			}
			divisions = append(divisions, d)
		}
	}
	return divisions, nil
}

// MaxTiles is the most blocks that Tiles holds in memory.
const MaxTiles = 500_000

// Tiles returns a dataset in which each whole block is an item of its own.
// No two share a pixel. An item that cannot be read goes to skipped.
func Tiles(data train.Dataset, skipped func(train.Item, error)) (train.Dataset, error) {
	tiles := train.Dataset{Classes: data.Classes}
	for _, item := range data.Items {
		pictures, err := item.Load()
		if err != nil {
			skipped(item, err)
		}
		for _, p := range pictures {
			if err := p.Image.CheckSize(); err != nil {
				skipped(item, err)
				continue
			}
			for i, shown := range p.Shown() {
				if corner := p.Image.Grid().Bounds(i).Min; shown && corner.X%plugins.BlockSize == 0 && corner.Y%plugins.BlockSize == 0 {
					tile := []train.Picture{{Image: copyBlock(&p.Image, i)}}
					item.Load = func() ([]train.Picture, error) { return tile, nil }
					tiles.Items = append(tiles.Items, item)
				}
			}
		}
		if len(tiles.Items) > MaxTiles {
			return tiles, fmt.Errorf("there are more than the limit of %d blocks: split by pictures", MaxTiles)
		}
	}
	return tiles, nil
}

func copyBlock(img *plugins.Image, i int) (tile plugins.Image) {
	tile.Reset(img.Format, plugins.BlockSize, plugins.BlockSize)
	for y := range plugins.BlockSize {
		copy(tile.Pix[y*tile.Stride():][:tile.Stride()], img.Block(i)[y*img.Stride():])
	}
	return tile
}
