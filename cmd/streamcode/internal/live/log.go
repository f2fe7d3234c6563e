package live

import (
	"fmt"
	"time"

	"streamcode/pipeline"
)

// logEvery is the least time between two messages about a source's drops, or its darkness.
const logEvery = time.Minute

// NewLogger returns a sink that tells log of outages, their ends and freezes, and now
// and then of dark and dropped frames.
func NewLogger(log func(source, about string)) pipeline.Sink {
	var sources pipeline.PerSource[struct {
		out                 bool
		dropped             int
		toldDark, toldDrops time.Time
	}]
	return pipeline.SinkFunc(func(f *pipeline.Frame, _ *pipeline.Result) error {
		s := sources.Of(f)
		switch {
		case f.Event == pipeline.Outage:
			log(f.Source, fmt.Sprint("outage: ", f.Err))
		case f.Event == pipeline.Frozen:
			log(f.Source, fmt.Sprint("frozen: ", f.Err))
		case s.out && f.Err == nil:
			log(f.Source, "the outage is over")
		case f.Event == pipeline.Dark && time.Since(s.toldDark) > logEvery:
			s.toldDark = time.Now()
			log(f.Source, f.Err.Error())
		case f.Dropped > s.dropped && time.Since(s.toldDrops) > logEvery:
			s.dropped, s.toldDrops = f.Dropped, time.Now()
			log(f.Source, fmt.Sprintf("dropping frames to keep up: %d so far", f.Dropped))
		}
		s.out = f.Event == pipeline.Outage
		return nil
	})
}
