package similar

import (
	"bytes"
	"cmp"
	"context"
	_ "embed" // for the page
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"streamcode/cmd/streamcode/internal/sheet"
	"streamcode/internal/quote"
	"streamcode/internal/scan"
)

// Writers holds the function that prints matches in each format.
var Writers = map[string]func(io.Writer, []Match) error{"table": writeTable, "jsonl": writeJSONL, "csv": writeCSV}

func writeTable(w io.Writer, matches []Match) error {
	text := []byte("DISTANCE  SOURCE\n")
	for _, m := range matches {
		text = fmt.Appendf(text, "%8.3f  %s\n", m.Distance, quote.Printable(m.Source))
	}
	_, err := w.Write(text)
	return err
}

func writeJSONL(w io.Writer, matches []Match) error {
	type record struct {
		Source   string      `json:"source"`
		Distance json.Number `json:"distance"`
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, m := range matches {
		if err := encoder.Encode(record{quote.Printable(m.Source), json.Number(decimal(m.Distance))}); err != nil {
			return err
		}
	}
	return nil
}

func writeCSV(w io.Writer, matches []Match) error {
	rows := [][]string{{"source", "distance"}}
	for _, m := range matches {
		rows = append(rows, []string{quote.Cell(m.Source), decimal(m.Distance)})
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func decimal(x float64) string { return fmt.Sprintf("%.6f", x) }

//go:embed report.html
var reportPage string

// A Report is the outcome of a search, for a contact sheet.
type Report struct {
	Query     string // its path
	Thumbnail []byte // a JPEG of the part of it that was used
	Matches   []Match
	Total     int // pictures that were searched
}

// Sheet returns the contact sheet that is to be saved at path. Thumbnail makes a JPEG of a picture file.
func (f *Folder) Sheet(ctx context.Context, r Report, path string, thumbnail func(path string) ([]byte, error)) ([]byte, error) {
	queryFolder, queryName := filepath.Split(r.Query)
	beside, errQuery := sheet.NewFolder(cmp.Or(queryFolder, "./"), path)
	within, errFolder := sheet.NewFolder(scan.Prefix(f.Path), path)
	if err := cmp.Or(errQuery, errFolder); err != nil {
		return nil, err
	}
	query := beside.Card(queryName, "Query")
	query.SetThumbnail(r.Thumbnail)
	cards := make([]*sheet.Card, len(r.Matches))
	for i, m := range r.Matches {
		cards[i] = within.Card(strings.TrimPrefix(m.Source, scan.Prefix(f.Path)), fmt.Sprintf("%.2f", m.Distance))
	}
	if err := sheet.Illustrate(ctx, cards, thumbnail, f.Progress("report", len(cards)), f.Fail); err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err := sheet.Parse("similar", reportPage).Execute(&page, map[string]any{
		"Query": query, "Cards": cards, "Total": r.Total, "Folder": quote.Printable(f.Path),
	})
	return page.Bytes(), err
}
