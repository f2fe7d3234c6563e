package tag

import (
	"cmp"
	"context"
	_ "embed" // for the page
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"streamcode/internal/output"
	"streamcode/internal/parallel"
	"streamcode/internal/quote"
	"streamcode/internal/scan"
	"streamcode/pipeline"
)

// ThumbnailSide is the longer side of a report's pictures, in pixels.
const ThumbnailSide = 192

// reportStart is how output.TagReport tells a report from someone else's file.
const reportStart = "<!doctype html>\n<meta name=\"generator\" content=\"streamcode tag\">\n"

//go:embed report.html
var reportPage string

// A sheet is the part of a report for one label, or for the failures.
type sheet struct {
	Label string
	Total int
	Cards []*card
}

type card struct {
	file       string // within the folder
	Name, Link string
	Thumbnail  template.URL
	Percent    float32
	Reason     string // why it failed
}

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
	folder, err := linkTo(j.Folder, path)
	if err != nil {
		return err
	}

	var failures sheet
	for _, pic := range j.pictures {
		if pic.err != nil {
			failures.Total++
			if failures.Total <= limit {
				failures.Cards = append(failures.Cards, &card{Name: quote.Printable(pic.name), Reason: quote.Printable(scan.Cause(pic.err).Error())})
			}
		}
	}
	var sheets []sheet
	var cards []*card
	for _, entries := range j.byLabel() {
		slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(a.verdict().value, b.verdict().value) })
		s := sheet{Label: j.className(entries[0].verdict().label), Total: len(entries)}
		for _, e := range entries[:min(len(entries), limit)] {
			link := url.URL{Path: filepath.Join(folder, e.name)}
			s.Cards = append(s.Cards, &card{file: e.name, Name: quote.Printable(e.name), Link: link.String(), Percent: 100 * e.verdict().value})
		}
		sheets = append(sheets, s)
		cards = append(cards, s.Cards...)
	}

	step := j.Progress("report", len(cards))
	err = parallel.For(ctx, len(cards), func(i int) error {
		defer step()
		if jpeg, err := thumbnail(j.path(cards[i].file)); err != nil {
			j.Fail(j.source(cards[i].file), err)
		} else {
			cards[i].Thumbnail = template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(jpeg))
		}
		return nil
	})
	if err != nil {
		return err
	}
	page := template.Must(template.New("report").Parse(reportStart + reportPage))
	return replace(j.Guard, output.TagReport, path, func(w io.Writer) error {
		return page.Execute(w, map[string]any{
			"Folder": quote.Printable(j.Folder), "Out": quote.Printable(j.Out), "Sheets": sheets, "Failures": failures,
		})
	})
}

// linkTo returns the path by which a report links to a folder. A browser resolves ".."
// in the path that it was given, so a relative one must hold for the report's path
// both with and without its links followed. Otherwise the path is absolute.
func linkTo(folder, report string) (string, error) {
	folder = output.Resolve(folder)
	given, err := filepath.Abs(report)
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(filepath.Dir(output.Resolve(report)), folder)
	if err == nil && output.Resolve(filepath.Join(filepath.Dir(given), relative)) == folder {
		return relative, nil
	}
	return folder, nil
}
