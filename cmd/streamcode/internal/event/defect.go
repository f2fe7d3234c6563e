package event

import (
	"image"

	"streamcode/cmd/streamcode/internal/record"
	"streamcode/cmd/streamcode/internal/track"
	"streamcode/pipeline"
)

// Defects returns a sink that reports each defect of a video in the first frame
// that shows it. A still picture is a part of its own, and one defect if it fails.
func Defects(report Report) pipeline.Sink {
	var trackers pipeline.PerSource[track.Tracker]
	return pipeline.SinkFunc(func(f *pipeline.Frame, r *pipeline.Result) error {
		switch {
		case r == nil || r.Verdict == "":
			return nil
		case f.Still && r.Verdict == pipeline.Fail:
			return report(newDefect(f, r), f, r)
		case f.Still:
			return nil
		}
		for _, regions := range trackers.Of(f).Update(viewOf(f, r)) {
			alone := *r
			if len(r.Regions) > 0 {
				alone.Regions, alone.Score = regions, regions[0].Novelty
			}
			if err := report(newDefect(f, &alone), f, &alone); err != nil {
				return err
			}
		}
		return nil
	})
}

func viewOf(f *pipeline.Frame, r *pipeline.Result) *track.View {
	v := &track.View{Image: &f.Image, Index: f.Index, Time: f.Time, Regions: r.Regions, Peak: r.Scores.Peak}
	if r.Verdict == pipeline.Fail && len(r.Regions) == 0 { // the frame is wrong as a whole
		v.Regions = []pipeline.Region{{Box: image.Rect(0, 0, f.Image.Width, f.Image.Height), Novelty: r.Score}}
	}
	return v
}

func newDefect(f *pipeline.Frame, r *pipeline.Result) Event {
	e := newEvent(Defect, f)
	e.Score, e.Regions = float32(r.Score), record.AppendRegions(nil, f, r)
	return e
}
