package keep

import (
	"encoding/json"
	"image"
	"io"
	"time"

	"streamcode/cmd/streamcode/internal/event"
	"streamcode/internal/scan"
	"streamcode/pipeline"
)

// The files of a defect, beside its untouched picture.
const (
	Marked     = "marked.jpg"
	Later      = "later.jpg" // only of a defect that entered at an edge of a video
	recordName = "record.json"
)

// A Review is what a person says of a defect.
type Review string

// The reviews.
const (
	Fine      Review = "fine"   // a false alarm
	Confirmed Review = "defect" // a real one
)

// A Defect is the record of a kept defect: its event, and more.
type Defect struct {
	event.Event
	Verdict pipeline.Verdict `json:"verdict"`
	At      time.Time        `json:"at"` // when it was found
	Width   int              `json:"width"`
	Height  int              `json:"height"`
	Still   bool             `json:"still"`   // a picture, and no frame of a video
	Picture string           `json:"picture"` // the name of the untouched one
	Sizes   map[string]int64 `json:"sizes"`   // of the pictures, by name
	Later   *LaterView       `json:"later,omitempty"`
	Review  Review           `json:"review,omitempty"`
}

// Boxes returns the bounds of the defect's regions, in the pixels of the source.
func (d *Defect) Boxes() (boxes []image.Rectangle) {
	var regions []struct{ Box [4]int }
	_ = json.Unmarshal(d.Regions, &regions) // a record that was edited may have none
	for _, r := range regions {
		boxes = append(boxes, rectangle(r.Box))
	}
	return boxes
}

// Clearest returns the name of the unmarked picture that shows most of the defect, and its place there, which may be empty.
func (d *Defect) Clearest() (file string, box image.Rectangle) {
	if d.Later != nil {
		return Later, rectangle(d.Later.Box)
	}
	if boxes := d.Boxes(); len(boxes) > 0 {
		box = boxes[0]
	}
	return d.Picture, box
}

func rectangle(box [4]int) image.Rectangle {
	return image.Rect(box[0], box[1], box[0]+box[2], box[1]+box[3])
}

// bytes returns about what the defect takes on a disk, which gives out whole blocks.
func (d *Defect) bytes() int64 {
	const block, recordFields = 4096, 1024
	blocks := func(size int64) int64 { return (size + block - 1) / block * block }
	total := block + blocks(int64(recordFields+len(d.Source)+len(d.Regions))) // the folder and the record
	for _, size := range d.Sizes {
		total += blocks(size)
	}
	return total
}

func (d *Defect) encode() ([]byte, error) {
	data, err := json.Marshal(d)
	return append(data, '\n'), err
}

// maxRecord is far above the size of any record.
const maxRecord = 16 << 20

// read returns the record in the folder of an ID, if it is one that a Store wrote.
func (s *Store) read(id string) (Defect, error) {
	if !isID(id) {
		return Defect{}, ErrNoDefect
	}
	file, err := scan.Open(s.Path(id, recordName))
	if err != nil {
		return Defect{}, ErrNoDefect
	}
	defer file.Close()
	var d Defect
	err = json.NewDecoder(io.LimitReader(file, maxRecord)).Decode(&d)
	if err != nil || d.ID != id || !isPictureName(d.Picture) || d.Sizes == nil {
		return Defect{}, ErrNoDefect
	}
	return d, nil
}

// idLayout sorts by time, and suits every file system.
const idLayout = "20060102T150405.000000Z"

// NextID returns the ID of a defect that is found at a time. It is above the
// last ID, which may be empty, even if the clock has been set back.
func NextID(last string, at time.Time) string {
	id := at.UTC().Format(idLayout)
	if previous, err := time.Parse(idLayout, last); err == nil && id <= last {
		return previous.Add(time.Microsecond).Format(idLayout)
	}
	return id
}

func isID(text string) bool {
	_, err := time.Parse(idLayout, text)
	return err == nil
}
