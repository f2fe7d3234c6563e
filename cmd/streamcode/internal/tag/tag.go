// Package tag keeps a file of one row for each picture in a folder tree up to date.
// It is the tag command: a [Job] scans the tree, runs the pipeline on the new and
// changed pictures, and then writes XMP sidecars and an HTML report if asked.
//
// The output holds nothing but rows. Beside it, a journal says which state of
// which file each row stands for, and knows the row by its checksum. An entry
// reaches the disk before its row, and counts only while that row is in the
// output, so the two files agree however a run ends.
package tag

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"streamcode/cmd/streamcode/internal/maskfile"
	"streamcode/cmd/streamcode/internal/record"
	"streamcode/internal/output"
	"streamcode/internal/scan"
	"streamcode/models"
	"streamcode/pipeline"
)

// Options say what to tag, and how.
type Options struct {
	Folder string
	Out    string // its extension is one of Formats
	Shard  Shard
	Guard  *output.Guard // of the output, its state and the report

	Model    *models.Model
	Embedded bool   // Model is the embedded one, so the rows of an earlier release are labelled again
	Settings string // every other setting that changes a result, as the user would type it

	// Progress starts a stage of total steps, and returns the function that
	// counts one. Fail reports a file that failed. Both functions that are
	// called during a stage must be safe for concurrent use.
	Progress func(stage string, total int) (step func())
	Fail     func(path string, err error)
}

// Formats holds the record format of each extension that an output may have.
var Formats = map[string]string{".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}

// A Job is one run over a folder. It has the output to itself until Close.
type Job struct {
	Options
	Masks *maskfile.Folder // if set before Run, each picture also gets a current mask

	encoder  record.Encoder
	store    *store
	pictures []picture // in the order of the walk
}

// Summary counts what a run found and did.
type Summary struct {
	Tagged, Unchanged, Failed int // pictures, each of which has a row
	Removed                   int // rows whose picture has gone
	Skipped                   int // files that are no pictures
}

// Open starts or resumes a job. It refuses an output that is in use, is of
// another job, or holds anything that tag did not write.
func Open(o Options) (*Job, error) {
	if info, err := os.Stat(o.Folder); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", o.Folder)
	}
	encoder, err := record.NewEncoder(Formats[strings.ToLower(filepath.Ext(o.Out))], o.Model.Classes, false)
	if err != nil {
		return nil, err
	}
	id, err := identify(o)
	if err != nil {
		return nil, err
	}
	s, err := claimStore(o.Guard, resolve(o.Out), id, encoder.Header())
	if err != nil {
		return nil, err
	}
	return &Job{Options: o, encoder: encoder, store: s}, nil
}

// Outdated reports whether Run will replace rows that an upgrade has outdated.
func (j *Job) Outdated() bool { return j.store.outdated }

// Close releases the output.
func (j *Job) Close() error { return j.store.close() }

// Run labels the pictures that are new or changed, or failed before, and leaves
// one row a picture in the order of the walk. Read decodes a picture file.
func (j *Job) Run(ctx context.Context, p pipeline.Processor, read func(path string, f *pipeline.Frame) error) (Summary, error) {
	summary, err := j.survey(ctx)
	if err != nil {
		return summary, err
	}
	if err := j.store.dropOutdated(); err != nil {
		return summary, err
	}
	if err := j.store.keepOnly(j.entries()); err != nil {
		return summary, err
	}
	var todo []*picture
	for i := range j.pictures {
		if pic := &j.pictures[i]; !pic.labelled() || j.lacksMask(pic) {
			todo = append(todo, pic)
		}
	}
	summary.Unchanged = len(j.pictures) - len(todo)

	step, source := j.Progress("tagging", len(todo)), &queue{j, todo, read}
	err = pipeline.Run(ctx, source, p, pipeline.SinkFunc(func(f *pipeline.Frame, r *pipeline.Result) error {
		defer step()
		pic := todo[summary.Tagged+summary.Failed]
		if f.Err != nil {
			summary.Failed++
			pic.err = f.Err
			j.Fail(f.Source, f.Err)
		} else {
			summary.Tagged++
		}
		if err := j.record(pic, f, r); err != nil {
			return err
		}
		return j.writeMask(pic, f, r)
	}))
	if err != nil && ctx.Err() == nil {
		return summary, err
	}
	return summary, errors.Join(err, j.store.keepOnly(j.entries()))
}

// record gives pic its row, unless it failed just as it did before.
func (j *Job) record(pic *picture, f *pipeline.Frame, r *pipeline.Result) error {
	row := j.encoder.Append(nil, f, r)
	sum := checksum(row)
	if pic.entry != nil && pic.entry.sum == sum {
		return nil
	}
	pic.entry = newEntry(pic.name, pic.stamp, sum, r)
	return j.store.add(pic.entry, row)
}

// entries returns the entries of the pictures that have a row.
func (j *Job) entries() []*entry {
	entries := make([]*entry, 0, len(j.pictures))
	for _, pic := range j.pictures {
		if pic.entry != nil {
			entries = append(entries, pic.entry)
		}
	}
	return entries
}

// path returns where a file of the tree is.
func (j *Job) path(name string) string { return scan.Prefix(j.Folder) + name }

// source returns what a file's row calls it. The folder keeps the spelling of
// the first run, so that all rows agree.
func (j *Job) source(name string) string { return string(j.store.id.Prefix) + name }

// A queue is the source of the pictures that need labelling.
type queue struct {
	job  *Job
	todo []*picture
	read func(string, *pipeline.Frame) error
}

func (q *queue) Read(_ context.Context, f *pipeline.Frame) error {
	if len(q.todo) == 0 {
		return io.EOF
	}
	pic := q.todo[0]
	q.todo = q.todo[1:]
	f.Source, f.Still, f.Err = q.job.source(pic.name), true, scan.Cause(pic.err)
	f.Load = func(f *pipeline.Frame) error { return q.read(q.job.path(pic.name), f) }
	return nil
}
