package pipeline

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type processorFunc func(*Result, *Frame) error

func (p processorFunc) Process(r *Result, f *Frame) error { return p(r, f) }

// counter yields n numbered frames and then end.
func counter(read *atomic.Int64, n int, end error) Source {
	return SourceFunc(func(_ context.Context, f *Frame) error {
		if f.Index = int(read.Add(1) - 1); f.Index >= n {
			return end
		}
		return nil
	})
}

var errBad = errors.New("bad")

// uneven takes longer for some frames, and fails every seventh.
var uneven = processorFunc(func(r *Result, f *Frame) error {
	for range f.Index % 5 * 20 {
		runtime.Gosched()
	}
	if r.Label = Label(f.Index); f.Index%7 == 0 {
		return errBad
	}
	return nil
})

func TestRunKeepsOrderAndHoldsFewFrames(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for end, want := range map[error]error{io.EOF: nil, errBad: errBad} {
		var read atomic.Int64
		next := 0
		err := Run(t.Context(), counter(&read, 300, end), uneven, SinkFunc(func(f *Frame, r *Result) error {
			require.Equal(t, next, f.Index)
			require.Equal(t, next%7 == 0, r == nil && f.Err != nil)
			require.True(t, r == nil || r.Label == Label(next))
			require.LessOrEqual(t, int(read.Load()), next+8)
			next++
			return nil
		}))
		assert.Equal(t, want, err)
		assert.Equal(t, 300, next)
	}
}

func TestRunStopsWhenToldTo(t *testing.T) {
	var read atomic.Int64
	assert.Equal(t, errBad, Run(t.Context(), counter(&read, 1e9, io.EOF), uneven, SinkFunc(func(*Frame, *Result) error { return errBad })))

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	written := 0
	err := Run(ctx, counter(&read, 1e9, io.EOF), uneven, SinkFunc(func(*Frame, *Result) error {
		if written++; written == 10 {
			cancel()
		}
		return nil
	}))
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, 10, written)
}

func TestRunBudgetsPicturesByPixels(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	var read, held atomic.Int64
	pictures := SourceFunc(func(ctx context.Context, f *Frame) error {
		f.Load = func(f *Frame) error {
			f.Reserve(budgetPixels / 2 * (1 + f.Index%3))
			held.Add(1)
			return nil
		}
		return counter(&read, 100, io.EOF).Read(ctx, f)
	})
	require.NoError(t, Run(t.Context(), pictures, uneven, SinkFunc(func(*Frame, *Result) error {
		require.Less(t, held.Add(-1), int64(3), "two within the budget, and the next to be written")
		return nil
	})))
}
