package train

import (
	"cmp"
	"context"
	"fmt"

	"streamcode/internal/anomaly"
	"streamcode/models"
	"streamcode/pipeline"
)

// A Defect is a picture of a flawed part, to improve a detector.
type Defect struct {
	Name string // for messages
	Kind string // what regions like it are to be called; may be empty

	// Load returns the picture, preprocessed as the dataset's are. Its Mask marks
	// the flaw; without one, the flaw is taken to be the spot that stands out most.
	Load func() (Picture, error)
}

// summariseDefects returns the defects that load, and their summaries.
func summariseDefects(ctx context.Context, l *pipeline.Labeller, m *anomaly.Model, o *Options) (usable []Defect, summaries []anomaly.Defect, _ error) {
	var scanner anomaly.Scanner
	for i, d := range o.Defects {
		picture, marks, err := loadDefect(l, d)
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		if err != nil {
			o.Skipped(Item{Name: d.Name}, err)
		} else {
			usable, summaries = append(usable, d), append(summaries, scanner.SummariseDefect(m, picture, marks))
		}
		o.Progress("learning the defects", i+1, len(o.Defects))
	}
	return usable, summaries, nil
}

func loadDefect(l *pipeline.Labeller, d Defect) (picture *anomaly.Picture, marks []uint8, err error) {
	p, err := d.Load()
	if err != nil {
		return nil, nil, err
	}
	picture, err = scannable(l, &Picture{Image: p.Image})
	return picture, p.Mask, err
}

// describeKinds returns an example of each defect that has a kind, as the finished detector sees it.
func describeKinds(ctx context.Context, l *pipeline.Labeller, m *models.Model, defects []Defect) (examples []anomaly.Example, _ error) {
	var scanner anomaly.Scanner
	for _, d := range defects {
		if d.Kind == "" {
			continue
		}
		picture, marks, err := loadDefect(l, d)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, fmt.Errorf("%s: %w", d.Name, err)
		}
		example := scanner.WorstExample(&m.Detector.Learned, picture, marks, m.Limit(picture.Width*picture.Height, true, 1))
		example.Kind = d.Kind
		examples = append(examples, example)
	}
	return examples, nil
}
