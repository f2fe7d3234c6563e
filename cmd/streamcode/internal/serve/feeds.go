package serve

import (
	"slices"

	"streamcode/pipeline"
)

// Write implements pipeline.Sink.
func (s *Server) Write(f *pipeline.Frame, r *pipeline.Result) error {
	s.show(s.feedOf(f), f, r)
	return nil
}

// show gives a frame to everyone who watches its feed.
func (s *Server) show(d *feed, f *pipeline.Frame, r *pipeline.Result) {
	s.records.send(f, r)
	var picture *int
	if d.name == filesFeed && (f.Still || f.Err != nil) {
		picture = new(s.album.add(f))
	}
	if r != nil {
		d.screen.offer(f, r, s.options.Teacher.Labeller(), picture)
		s.mu.Lock()
		for _, n := range s.normals {
			n.Add(d.id, r)
		}
		s.mu.Unlock()
	}
	d.count(f, r)
}

// Ended says that a live source will give no more frames.
func (s *Server) Ended(source string) { s.feedOf(&pipeline.Frame{Source: source}).end() }

// maxFeeds bounds the page's list and the metrics when a source is a large folder.
const maxFeeds = 64

// The feeds that several sources share.
const (
	filesFeed  = "files"  // all pictures, and the videos past maxFeeds
	postedFeed = "posted" // the pictures of POST /api/label
)

// feedOf returns the feed that shows a frame of the sources.
func (s *Server) feedOf(f *pipeline.Frame) *feed {
	feeds := s.allFeeds()
	if d := findFeed(feeds, f.Source); d != nil && !f.Still {
		return d
	}
	failedFile := f.Err != nil && !f.Live() && f.Event == ""
	if f.Still || failedFile || len(feeds) >= maxFeeds {
		return s.feed(filesFeed)
	}
	return s.feed(f.Source)
}

// feed returns the feed with a name, which may be new.
func (s *Server) feed(name string) *feed {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d := findFeed(s.feeds, name); d != nil {
		return d
	}
	d := newFeed(name, s.metrics)
	s.feeds = append(s.feeds, d)
	return d
}

func (s *Server) allFeeds() []*feed {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.feeds)
}

// findFeed returns nil if no feed has the name.
func findFeed(feeds []*feed, name string) *feed {
	if i := slices.IndexFunc(feeds, func(d *feed) bool { return d.name == name }); i >= 0 {
		return feeds[i]
	}
	return nil
}
