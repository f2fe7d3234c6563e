package tag

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"syscall"

	"golang.org/x/sync/errgroup"

	"streamcode/cmd/streamcode/internal/xmp"
	"streamcode/internal/metadata"
	"streamcode/internal/quote"
	"streamcode/internal/scan"
	"streamcode/pipeline"
)

// sidecarWriters exceeds the cores because a writer mostly waits for the disk.
const sidecarWriters = 16

// WriteSidecars gives each picture that Run labelled, now or before, a keyword
// for each class with at least minShare of it. It returns how many files changed.
func (j *Job) WriteSidecars(ctx context.Context, minShare float64, read func(path string) (metadata.Picture, error)) (int, error) {
	var changed atomic.Int64
	updater := xmp.Updater{ReadMetadata: read}
	step := j.Progress("sidecars", len(j.pictures))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(sidecarWriters)
	for _, pic := range j.pictures {
		if running.Err() != nil {
			break
		}
		group.Go(func() error {
			defer step()
			if !pic.labelled() {
				return nil
			}
			path := j.path(pic.name) + xmp.Suffix
			switch wrote, err := updater.Update(j.path(pic.name), j.keywords(pic.entry, minShare)); {
			case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EROFS):
				return fmt.Errorf("%s: %w", quote.Printable(path), scan.Cause(err))
			case err != nil:
				j.Fail(path, scan.Cause(err))
			case wrote:
				changed.Add(1)
			}
			return nil
		})
	}
	err := errors.Join(group.Wait(), ctx.Err())
	return int(changed.Load()), err
}

// keywords returns the classes that cover minShare of a picture. Its label needs
// no such share if that class, like a scratch, always shows in only a small part.
func (j *Job) keywords(e *entry, minShare float64) (keywords []string) {
	for _, share := range e.shares() {
		partial := share.label == e.verdict().label && slices.Contains(j.Model.Frame.Partial, int(share.label))
		if share.label != pipeline.Unknown && (partial || share.value >= float32(minShare)) {
			keywords = append(keywords, j.className(share.label))
		}
	}
	return keywords
}

func (j *Job) className(l pipeline.Label) string {
	return quote.Printable((&pipeline.Result{Classes: j.Model.Classes}).Name(l))
}
