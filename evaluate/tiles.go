package evaluate

import (
	"context"
	"fmt"

	"streamcode/pipeline"
	"streamcode/plugins"
	"streamcode/train"
)

// MaxTiles is the most blocks that Tiles holds in memory.
const MaxTiles = 500_000

// Tiles returns a dataset in which each whole block is an item of its own.
// No two share a pixel. An item that cannot be read goes to skipped.
func Tiles(ctx context.Context, data train.Dataset, skipped func(train.Item, error)) (train.Dataset, error) {
	tiles := train.Dataset{Classes: data.Classes, Preprocessing: data.Preprocessing}
	for _, item := range data.Items {
		pictures, err := item.Load()
		if ctx.Err() != nil {
			return tiles, ctx.Err()
		} else if err != nil {
			skipped(item, err)
		}
		for _, p := range pictures {
			if err := p.Image.CheckSize(); err != nil {
				skipped(item, err)
				continue
			}
			for i, shown := range p.Shown() {
				box := p.Image.Grid().Bounds(i)
				if shown && box.Min.X%plugins.BlockSize == 0 && box.Min.Y%plugins.BlockSize == 0 {
					tile := make([]train.Picture, 1)
					pipeline.Resize(&tile[0].Image, &p.Image, box, box.Size())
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
