package tag

import (
	"cmp"
	"context"
	_ "embed" // for the page
	"fmt"
	"io"
	"slices"
	"strings"

	"streamcode/cmd/streamcode/internal/sheet"
	"streamcode/internal/output"
	"streamcode/internal/quote"
	"streamcode/internal/scan"
	"streamcode/pipeline"
)

//go:embed report.html
var reportPage string

// A section is the part of a report for one label.
type section struct {
	Label string
	Total int
	Cards []*sheet.Card
}

// failures are the pictures that were not read, of which a report lists the first.
type failures struct {
	Total int
	Cards []failure
}

type failure struct{ Name, Reason string }

// byLabel groups the labelled pictures in the order of the classes, with unknown first.
func (j *Job) byLabel() [][]*entry {
	groups := make([][]*entry, 1+len(j.Model.Classes))
	for _, e := range j.entries() {
		if !e.failed() {
			i := e.verdict().label - pipeline.Unknown
			groups[i] = append(groups[i], e)
		}
	}
	return slices.DeleteFunc(groups, func(g []*entry) bool { return g == nil })
}

// Labels lists how many of Run's pictures have each label, the commonest first.
func (j *Job) Labels() string {
	groups := j.byLabel()
	slices.SortStableFunc(groups, func(a, b []*entry) int { return len(b) - len(a) })
	var counts []string
	for _, g := range groups {
		counts = append(counts, fmt.Sprint(j.className(g[0].verdict().label), " ", len(g)))
	}
	return strings.Join(counts, ", ")
}

// WriteReport writes a contact sheet of Run's pictures: for each label, up to
// limit of them, the least confident first. Thumbnail makes a JPEG of a picture file.
func (j *Job) WriteReport(ctx context.Context, path string, limit int, thumbnail func(path string) ([]byte, error)) error {
	folder, err := sheet.NewFolder(scan.Prefix(j.Folder), path)
	if err != nil {
		return err
	}

	var failures failures
	for _, pic := range j.pictures {
		if pic.err != nil {
			failures.Total++
			if failures.Total <= limit {
				reason := scan.Cause(pic.err).Error()
				failures.Cards = append(failures.Cards, failure{Name: quote.Printable(pic.name), Reason: quote.Printable(reason)})
			}
		}
	}
	var sections []section
	var cards []*sheet.Card
	for _, entries := range j.byLabel() {
		slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(a.verdict().value, b.verdict().value) })
		s := section{Label: j.className(entries[0].verdict().label), Total: len(entries)}
		for _, e := range entries[:min(len(entries), limit)] {
			s.Cards = append(s.Cards, folder.Card(e.name, fmt.Sprintf("%.0f%%", 100*e.verdict().value)))
		}
		sections = append(sections, s)
		cards = append(cards, s.Cards...)
	}

	if err := sheet.Illustrate(ctx, cards, thumbnail, j.Progress("report", len(cards)), j.Fail); err != nil {
		return err
	}
	page := sheet.Parse("tag", reportPage)
	return replace(j.Guard, output.TagReport, path, func(w io.Writer) error {
		return page.Execute(w, map[string]any{
			"Folder": quote.Printable(j.Folder), "Out": quote.Printable(j.Out), "Sections": sections, "Failures": failures,
		})
	})
}
