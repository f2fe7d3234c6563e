package record

import (
	"streamcode/models"
	"streamcode/pipeline"
)

// labelText holds the text of every label, encoded once.
type labelText []string

func newLabelText(classes []string, empty string, encode func(string) string) labelText {
	t := labelText{empty, encode(models.Unknown)}
	for _, class := range classes {
		t = append(t, encode(class))
	}
	return t
}

func (t labelText) of(l pipeline.Label) string { return t[l-pipeline.Empty] }
