package event

import (
	"image"

	"streamcode/cmd/streamcode/internal/record"
	"streamcode/cmd/streamcode/internal/track"
	"streamcode/pipeline"
)

// A Follow receives a defect in each frame that shows it, after its event. It must not keep the frame.
type Follow func(track.Sighting, *pipeline.Frame)

// Defects returns a sink that reports each defect of a video in the first frame
// that shows it. A still picture is a part of its own, and one defect if it fails.
func Defects(report Report, follow Follow) pipeline.Sink {
	var trackers pipeline.PerSource[track.Tracker]
	return pipeline.SinkFunc(func(f *pipeline.Frame, r *pipeline.Result) error {
		var sightings []track.Sighting
		switch {
		case r == nil || r.Verdict == "":
		case !f.Still:
			sightings = trackers.Of(f).Update(viewOf(f, r))
		case r.Verdict == pipeline.Fail:
			sightings = []track.Sighting{{Defect: new(track.Defect), Regions: r.Regions, New: true}}
		}
		for _, s := range sightings {
			if s.New {
				if err := reportDefect(report, s, f, r); err != nil {
					return err
				}
			}
			follow(s, f)
		}
		return nil
	})
}

// reportDefect reports a new defect without the others of its frame, and gives it the ID of its event.
func reportDefect(report Report, s track.Sighting, f *pipeline.Frame, r *pipeline.Result) error {
	alone := *r
	if !f.Still && len(r.Regions) > 0 {
		alone.Regions, alone.Score = s.Regions, s.Regions[0].Novelty
	}
	e := newEvent(Defect, f)
	e.Score, e.Regions = float32(alone.Score), record.AppendRegions(nil, f, &alone)
	err := report(&e, f, &alone)
	s.Defect.ID = e.ID
	return err
}

func viewOf(f *pipeline.Frame, r *pipeline.Result) *track.View {
	v := &track.View{Image: &f.Image, Index: f.Index, Time: f.Time, Regions: r.Regions, Peak: r.Scores.Peak}
	if r.Verdict == pipeline.Fail && len(r.Regions) == 0 { // the frame is wrong as a whole
		v.Regions = []pipeline.Region{{Box: image.Rect(0, 0, f.Image.Width, f.Image.Height), Novelty: r.Score}}
	}
	return v
}
