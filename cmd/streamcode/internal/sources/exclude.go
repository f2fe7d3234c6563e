package sources

import (
	"context"
	"slices"
	"strings"

	"streamcode/internal/output"
	"streamcode/pipeline"
)

// Exclude leaves a folder's pictures out of the folders around it. It does
// nothing if a source is that folder, or lies in it.
func (s *Set) Exclude(folder string) {
	folder = output.Resolve(folder)
	if !slices.ContainsFunc(s.files, func(name string) bool { return liesIn(name, folder) }) {
		s.excluded = folder
	}
}

// liesIn takes a folder that has been resolved.
func liesIn(path, folder string) bool {
	return strings.HasPrefix(output.Resolve(path)+"/", strings.TrimSuffix(folder, "/")+"/")
}

// withoutExcluded skips pictures before they are decoded.
func (s *Set) withoutExcluded(src pipeline.Source) pipeline.Source {
	if s.excluded == "" {
		return src
	}
	return pipeline.SourceFunc(func(ctx context.Context, f *pipeline.Frame) error {
		for {
			if err := src.Read(ctx, f); err != nil || !f.Still || !liesIn(f.Source, s.excluded) {
				return err
			}
			f.Recycle()
		}
	})
}
