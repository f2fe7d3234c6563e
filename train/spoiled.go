package train

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"streamcode/train/sample"
)

// Thresholds allow for all that training has seen, so one black or foreign
// picture among the others would leave nothing unknown.

// collectUnspoiled samples the data without such pictures, and reports them. It
// also returns what remains of the data.
func collectUnspoiled(ctx context.Context, data Dataset, o *Options) (Dataset, *sample.Sample, error) {
	meter := lightMeter{items: map[string]itemLight{}}
	data.Items = slices.Clone(data.Items)
	for i, item := range data.Items {
		data.Items[i].Load = meter.wrap(item)
	}
	s, err := collect(ctx, data, o)
	if err != nil {
		return data, nil, err
	}
	reasons := meter.blankItems(s)
	if err := addStrangers(ctx, reasons, s, meter.items); err != nil {
		return data, nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(meter.items)) {
		if reason := reasons[name]; reason != "" {
			o.SetAside(name, reason)
		} else if share := meter.items[name].blankShare; share > 0 {
			o.SetAside(name, fmt.Sprintf("%.0f%% of its frames, which are dark or blank", 100*share))
		}
	}
	if len(reasons) > 0 {
		data.Items = slices.DeleteFunc(data.Items, func(item Item) bool { return reasons[item.Name] != "" })
		s, err = collect(ctx, data, o)
	}
	return data, s, err
}

// cleanCropsByItem returns, for each class, the undistorted crops of each metered item, by name.
func cleanCropsByItem(s *sample.Sample, metered map[string]itemLight) []map[string]sample.Crops {
	byClass := make([]map[string]sample.Crops, len(s.Classes))
	for class := range byClass {
		byClass[class] = map[string]sample.Crops{}
	}
	for _, crop := range s.Crops {
		name := s.Names[crop.Item]
		if _, ok := metered[name]; ok && crop.Kind == sample.Clean {
			byClass[crop.Class][name] = append(byClass[crop.Class][name], crop)
		}
	}
	return byClass
}
