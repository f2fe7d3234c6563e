package evaluate

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"math"
	"strings"
	"text/tabwriter"
	"time"

	"streamcode/classifier"
	"streamcode/internal/plot"
	"streamcode/internal/quote"
)

// A Report sums up one method or model. Accuracies are in per cent, and times are for one split.
type Report struct {
	Method        string        `json:"method"`
	Accuracy      float64       `json:"accuracy"` // of pictures, which are single blocks after Tiles
	Spread        float64       `json:"spread"`   // its standard deviation over the splits
	BlockAccuracy float64       `json:"block_accuracy"`
	Pictures      int           `json:"pictures"`
	Blocks        int           `json:"blocks"`
	Splits        int           `json:"splits"`
	TrainSeconds  float64       `json:"train_seconds"`
	TestSeconds   float64       `json:"test_seconds"`
	Classes       []ClassReport `json:"classes"`

	// Confusion counts pictures, with a row for each of Classes, and a column
	// for each and then for unknown.
	Confusion classifier.Confusion `json:"confusion"`
}

// A ClassReport sums up one class, in per cent.
type ClassReport struct {
	Class          string  `json:"class"`
	Pictures       int     `json:"pictures"`
	Precision      float64 `json:"precision"`
	Recall         float64 `json:"recall"`
	BlockPrecision float64 `json:"block_precision"`
	BlockRecall    float64 `json:"block_recall"`
}

func round(x float64) float64       { return math.Round(100*x) / 100 }
func percent(share float64) float64 { return round(100 * share) }

// NewReport sums up a score, which took so long to measure.
func NewReport(method string, s *Score, took time.Duration) *Report {
	r := &Report{
		Method: method, Accuracy: percent(s.Pictures.Accuracy()), BlockAccuracy: percent(s.Blocks.Accuracy()),
		Pictures: s.Pictures.Total(), Blocks: s.Blocks.Total(), Splits: 1, TestSeconds: round(took.Seconds()), Confusion: s.Pictures,
	}
	for i, name := range s.Classes {
		r.Classes = append(r.Classes, ClassReport{
			name, s.Pictures.Count(i),
			percent(s.Pictures.Precision(i)), percent(s.Pictures.Recall(i)), percent(s.Blocks.Precision(i)), percent(s.Blocks.Recall(i)),
		})
	}
	return r
}

// DrawConfusion returns a chart of the confusion matrix.
func (r *Report) DrawConfusion() image.Image {
	var classes []string
	for _, c := range r.Classes {
		classes = append(classes, c.Class)
	}
	return plot.Confusion(classes, r.Confusion.Trimmed())
}

// Writers holds the function that prints reports, for each format.
var Writers = map[string]func(io.Writer, []*Report) error{"table": writeTable, "jsonl": writeJSONL, "csv": writeCSV}

func writeJSONL(w io.Writer, reports []*Report) error {
	for _, r := range reports {
		if err := json.NewEncoder(w).Encode(r); err != nil {
			return err
		}
	}
	return nil
}

func writeCSV(w io.Writer, reports []*Report) error {
	return csv.NewWriter(w).WriteAll(summary(reports, quote.Cell))
}

// writeTable also lists the classes that have pictures, if there is only one report.
func writeTable(w io.Writer, reports []*Report) error {
	rows := summary(reports, quote.Printable)
	if len(reports) == 1 {
		rows = append(rows, nil, []string{"class", "pictures", "precision", "recall", "block_precision", "block_recall"})
		for _, c := range reports[0].Classes {
			if c.Pictures > 0 {
				rows = append(rows, cells(quote.Printable(c.Class), c.Pictures, c.Precision, c.Recall, c.BlockPrecision, c.BlockRecall))
			}
		}
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

func summary(reports []*Report, escape func(string) string) [][]string {
	rows := [][]string{{"method", "accuracy", "spread", "block_accuracy", "pictures", "blocks", "splits", "train_seconds", "test_seconds"}}
	for _, r := range reports {
		rows = append(rows, cells(escape(r.Method), r.Accuracy, r.Spread, r.BlockAccuracy, r.Pictures, r.Blocks, r.Splits, r.TrainSeconds, r.TestSeconds))
	}
	return rows
}

func cells(values ...any) []string {
	row := make([]string, len(values))
	for i, v := range values {
		if x, ok := v.(float64); ok {
			v = fmt.Sprintf("%.2f", x)
		}
		row[i] = fmt.Sprint(v)
	}
	return row
}
