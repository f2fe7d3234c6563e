package evaluate

import (
	"fmt"
	"math/rand/v2"

	"streamcode/plugins"
	"streamcode/train"
)

// A Split divides a dataset into a part that trains and a part that tests.
type Split struct{ Train, Test train.Dataset }

// Splits returns, for each repeat, one split into random halves or, if folds is
// above 1, that many splits in which every item tests once. Each class is
// divided evenly.
func Splits(data train.Dataset, repeats, folds int, seed uint64) ([]Split, error) {
	byClass := make([][]train.Item, len(data.Classes))
	for _, item := range data.Items {
		byClass[item.Class] = append(byClass[item.Class], item)
	}
	for class, items := range byClass {
		if len(items) < 2 {
			return nil, fmt.Errorf("the class %q has too few pictures to split: split by blocks", data.Classes[class])
		}
	}
	var splits []Split
	rng := rand.New(rand.NewPCG(seed, 0))
	for range repeats {
		var order []train.Item
		for _, items := range byClass {
			rng.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
			order = append(order, items...)
		}
		for fold := range max(folds, 1) {
			s := Split{train.Dataset{Classes: data.Classes}, train.Dataset{Classes: data.Classes}}
			for i, item := range order {
				if i%max(folds, 2) == fold {
					s.Test.Items = append(s.Test.Items, item)
				} else {
					s.Train.Items = append(s.Train.Items, item)
				}
			}
			if len(s.Test.Items) == 0 {
				return nil, fmt.Errorf("%d folds are more than the %d items", folds, len(order))
			}
			splits = append(splits, s)
		}
	}
	return splits, nil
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
