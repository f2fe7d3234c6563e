package evaluate

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"streamcode/internal/quote"
)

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

// tables returns the rows of the figures, and one for each kind.
func (in *Inspection) tables() (figures, kinds [][]string) {
	figures = [][]string{{"part_auroc", "pixel_auroc", "pro", "caught", "false_rejects", "named"}, nil}
	for _, share := range []*float64{in.PartAUROC, in.PixelAUROC, in.PRO, in.Caught, in.FalseRejects, in.Named} {
		cell := ""
		if share != nil {
			cell = cells(*share)[0]
		}
		figures[1] = append(figures[1], cell)
	}
	kinds = [][]string{{"kind", "parts", "failed", "share"}}
	for _, k := range in.Kinds {
		kinds = append(kinds, cells(quote.Printable(k.Kind), k.Parts, k.Failed, k.Share))
	}
	return figures, kinds
}

// inspectionTables is pictureTables for a detector.
func inspectionTables(reports []*Report) (figures, kinds [][]string) {
	figures, kinds = reports[0].tables()
	for i, cell := range figures[1] {
		figures[1][i] = cmp.Or(cell, "-")
	}
	return figures, kinds
}
