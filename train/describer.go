package train

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"streamcode/internal/parallel"
	"streamcode/pipeline"
	"streamcode/plugins"
)

// Describer joins the extractors that o names for a dataset.
func (o *Options) Describer(data Dataset) (*pipeline.Describer, error) {
	choices, find := o.Extractors, o.Find
	if len(o.ColourExtractors) > 0 && hasColour(data) {
		choices = slices.Concat(choices, o.ColourExtractors)
	}
	if find == nil {
		find = pipeline.FindBuiltin
	}
	if o.From != nil {
		return pipeline.FindDescriber(o.From.Descriptor, find)
	}
	extractors := make([]plugins.Extractor, len(choices))
	for i, c := range choices {
		var err error
		if extractors[i], err = find(c.Name, c.Settings); err != nil {
			return nil, fmt.Errorf("the extractor %q: %w", c.Name, err)
		}
	}
	return pipeline.NewDescriber(extractors...)
}

// hasColour looks for colour in the first few pictures of each class.
func hasColour(data Dataset) bool {
	const perClass, tint = 2, 3
	looked, found := make([]int, len(data.Classes)), errors.New("found")
	items := slices.DeleteFunc(slices.Clone(data.Items), func(item Item) bool {
		looked[item.Class]++
		return looked[item.Class] > perClass
	})
	return errors.Is(parallel.For(context.Background(), len(items), func(i int) error {
		if pictures, err := items[i].Load(); err == nil && len(pictures) > 0 && pictures[0].Image.Format == plugins.BGR {
			for pixel := range slices.Chunk(pictures[0].Image.Pix, 3) {
				if slices.Max(pixel)-slices.Min(pixel) > tint {
					return found
				}
			}
		}
		return nil
	}), found)
}
