package annotation

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"streamcode/internal/scan"
)

// maxTextBytes bounds a JSON file or a list of classes.
const maxTextBytes = 1 << 29

// A Document is a JSON file of LabelMe, which has one drawing, or of COCO.
type Document struct {
	Drawings []*Drawing
	Classes  []string // those that COCO declares
	Upright  bool     // the tool shows a photograph as its EXIF orientation says
	Embedded []byte   // the picture's file, if LabelMe put it inside
}

// ErrForeign says that a JSON file is neither LabelMe's nor COCO's.
var ErrForeign = errors.New("it is neither LabelMe's JSON nor COCO's")

var errTooManyLabels = errors.New("it has too many different labels")

// A file has the keys of both formats, so that it is parsed only once.
type file struct {
	Shapes      []labelMeShape `json:"shapes"`
	ImagePath   string         `json:"imagePath"`
	ImageData   []byte         `json:"imageData"`
	ImageWidth  float64        `json:"imageWidth"`
	ImageHeight float64        `json:"imageHeight"`

	Images      []cocoImage      `json:"images"`
	Annotations []cocoAnnotation `json:"annotations"`
	Categories  []cocoCategory   `json:"categories"`
}

// ReadDocument reads a JSON file of either format.
func ReadDocument(path string) (*Document, error) {
	data, err := readText(path)
	if err != nil {
		return nil, err
	}
	hasKey := func(key string) bool { return bytes.Contains(data, []byte(`"`+key+`"`)) }
	if !hasKey("shapes") && !hasKey("file_name") {
		return nil, ErrForeign
	}
	var f file
	if err := json.Unmarshal(data, &f); err != nil {
		return nil, fmt.Errorf("it is damaged, or not as LabelMe or COCO write it: %w", err)
	}
	switch {
	case f.Shapes != nil:
		return f.labelMe()
	case f.Images != nil && f.Categories != nil:
		return f.coco()
	}
	return nil, ErrForeign
}

// readText returns a file as UTF-8, from that or from UTF-16.
func readText(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && (info.Size() > maxTextBytes || !info.Mode().IsRegular()) {
		return nil, fmt.Errorf("it is over the limit of %d MiB, or no regular file", maxTextBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, scan.Cause(err)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

func checkLabel(label string) error {
	switch {
	case strings.TrimSpace(label) == "":
		return errors.New("has no name")
	case strings.ContainsRune(label, utf8.RuneError): // which JSON puts for any byte that it cannot read
		return errors.New("has a name that is not UTF-8: save the file in that encoding")
	}
	return nil
}

// slashed returns a path that may have been saved on Windows.
func slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }
