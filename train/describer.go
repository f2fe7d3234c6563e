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
	if o.Network != nil {
		e, err := o.Network.Extractor(find)
		if err != nil {
			return nil, err
		}
		extractors = append(extractors, e)
	}
	return pipeline.NewDescriber(extractors...)
}

// hasColour looks for colour in the first few pictures of each class.
func hasColour(data Dataset) bool {
	const perClass = 2
	var items []Item
	taken := make([]int, len(data.Classes))
	for _, item := range data.Items {
		if taken[item.Class] < perClass {
			taken[item.Class]++
			items = append(items, item)
		}
	}
	errFound := errors.New("found colour") // which ends the search
	err := parallel.For(context.Background(), len(items), func(i int) error {
		if pictures, err := items[i].Load(); err == nil && len(pictures) > 0 && isTinted(&pictures[0].Image) {
			return errFound
		}
		return nil
	})
	return errors.Is(err, errFound)
}

func isTinted(img *plugins.Image) bool {
	const noise = 3 // levels
	for pixel := range slices.Chunk(img.Pix, img.Format.Channels()) {
		if slices.Max(pixel)-slices.Min(pixel) > noise {
			return true
		}
	}
	return false
}
