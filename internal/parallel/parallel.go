// Package parallel spreads loops over the processor's cores.
package parallel

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// For calls body for each i in [0, n), and stops early at the first error or
// when ctx is done.
func For(ctx context.Context, n int, body func(i int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < n && running.Err() == nil; i++ {
		group.Go(func() error { return body(i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// Parts is the number of parts that Split makes. It is fixed so that sums over
// the parts do not depend on the number of cores.
const Parts = 16

// Split cuts [0, n) into Parts ranges, some perhaps empty, and calls body for each.
func Split(ctx context.Context, n int, body func(part, from, to int)) error {
	return For(ctx, Parts, func(part int) error {
		body(part, n*part/Parts, n*(part+1)/Parts)
		return nil
	})
}
