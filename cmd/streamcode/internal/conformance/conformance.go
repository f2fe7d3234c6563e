// Package conformance tests whether a plugin keeps the extractor contract.
// It is the plugin check command, and runs the plugin through package host.
package conformance

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"streamcode/plugins"
	"streamcode/plugins/host"
)

// A Result is the outcome of one check.
type Result struct {
	Check  string
	Detail string // what was seen, if it passed
	Err    error
}

// Run checks program under the given settings. The host validates every
// answer, so each check of a frame is also one of its points.
func Run(ctx context.Context, program host.Program, settings plugins.Settings, options host.Options) iter.Seq[Result] {
	return func(yield func(Result) bool) {
		s := &subject{ctx: ctx, program: program, settings: settings, options: options}
		if err := s.start(); err != nil {
			yield(Result{Check: "declaration", Err: err})
			return
		}
		defer s.plugin.Close()
		for _, check := range []struct {
			name string
			run  func() (string, error)
		}{
			{"declaration", s.declaration}, {"valid points", s.validPoints}, {"flat frames", s.flatFrames},
			{"odd sizes", s.oddSizes}, {"block order", s.blockOrder}, {"determinism", s.determinism},
			{"8K frame", s.largeFrame}, {"speed", s.speed},
		} {
			detail, err := check.run()
			if ctx.Err() != nil || !yield(Result{check.name, detail, err}) {
				return
			}
		}
	}
}

// A subject is a running plugin, and how to start another.
type subject struct {
	ctx      context.Context
	program  host.Program
	settings plugins.Settings
	options  host.Options

	plugin    *host.Plugin
	extractor plugins.Extractor
}

func (s *subject) start() (err error) {
	if s.plugin, err = host.Start(s.ctx, s.program, s.options); err != nil {
		return err
	}
	if s.extractor, err = s.plugin.New(s.settings); err != nil {
		s.plugin.Close()
	}
	return err
}

func (s *subject) extract(width, height int, p pattern) ([]float32, error) {
	spec := s.extractor.Spec()
	img := paint(spec.Pixels, width, height, p)
	points := make([]float32, img.Grid().Len()*spec.BlockLen())
	return points, s.extractor.Extract(points, img)
}

// declaration checks that a model would find the plugin again by the settings that it records.
func (s *subject) declaration() (string, error) {
	spec := s.extractor.Spec()
	again, err := s.plugin.New(spec.Settings)
	if err != nil {
		return "", fmt.Errorf("with the settings that it declares: %w", err)
	}
	if fmt.Sprint(again.Spec()) != fmt.Sprint(spec) {
		return "", fmt.Errorf("it declares %v, but %v when given those settings", spec, again.Spec())
	}
	return fmt.Sprintf("%s version %s: %d × %s of size %d from %s pixels; settings %q",
		spec.Name, spec.Version, spec.Points, spec.Manifold, spec.Size, spec.Pixels, spec.Settings), nil
}

func (s *subject) validPoints() (string, error) {
	_, err := s.extract(640, 480, texture(1))
	return "a textured frame", err
}

func (s *subject) flatFrames() (string, error) {
	for _, frame := range []struct {
		name string
		pattern
	}{{"black", flat(0)}, {"grey", flat(128)}, {"white", flat(255)}, {"striped", stripes}} {
		if _, err := s.extract(96, 64, frame.pattern); err != nil {
			return "", fmt.Errorf("on a %s frame: %w", frame.name, err)
		}
	}
	return "black, grey, white and striped", nil
}

func (s *subject) oddSizes() (string, error) {
	for _, size := range [][2]int{{32, 32}, {33, 47}, {641, 32}, {35, 479}} {
		if _, err := s.extract(size[0], size[1], texture(1)); err != nil {
			return "", fmt.Errorf("at %d×%d pixels: %w", size[0], size[1], err)
		}
	}
	return "32×32, 33×47, 641×32 and 35×479", nil
}

// blockOrder textures one block of a flat frame at a time. Its neighbours' points
// may change with its own, but not instead of them.
func (s *subject) blockOrder() (string, error) {
	grid, n := plugins.Grid{Width: 150, Height: 90}, s.extractor.Spec().BlockLen()
	plain, err := s.extract(grid.Width, grid.Height, flat(128))
	if err != nil {
		return "", err
	}
	for block := range grid.Len() {
		marked, err := s.extract(grid.Width, grid.Height, within(grid.Bounds(block), texture(1)))
		if err != nil {
			return "", err
		}
		if !slices.Equal(plain, marked) && slices.Equal(plain[block*n:][:n], marked[block*n:][:n]) {
			return "", fmt.Errorf("texture in block %d changed only the points of other blocks: write them row by row", block)
		}
	}
	return "row by row", nil
}

func (s *subject) determinism() (string, error) {
	var first [4][]float32
	repeat := func(s *subject, i int, when string) error {
		points, err := s.extract(640, 480, texture(uint64(i)))
		if first[i] == nil {
			first[i] = points
		}
		if err == nil && !slices.Equal(points, first[i]) {
			return errors.New("the same frame gave other points " + when)
		}
		return err
	}
	for i := range 2 * len(first) {
		if err := repeat(s, i%len(first), "the second time"); err != nil {
			return "", err
		}
	}
	var group errgroup.Group
	for i := range 4 * len(first) {
		group.Go(func() error { return repeat(s, i%len(first), "beside other calls: do they share a buffer?") })
	}
	if err := group.Wait(); err != nil {
		return "", err
	}
	fresh := *s
	fresh.options.NoSharedMemory = true
	if err := fresh.start(); err != nil {
		return "", err
	}
	defer fresh.plugin.Close()
	return "repeated, beside other calls, and in a new process without shared memory",
		repeat(&fresh, len(first)-1, "in a new process without shared memory")
}

func (s *subject) largeFrame() (string, error) {
	_, err := s.extract(7680, 4320, texture(1))
	return "7680×4320", err
}

// speed reports the best of a few calls. Only the time-out fails it.
func (s *subject) speed() (string, error) {
	spec := s.extractor.Spec()
	img := paint(spec.Pixels, 1920, 1080, texture(1))
	points := make([]float32, img.Grid().Len()*spec.BlockLen())
	var times []time.Duration
	for begin := time.Now(); len(times) < 10 && time.Since(begin) < 2*time.Second; {
		start := time.Now()
		if err := s.extractor.Extract(points, img); err != nil {
			return "", err
		}
		times = append(times, time.Since(start))
	}
	best, route := slices.Min(times).Seconds(), "the socket"
	if s.plugin.SharesMemory() {
		route = "shared memory"
	}
	return fmt.Sprintf("%.1f ms a 1080p frame (%.0f a second), one at a time, through %s", 1000*best, 1/best, route), nil
}
