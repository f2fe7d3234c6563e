// Package similar finds the pictures under a folder whose texture is most like
// that of a query. It is the similar command.
//
// A [Signer] sums each picture up in a [Signature]. [Folder.Pictures] gets those
// of a whole tree, and decodes only what its [Index] does not have. [Nearest]
// then compares the query with every one.
package similar

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"streamcode/internal/parallel"
	"streamcode/internal/scan"
	"streamcode/pipeline"
)

// A Picture is a file with its signature.
type Picture struct {
	Path      string
	Signature Signature
}

// A Folder is a tree of pictures to search.
type Folder struct {
	Path   string
	Index  *Index
	Signer *Signer

	// Read decodes and preprocesses a picture file.
	Read func(path string, f *pipeline.Frame) error
	// Progress starts a stage of total steps, and returns the function that counts one.
	Progress func(stage string, total int) (step func())
	// Fail reports a file that failed. It is tried again by the next search.
	Fail func(path string, err error)
}

// A file is one that the walk found. Its signature is empty if it is no picture, or failed.
type file struct {
	Picture
	key     key
	indexed bool
}

// Pictures returns those that can be read, in the order of the walk. It brings the index up to date.
func (f *Folder) Pictures(ctx context.Context) ([]Picture, error) {
	files, err := f.survey(ctx)
	if err != nil {
		return nil, err
	}
	err = f.signNew(ctx, files)
	f.Index.flush()
	if err != nil {
		return nil, err
	}

	pictures, current := make([]Picture, 0, len(files)), make([]entry, 0, len(files))
	for _, file := range files {
		if file.indexed {
			current = append(current, entry{file.key, file.Signature})
		}
		if len(file.Signature) > 0 {
			pictures = append(pictures, file.Picture)
		}
	}
	if len(pictures) == 0 { // perhaps a drive is not mounted, so the index stays
		return nil, fmt.Errorf("found no readable pictures in %s", f.Path)
	}
	f.Index.tidy(current)
	return pictures, nil
}

// survey lists the files, and gives the unchanged ones their signatures.
func (f *Folder) survey(ctx context.Context) (files []file, _ error) {
	for path, err := range scan.Walk(f.Path) {
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case path == f.Path && err == nil:
			return nil, fmt.Errorf("%s is not a folder", path)
		case path == f.Path:
			return nil, fmt.Errorf("%s: %w", path, err)
		case err != nil:
			f.Fail(path, err)
		default:
			files = append(files, file{Picture: Picture{Path: path}})
		}
	}
	known, prefix := f.Index.load(ctx), scan.Prefix(f.Path)
	return files, parallel.Split(ctx, len(files), func(_, from, to int) {
		for i := from; i < to && ctx.Err() == nil; i++ {
			file := &files[i]
			file.key = newKey(strings.TrimPrefix(file.Path, prefix), scan.Stamp(file.Path))
			file.Signature, file.indexed = known[file.key]
		}
	})
}

// signNew signs and indexes the files that are new or changed, on all cores.
func (f *Folder) signNew(ctx context.Context, files []file) error {
	var todo []*file
	for i := range files {
		if !files[i].indexed {
			todo = append(todo, &files[i])
		}
	}
	step, unread, unwritten := f.Progress("indexing", len(todo)), todo, todo
	source := pipeline.SourceFunc(func(_ context.Context, frame *pipeline.Frame) error {
		if len(unread) == 0 {
			return io.EOF
		}
		frame.Source, frame.Load = unread[0].Path, f.load
		unread = unread[1:]
		return nil
	})
	return pipeline.Run(ctx, source, signing{f.Signer}, pipeline.SinkFunc(func(frame *pipeline.Frame, r *pipeline.Result) error {
		file := unwritten[0]
		unwritten = unwritten[1:]
		step()
		switch {
		case frame.Err == nil:
			file.Signature = slices.Clone(r.Points)
		case !errors.Is(frame.Err, errNoPicture):
			f.Fail(file.Path, frame.Err)
			return nil
		}
		file.indexed = true
		f.Index.add(entry{file.key, file.Signature})
		return nil
	}))
}

var errNoPicture = errors.New("it is no picture")

func (f *Folder) load(frame *pipeline.Frame) error {
	if !scan.IsPicture(frame.Source) {
		return errNoPicture
	}
	return f.Read(frame.Source, frame)
}

// signing is the pipeline.Processor that leaves a frame's signature in Result.Points.
type signing struct{ *Signer }

func (s signing) Process(r *pipeline.Result, f *pipeline.Frame) error {
	signature, err := s.sign(f, &r.Points)
	r.Points = append(r.Points[:0], signature...)
	return err
}
