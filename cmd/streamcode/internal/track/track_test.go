package track

import (
	"fmt"
	"image"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/texture"
	"streamcode/pipeline"
	"streamcode/plugins"
)

const width, height = 320, 240

var frame = image.Rect(0, 0, width, height)

// A scene is a window on a surface, with what a detector finds in it.
type scene struct {
	frames  int
	window  func(i int) image.Point       // its corner on the surface; nil stands still
	boxes   func(i int) []image.Rectangle // in the frame
	dropped func(i int) bool
	peak    float64 // the score everywhere else
}

var surface = texture.Draw(1, 2400, 1000, 1)

// firstFrames returns the frame at which each defect is reported.
func (s scene) firstFrames() (reported []int) {
	var tracker Tracker
	for i := range s.frames {
		if s.dropped != nil && s.dropped(i) {
			continue
		}
		var corner image.Point
		if s.window != nil {
			corner = s.window(i)
		}
		v := View{Image: new(plugins.Image), Index: i, Time: time.Duration(i) * time.Second / 30}
		v.Peak = func(image.Rectangle) float64 { return s.peak }
		pipeline.Resize(v.Image, &surface, frame.Add(corner), frame.Size())
		for _, box := range s.boxes(i) {
			if box.Overlaps(frame) {
				v.Regions = append(v.Regions, pipeline.Region{Box: box.Intersect(frame), Novelty: 1.1})
			}
		}
		for _, sighting := range tracker.Update(&v) {
			if sighting.New {
				reported = append(reported, i)
			}
		}
	}
	return reported
}

func spot(x, y int) image.Rectangle { return image.Rect(x, y, x+16, y+16) }

func when(shown bool, boxes ...image.Rectangle) []image.Rectangle {
	if !shown {
		return nil
	}
	return boxes
}

func TestEachDefectOnABeltIsReportedOnce(t *testing.T) {
	for _, speed := range []image.Point{{3, 0}, {20, 0}, {-45, 0}, {150, 0}, {0, 30}, {12, 5}} {
		for seed := range uint64(4) {
			t.Run(fmt.Sprint(speed, seed), func(t *testing.T) {
				random := rand.New(rand.NewPCG(seed, 0))
				start, frames := image.Point{}, 760/max(speed.X, -speed.X, speed.Y)
				if speed.X < 0 {
					start.X = 1000
				}
				window := func(i int) image.Point { return start.Add(speed.Mul(i)) }
				var defects []image.Rectangle // two abreast, and one behind in the lane of the first
				for _, at := range []image.Point{{40, 30}, {200, 190}} {
					defects = append(defects, spot(at.X, at.Y).Add(window(frames/2)))
				}
				defects = append(defects, spot(40, 30).Add(window(frames/2+1+150/int(length(speed)))))

				seen, first := map[int]bool{}, []int(nil)
				s := scene{frames: frames, window: window}
				s.dropped = func(int) bool { return length(speed) < 50 && random.IntN(5) == 0 }
				s.boxes = func(i int) (boxes []image.Rectangle) {
					for n, defect := range defects {
						if box := defect.Sub(window(i)); box.Overlaps(frame) && (seed == 0 || random.IntN(3) == 0) {
							boxes = append(boxes, box)
							if !seen[n] {
								seen[n], first = true, append(first, i)
							}
						}
					}
					return boxes
				}
				got := s.firstFrames()
				require.Len(t, got, len(first))
				if seed == 0 { // the detector misses no frame
					require.Equal(t, first, got)
				}
			})
		}
	}
}

func TestWhatIsOneDefect(t *testing.T) {
	belt := func(i int) image.Point { return image.Pt(10*i, 0) }
	for name, c := range map[string]struct {
		scene
		want []int
	}{
		"a single frame": {scene{boxes: func(i int) []image.Rectangle { return when(i == 7, spot(50, 50)) }}, []int{7}},
		"standing, with short gaps": {
			scene{boxes: func(i int) []image.Rectangle { return when(i%5 < 2, spot(50, 50)) }}, []int{0},
		},
		"standing near the limit, with long gaps": {
			scene{peak: 0.95, boxes: func(i int) []image.Rectangle { return when(i%20 == 0, spot(50, 50)) }}, []int{0},
		},
		"a small one where a wide, faint one lingers": {
			scene{peak: 0.95, boxes: func(i int) []image.Rectangle { return append(when(i == 0, frame), when(i > 30, spot(50, 50))...) }}, []int{0, 31},
		},
		"taken away, and another put in its place": {
			scene{peak: 0.5, boxes: func(i int) []image.Rectangle { return when(i%20 < 10, spot(50, 50)) }}, []int{0, 20, 40},
		},
		"in pieces": {
			scene{boxes: func(i int) []image.Rectangle { return when(true, spot(50, 50), spot(110, 50), spot(80+i%2, 60)) }}, []int{0},
		},
		"moving fast over a standing background": {
			scene{boxes: func(i int) []image.Rectangle { return when(true, spot(70*i-140, 50)) }}, []int{2},
		},
		"on the lens, while another passes over it": {
			scene{window: belt, peak: 0.5, boxes: func(i int) []image.Rectangle { return when(true, spot(150, 50), spot(410-10*i, 50)) }}, []int{0, 10},
		},
		"all along the belt": {
			scene{window: belt, boxes: func(int) []image.Rectangle { return when(true, image.Rect(0, 90, width, 99)) }}, []int{0},
		},
		"on a belt that stops and starts": {
			scene{
				window: func(i int) image.Point { return belt(min(i, 10) + max(i-30, 0)) },
				boxes:  func(i int) []image.Rectangle { return when(true, spot(300-10*(min(i, 10)+max(i-30, 0)), 50)) },
			}, []int{0},
		},
		"everywhere at once": {
			scene{boxes: func(int) []image.Rectangle {
				return when(true, spot(0, 0), spot(100, 0), spot(200, 0), spot(0, 100), spot(100, 100), spot(200, 100))
			}}, []int{0},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.frames = 50
			require.Equal(t, c.want, c.firstFrames())
		})
	}
}

func TestNothingIsRememberedOnceItHasLeft(t *testing.T) {
	var tracker Tracker
	for i := range 60 {
		v := View{Image: new(plugins.Image), Index: i, Time: time.Duration(i) * time.Second / 30, Peak: func(image.Rectangle) float64 { return 0 }}
		pipeline.Resize(v.Image, &surface, frame.Add(image.Pt(10*i, 0)), frame.Size())
		if i == 0 {
			v.Regions = []pipeline.Region{{Box: spot(200, 50), Novelty: 2}}
		}
		tracker.Update(&v)
		require.Equal(t, i < 22, len(tracker.tracks) == 1, "frame %d", i)
	}
}

func BenchmarkMotion1080p(b *testing.B) {
	img := texture.Draw(1, 1920, 1080, 1)
	var m motion
	for b.Loop() {
		m.measure(&img)
	}
}
