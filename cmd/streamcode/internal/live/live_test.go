package live

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/pipeline"
	"streamcode/plugins"
)

// picture returns a frame whose pixels are a level but for the first four, which hold a number.
func picture(number int, level uint8) *pipeline.Frame {
	pix := bytes.Repeat([]byte{level}, 64)
	for i := range 4 {
		pix[i] = uint8(number >> (5 * i) & 31)
	}
	return &pipeline.Frame{Image: plugins.Image{Format: plugins.Grey, Width: 8, Height: 8, Pix: pix}}
}

// steady returns a camera that sends n frames, one each interval, and then falls silent.
func steady(name string, interval time.Duration, n int) Camera {
	return Camera{Name: name, Play: func(ctx context.Context, out *Output) error {
		for ; n > 0 && ctx.Err() == nil; n-- {
			out.Send(picture(n, 0))
			time.Sleep(interval)
		}
		<-ctx.Done()
		return ctx.Err()
	}}
}

// slow is a Processor that takes its time, and checks that no frame has waited.
type slow struct {
	t            *testing.T
	cost, oldest time.Duration
}

func (s slow) Process(_ *pipeline.Result, f *pipeline.Frame) error {
	assert.LessOrEqual(s.t, time.Since(f.Captured), s.oldest)
	time.Sleep(s.cost)
	return nil
}

// watchFor returns the frames of a run that lasts for span.
func watchFor(t *testing.T, span time.Duration, o Options, p slow, cameras ...Camera) (frames []pipeline.Frame) {
	ctx, cancel := context.WithTimeout(t.Context(), span)
	defer cancel()
	feed := Open(cameras, o)
	defer feed.Close()
	err := pipeline.RunLive(ctx, feed, p, pipeline.SinkFunc(func(f *pipeline.Frame, _ *pipeline.Result) error {
		frames = append(frames, *f)
		return nil
	}))
	require.ErrorIs(t, err, context.DeadlineExceeded)
	return frames
}

func TestWorkersTakeTheNewestFrameOfEachCameraInTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const ms = time.Millisecond
		given := map[string]int{}
		for _, f := range watchFor(t, time.Minute, Options{}, slow{t, time.Second, 4 * ms}, steady("a", ms, 1e6), steady("b", 4*ms, 1e6)) {
			require.Equal(t, f.Index, given[f.Source]+f.Dropped)
			given[f.Source]++
		}
		require.InEpsilon(t, given["a"], given["b"], 0.1)
	})
}

// keyed is a camera of 30 frames a second, whose every 30th takes 100 ms to decode.
var keyed = Camera{Name: "keyed", Play: func(ctx context.Context, out *Output) error {
	for i, start := 0, time.Now(); ctx.Err() == nil; i++ {
		arrived := start.Add(time.Duration(i) * time.Second / 30)
		if time.Sleep(time.Until(arrived)); i%30 == 29 {
			time.Sleep(100 * time.Millisecond)
		}
		out.Send(&pipeline.Frame{Captured: arrived})
	}
	return ctx.Err()
}}

func TestABurstIsLostOnlyOnAReaderSlowerThanTheCamera(t *testing.T) {
	const ms = time.Millisecond
	for cost, loses := range map[time.Duration]bool{25 * ms: false, 50 * ms: true} {
		synctest.Test(t, func(t *testing.T) {
			feed := Open([]Camera{keyed}, Options{})
			defer feed.Close()
			var f pipeline.Frame
			for given := 0; f.Index < 300; given++ {
				require.NoError(t, feed.Read(t.Context(), &f))
				require.Equal(t, f.Index, given+f.Dropped)
				if age := time.Since(f.Captured); f.Index%30 > 20 && f.Index%30 < 29 {
					require.LessOrEqual(t, age, 34*ms, "the burst has passed")
				} else {
					require.LessOrEqual(t, age, 134*ms)
				}
				time.Sleep(cost)
			}
			require.Equal(t, loses, f.Dropped > 0)
		})
	}
}

func TestStrideIsNoDrop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		frames := watchFor(t, time.Second, Options{Stride: 3}, slow{t: t}, steady("a", time.Millisecond, 10))
		require.Len(t, frames, 4)
		require.Equal(t, 9, frames[3].Index)
		require.Zero(t, frames[3].Dropped)
	})
}

func TestAStuckCameraIsOneOutageAndHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		stuck := Camera{Name: "stuck", Play: func(context.Context, *Output) error { <-t.Context().Done(); return nil }}
		frames := watchFor(t, time.Minute, Options{}, slow{t: t}, stuck, steady("fine", 100*time.Millisecond, 1e6))
		require.Less(t, time.Since(start), time.Minute+time.Second)
		var outages []time.Duration
		for _, f := range frames {
			if require.Zero(t, f.Dropped); f.Event == pipeline.Outage {
				outages = append(outages, f.Captured.Sub(start))
			}
		}
		require.Len(t, outages, 1)
		require.Less(t, outages[0], 5*time.Second)
		require.InDelta(t, 601, len(frames), 1)
	})
}

func TestReconnectsWithBackOffForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		back, attempts := time.Now().Add(time.Hour), 0
		camera := steady("a", time.Millisecond, 1)
		play := camera.Play
		camera.Play = func(ctx context.Context, out *Output) error {
			if time.Now().Before(back) {
				attempts++
				return errors.New("refused")
			}
			return play(ctx, out)
		}
		frames := watchFor(t, time.Hour+maxPause, Options{}, slow{t: t}, camera)
		require.EqualError(t, frames[0].Err, "refused")
		require.NoError(t, frames[1].Err)
		require.InDelta(t, 725, attempts, 5)
	})
}

func TestOnlyARepeatedPictureIsFrozen(t *testing.T) {
	for name, c := range map[string]struct {
		frame  func(i int) *pipeline.Frame
		frozen bool
	}{
		"one picture":                  {func(int) *pipeline.Frame { return picture(0, 90) }, true},
		"one picture through a codec":  {func(i int) *pipeline.Frame { return picture(i%5, 90) }, true},
		"a still scene, by key frames": {func(i int) *pipeline.Frame { return picture(i/50, 90) }, false},
		"a short loop":                 {func(i int) *pipeline.Frame { return picture(0, uint8(i%5*50)) }, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			camera := Camera{Name: "a", Play: func(ctx context.Context, out *Output) error {
				for i := 0; ctx.Err() == nil; i++ {
					if i < 200 {
						out.Send(c.frame(i))
					} else {
						out.Send(picture(i, 200))
					}
					time.Sleep(100 * time.Millisecond)
				}
				return ctx.Err()
			}}
			events, labelled := 0, 0
			for _, f := range watchFor(t, 25*time.Second+time.Millisecond, Options{}, slow{t: t}, camera) {
				if f.Event == pipeline.Frozen {
					events++
					continue
				}
				labelled++
				if f.Index < 100 || f.Index > 105 {
					require.Equal(t, c.frozen && f.Index > 105 && f.Index < 200, f.Repeated, "%s: frame %d", name, f.Index)
				}
			}
			require.Equal(t, 251, labelled, name)
			require.Equal(t, map[bool]int{true: 1}[c.frozen], events, name)
		})
	}
}

func TestLens(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		pixel func(x, y int) int
		want  error
	}{
		"capped":            {func(int, int) int { return random.IntN(24) }, errDark},
		"capped, and dated": {func(_, y int) int { return 255 * min(1, 20/(y+1)) }, errDark},
		"taped over":        {func(int, int) int { return 90 + random.IntN(4) }, errBlank},
		"dim texture":       {func(int, int) int { return random.IntN(60) }, nil},
		"fine stripes":      {func(x, _ int) int { return 100 + x%2*20 }, nil},
		"speck on black":    {func(x, y int) int { return map[bool]int{true: 200}[x/16 == 9 && y/16 == 7] }, nil},
	} {
		var f pipeline.Frame
		f.Image.Reset(plugins.Grey, 320, 240)
		for i := range f.Image.Pix {
			f.Image.Pix[i] = uint8(c.pixel(i%320, i/320))
		}
		require.Equal(t, c.want, checkLens(&f, DefaultDark), name)
		require.Equal(t, c.want != nil, f.Event == pipeline.Dark, name)
	}
}

func TestABlockedReaderDoesNotOutlastAnInterrupt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		defer r.Close()
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		start := time.Now()
		_, err := Interruptible(ctx, w).Write([]byte("record"))
		require.ErrorIs(t, err, context.DeadlineExceeded)
		require.Equal(t, time.Hour+grace, time.Since(start))
	})
}
