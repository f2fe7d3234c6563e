// Package station signals what a run finds: it makes the events of every
// source, and hands them to standard output, a broker and the store of defects.
package station

import (
	"io"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"streamcode/cmd/streamcode/internal/event"
	"streamcode/cmd/streamcode/internal/keep"
	"streamcode/cmd/streamcode/internal/mqtt"
	"streamcode/cmd/streamcode/internal/track"
	"streamcode/pipeline"
)

// Options say where events go. Each may be left out.
type Options struct {
	Debounce time.Duration // of changes; a defect never waits
	Stall    time.Duration // the time without a frame that is an outage
	Events   io.Writer     // gets a line of JSON an event
	Broker   string        // a URL for mqtt.Open
	Keep     *keep.Options
	Log      zerolog.Logger
}

// A Station is the one outlet for the events of a command. It is safe for concurrent use.
type Station struct {
	Kept *keep.Store // nil if defects are not kept

	options   Options
	publisher *mqtt.Publisher
	follower  event.Follow
	health    health

	open   sync.RWMutex // is read-locked while an event is handled
	closed bool

	mu     sync.Mutex // gives the events one order
	lastID string
}

// Open returns a Station, which the caller closes.
func Open(o Options) (s *Station, err error) {
	s = &Station{options: o, health: health{silence: 2 * o.Stall}}
	if o.Keep != nil {
		if s.Kept, err = keep.Open(*o.Keep); err != nil {
			return nil, err
		}
		s.lastID = s.Kept.Counts().Newest
	}
	if o.Broker != "" {
		if s.publisher, err = mqtt.Open(o.Broker, s.state, o.Log); err != nil {
			s.Close(0)
			return nil, err
		}
	}
	return s, nil
}

// Close saves the defects that are waiting, and waits for the broker for a limited time.
func (s *Station) Close(limit time.Duration) {
	s.open.Lock()
	defer s.open.Unlock()
	s.closed = true
	if s.Kept != nil {
		s.Kept.Close()
	}
	if s.publisher != nil {
		s.publisher.Close(limit)
	}
}

// Follow has the defects of every run, but not posted ones, passed to follower.
// Call it before there are any.
func (s *Station) Follow(follower event.Follow) { s.follower = follower }

// NewSink returns the sink for one run of the pipeline.
func (s *Station) NewSink() pipeline.Sink {
	if s.options.Events == nil && s.publisher == nil && s.Kept == nil && s.follower == nil {
		return &s.health // as tracking defects takes time
	}
	return pipeline.Serial(&s.health, event.Defects(s.report, s.follow), event.Changes(s.options.Debounce, s.report))
}

// Post takes a still picture that came outside any run, with the content of its file.
func (s *Station) Post(f *pipeline.Frame, r *pipeline.Result, file []byte) {
	f.File = file
	defects := event.Defects(s.report, func(track.Sighting, *pipeline.Frame) {})
	if err := pipeline.Serial(&s.health, defects).Write(f, r); err != nil {
		s.options.Log.Warn().Msgf("cannot print an event: %v", err)
	}
}

func (s *Station) report(e *event.Event, f *pipeline.Frame, r *pipeline.Result) error {
	s.open.RLock()
	defer s.open.RUnlock()
	if s.closed { // a request may outlast the server
		return nil
	}
	err := s.signal(e, f)
	if e.Kind == event.Defect && s.Kept != nil {
		s.Kept.Add(*e, f, r)
	}
	return err
}

// follow is called only during a run, so the station is open.
func (s *Station) follow(sighting track.Sighting, f *pipeline.Frame) {
	if sighting.Entered && s.Kept != nil {
		s.Kept.AddLater(sighting.Defect.ID, f, sighting.Regions)
	}
	if s.follower != nil {
		s.follower(sighting, f)
	}
}

// signal gives a defect its ID, and sends the event out.
func (s *Station) signal(e *event.Event, f *pipeline.Frame) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.Kind == event.Defect {
		s.lastID = keep.NextID(s.lastID, time.Now())
		e.ID = s.lastID
		s.health.defects.Add(1)
	}
	line, err := e.Line()
	if err != nil {
		return err
	}
	if s.publisher != nil {
		_, _ = s.publisher.Write(line) // it only queues
		if f.Live() && e.Kind != event.Defect {
			s.publisher.Refresh()
		}
	}
	if s.options.Events != nil {
		_, err = s.options.Events.Write(line)
	}
	return err
}
