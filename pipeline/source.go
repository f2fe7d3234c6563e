package pipeline

import "context"

// A Source yields frames in order.
type Source interface {
	// Read fills in the next frame, or returns io.EOF after the last one.
	// Any other error ends the run; one bad file is reported in Frame.Err.
	Read(ctx context.Context, f *Frame) error
}

// SourceFunc makes a Source of a function.
type SourceFunc func(context.Context, *Frame) error

// Read calls s.
func (s SourceFunc) Read(ctx context.Context, f *Frame) error { return s(ctx, f) }

// Stride returns a source of every nth frame of src's videos, and all its pictures and errors.
func Stride(src Source, n int) Source {
	return SourceFunc(func(ctx context.Context, f *Frame) error {
		for {
			if err := src.Read(ctx, f); err != nil || f.Err != nil || f.Index%n == 0 {
				return err
			}
			f.Recycle()
		}
	})
}
