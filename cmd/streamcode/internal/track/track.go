// Package track follows defects from frame to frame, so that each is counted once.
//
// A defect is expected where the picture's motion has carried it or, failing
// that, where its own last step leads. A region near no such place is a new
// defect. A belt takes a defect along even while the detector misses it, so
// it is remembered until it has left the frame. On a standing picture it is
// forgotten soon after it has vanished.
package track

import (
	"image"
	"math"
	"slices"
	"time"

	"streamcode/pipeline"
	"streamcode/plugins"
)

const (
	// patience is how long a defect may vanish from a standing picture and still be the same.
	patience = 200 * time.Millisecond
	// A defect near the limit passes and fails by turns. It is still there
	// while its place has this share of the score with which it last failed.
	lingering = 0.75
	// More new defects than this in one frame have one cause, such as a change of light.
	maxAtOnce = 4
	// maxSizeRatio is how much the diagonals of two views of one defect may differ.
	maxSizeRatio = 3
)

// A View is what a detector made of one frame.
type View struct {
	Image   *plugins.Image
	Index   int // counts dropped frames too
	Time    time.Duration
	Regions []pipeline.Region
	Peak    func(box image.Rectangle) float64 // the highest score within a box of Image
}

// A Defect stands for one flaw in all the frames that show it.
type Defect struct {
	ID string // for the caller to set

	entered bool // a sighting has had Entered set
}

// A Sighting is a defect in one frame.
type Sighting struct {
	Defect  *Defect
	Regions []pipeline.Region
	New     bool // no earlier frame showed it
	Entered bool // it appeared at an edge of the frame, and this is the first frame that shows it clear of that edge
}

// A Tracker follows the defects of one source. The zero value is ready for use.
type Tracker struct {
	tracks []*track
	motion motion
}

// A track is a defect that has been reported, and may still be in view.
type track struct {
	defect *Defect
	first  image.Rectangle // where it appeared

	box   image.Rectangle // where it was last seen
	index int             // in that frame
	step  [2]float64      // its own motion, in pixels a frame

	score    float64       // when it last failed
	failedAt time.Duration // the time of that frame
	passing  time.Duration // from then to the last frame in which it did not

	carried  image.Point   // the picture's motion since it was seen
	seenAt   time.Duration // the time of that frame
	missing  time.Duration // from then to the last frame that lacked it
	activeAt time.Duration // when it was last seen or carried

	found blob // in the present frame
}

// Update takes the next frame, and returns the defects that it shows.
func (t *Tracker) Update(v *View) (sightings []Sighting) {
	if len(t.tracks) == 0 && len(v.Regions) == 0 {
		return nil
	}
	frame := image.Rect(0, 0, v.Image.Width, v.Image.Height)
	shift, related := t.motion.measure(v.Image)
	for _, known := range t.tracks {
		known.found, known.carried = blob{}, known.carried.Add(shift)
		if shift != (image.Point{}) {
			known.activeAt = v.Time
		}
	}

	fresh := t.match(v, related)
	t.tracks = slices.DeleteFunc(t.tracks, func(known *track) bool {
		if known.follow(v) {
			return false
		}
		return !related || v.Time-known.activeAt > patience || known.hasLeft(frame)
	})
	for _, known := range t.tracks {
		if len(known.found.regions) > 0 {
			sightings = append(sightings, known.sighting(frame))
		}
	}
	return append(sightings, t.begin(fresh, v)...)
}

// match gives the regions of v to the tracks that expect them, and returns the others.
// Related says that v shows the same surface as the frame before.
func (t *Tracker) match(v *View, related bool) []blob {
	side := max(v.Image.Width, v.Image.Height)
	margin := max(plugins.BlockSize, float64(side)/30)
	fresh := group(v.Regions, margin)
	fresh = t.assign(fresh, v.Index, func(known *track, box image.Rectangle) bool {
		slack := length(known.carried) / 10 // each shift is rounded to whole pixels
		return gap(known.carriedBox(), box) <= margin+slack
	})
	fresh = t.assign(fresh, v.Index, func(known *track, box image.Rectangle) bool {
		stepped := known.steppedBox(v.Index)
		if known.missing > 0 && known.carried != (image.Point{}) { // the next one on the belt may be near by now
			return known.missing <= patience && stepped.Overlaps(box)
		}
		return known.missing <= patience && gap(stepped, box) <= margin
	})
	if related {
		fresh = t.assign(fresh, v.Index, func(known *track, box image.Rectangle) bool {
			return known.mayHaveJumped(box, margin, float64(side)/4)
		})
	}
	return fresh
}

// begin starts a track for each blob, and returns the new defects.
func (t *Tracker) begin(blobs []blob, v *View) (sightings []Sighting) {
	for _, b := range blobs {
		if len(sightings) == 0 || len(blobs) <= maxAtOnce {
			sightings = append(sightings, Sighting{Defect: new(Defect), New: true})
		}
		s := &sightings[len(sightings)-1]
		s.Regions = append(s.Regions, b.regions...)
		t.tracks = append(t.tracks, &track{
			defect: s.Defect, first: b.box, box: b.box, index: v.Index,
			score: b.score, failedAt: v.Time, seenAt: v.Time, activeAt: v.Time,
		})
	}
	return sightings
}

// assign gives each blob to the nearest of the tracks not yet found that may be it, and returns the other blobs.
func (t *Tracker) assign(blobs []blob, index int, mayBe func(*track, image.Rectangle) bool) []blob {
	lost := slices.DeleteFunc(slices.Clone(t.tracks), func(known *track) bool { return !known.found.box.Empty() })
	return slices.DeleteFunc(blobs, func(b blob) bool {
		var nearest *track
		least := math.Inf(1)
		for _, known := range lost {
			distance := min(apart(known.carriedBox(), b.box), apart(known.steppedBox(index), b.box))
			if mayBe(known, b.box) && known.resembles(b) && distance < least {
				nearest, least = known, distance
			}
		}
		if nearest != nil {
			nearest.found.add(b)
		}
		return nearest != nil
	})
}

// sighting returns what the present frame shows of the defect.
func (t *track) sighting(frame image.Rectangle) Sighting {
	s := Sighting{Defect: t.defect, Regions: t.found.regions}
	before, now := margins(t.first, frame), margins(t.box, frame)
	for edge := range now {
		if !t.defect.entered && before[edge] < plugins.BlockSize && now[edge] >= 2*plugins.BlockSize {
			s.Entered, t.defect.entered = true, true
		}
	}
	return s
}

// resembles reports whether b can be the defect by its score and size. One that
// has long passed must not hide a clear or a small one that comes in its place.
func (t *track) resembles(b blob) bool {
	return t.passing <= patience || b.score < 2*t.score && length(t.box.Size()) < maxSizeRatio*length(b.box.Size())
}

func (t *track) carriedBox() image.Rectangle { return t.box.Add(t.carried) }

// steppedBox returns where the defect's own motion leads by the frame of that index.
func (t *track) steppedBox(index int) image.Rectangle {
	frames := float64(index - t.index)
	return t.box.Add(image.Pt(int(frames*t.step[0]), int(frames*t.step[1])))
}

// mayHaveJumped reports whether a box is about the size of a defect that has
// just vanished, and within reach of it. That is how a part moves over a
// standing background, or with a pattern whose periods mislead about its speed.
func (t *track) mayHaveJumped(box image.Rectangle, margin, reach float64) bool {
	jump, ratio := centre(box).Sub(centre(t.box)), length(t.box.Size())/length(box.Size())
	sideways := math.Abs(float64(jump.X*t.carried.Y-jump.Y*t.carried.X)) / max(length(t.carried), 1)
	return t.missing == 0 && max(ratio, 1/ratio) < maxSizeRatio && sideways <= margin && gap(t.box, box) <= reach
}

// follow moves the track to where v shows it, and reports whether v does.
func (t *track) follow(v *View) bool {
	box := t.found.box
	if box.Empty() {
		box, t.passing = t.lingersAt(v), v.Time-t.failedAt
	} else {
		t.score, t.failedAt, t.passing = t.found.score, v.Time, 0
	}
	if box.Empty() {
		t.missing = v.Time - t.seenAt
		return false
	}
	moved, frames := centre(box).Sub(centre(t.box)), float64(max(v.Index-t.index, 1))
	t.step = [2]float64{float64(moved.X) / frames, float64(moved.Y) / frames}
	t.box, t.index, t.carried = box, v.Index, image.Point{}
	t.seenAt, t.activeAt, t.missing = v.Time, v.Time, 0
	return true
}

// lingersAt returns the place at which v shows the defect just below the limit, or an empty box.
func (t *track) lingersAt(v *View) image.Rectangle {
	carried, stepped := t.carriedBox(), t.steppedBox(v.Index)
	switch least := lingering * t.score; {
	case v.Peak(carried) > least:
		return carried
	case t.missing <= patience && v.Peak(stepped) > least:
		return stepped
	}
	return image.Rectangle{}
}

// hasLeft reports whether a missing defect has been carried out of the frame.
// One on the lens is not carried, so it gets the same patience as on a standing picture.
func (t *track) hasLeft(frame image.Rectangle) bool {
	return !t.carriedBox().Overlaps(frame) && t.missing > patience
}
