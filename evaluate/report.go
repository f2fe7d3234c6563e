package evaluate

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"math"
	"slices"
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

	// For marked pictures, Accuracy and Confusion are of pixels, and Spread is that of MeanIoU.
	MeanIoU *float64 `json:"mean_iou,omitempty"`

	*Inspection // only of a detector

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

	// For marked pictures, Precision and Recall are of pixels too.
	IoU *float64 `json:"iou,omitempty"`
}

func round(x float64) float64       { return math.Round(100*x) / 100 }
func percent(share float64) float64 { return round(100 * share) }

// NewReport sums up a score, which took so long to measure.
func NewReport(method string, s *Score, took time.Duration) *Report {
	answers := s.Pictures
	if s.Scenes != nil {
		answers = s.Pixels
	}
	r := &Report{
		Method: method, Accuracy: percent(answers.Accuracy()), BlockAccuracy: percent(s.Blocks.Accuracy()),
		Pictures: s.Pictures.Total() + len(s.Scenes), Blocks: s.Blocks.Total(), Splits: 1, TestSeconds: round(took.Seconds()), Confusion: answers,
	}
	for i, name := range s.Classes {
		r.Classes = append(r.Classes, ClassReport{
			Class: name, Pictures: s.Pictures.Count(i), Precision: percent(answers.Precision(i)), Recall: percent(answers.Recall(i)),
			BlockPrecision: percent(s.Blocks.Precision(i)), BlockRecall: percent(s.Blocks.Recall(i)),
		})
	}
	if s.Scenes != nil {
		r.addMasks(s)
	}
	return r
}

func (r *Report) addMasks(s *Score) {
	r.MeanIoU = new(percent(s.Pixels.MeanIoU()))
	for i := range r.Classes {
		c := &r.Classes[i]
		for _, scene := range s.Scenes {
			if slices.Contains(scene.Shown, i) {
				c.Pictures++
			}
		}
		if c.Pictures > 0 {
			c.IoU = new(percent(s.Pixels.IoU(i)))
		}
	}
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
	rows := summary(reports, quote.Cell)
	if reports[0].MeanIoU != nil {
		rows[0] = append(rows[0], "mean_iou")
		for i, r := range reports {
			rows[1+i] = append(rows[1+i], cells(*r.MeanIoU)...)
		}
	}
	if in := reports[0].Inspection; in != nil {
		figures, _ := in.tables()
		rows[0], rows[1] = append(rows[0], figures[0]...), append(rows[1], figures[1]...)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// writeTable also lists the classes that have pictures, if there is only one report.
func writeTable(w io.Writer, reports []*Report) error {
	tables := pictureTables
	if reports[0].MeanIoU != nil {
		tables = maskTables
	}
	if reports[0].Inspection != nil {
		tables = inspectionTables
	}
	rows, classes := tables(reports)
	if len(reports) == 1 {
		rows = append(append(rows, nil), classes...)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

// pictureTables returns a row for each report, and one for each class of the first.
func pictureTables(reports []*Report) (methods, classes [][]string) {
	classes = [][]string{{"class", "pictures", "precision", "recall", "block_precision", "block_recall"}}
	for _, c := range reports[0].Classes {
		if c.Pictures > 0 {
			classes = append(classes, cells(quote.Printable(c.Class), c.Pictures, c.Precision, c.Recall, c.BlockPrecision, c.BlockRecall))
		}
	}
	return summary(reports, quote.Printable), classes
}

// maskTables is pictureTables for marked pictures.
func maskTables(reports []*Report) (methods, classes [][]string) {
	methods = [][]string{{"method", "mean_iou", "spread", "pixel_accuracy", "pictures", "splits", "train_seconds", "test_seconds"}}
	for _, r := range reports {
		methods = append(methods, cells(quote.Printable(r.Method), *r.MeanIoU, r.Spread, r.Accuracy, r.Pictures, r.Splits, r.TrainSeconds, r.TestSeconds))
	}
	classes = [][]string{{"class", "pictures", "iou", "precision", "recall"}}
	for _, c := range reports[0].Classes {
		if c.IoU != nil {
			classes = append(classes, cells(quote.Printable(c.Class), c.Pictures, *c.IoU, c.Precision, c.Recall))
		}
	}
	return methods, classes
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
