package keep

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"streamcode/cmd/streamcode/internal/event"
	"streamcode/cmd/streamcode/internal/overlay"
	"streamcode/internal/scan"
	"streamcode/pipeline"
	"streamcode/plugins"
)

var errStuck = errors.New("the disk does not answer")

var isPictureName = regexp.MustCompile(`^picture\.[a-z0-9]+$`).MatchString

// A snapshot is a copy of all that saving a defect needs.
type snapshot struct {
	record   Defect
	file     []byte        // the untouched picture, if it came as a file
	original plugins.Image // or else its pixels
	seen     plugins.Image // as the model saw it
	result   *pipeline.Result
}

// Add copies a defect, whose event has an ID, to be saved in the background.
// Its untouched picture is f.File if there is one, and else f.Original.
// If too many defects are waiting, Add waits too. Only a disk that is stuck does
// not hold up a live source, whose defect is then counted as unsaved.
func (s *Store) Add(e event.Event, f *pipeline.Frame, r *pipeline.Result) {
	original, size := f.Original(), len(f.File)+len(f.Image.Pix)
	copiesOriginal := f.File == nil && original != &f.Image
	if copiesOriginal {
		size += len(original.Pix)
	}
	d := Defect{Event: e, Verdict: r.Verdict, At: time.Now().UTC(), Width: f.Width, Height: f.Height, Still: f.Still}
	if !s.queue.reserve(size, f.Live()) {
		s.note(errStuck)
		return
	}
	shot := &snapshot{record: d, file: f.File, seen: clone(&f.Image), result: cloneForDrawing(r)}
	shot.original = shot.seen
	if copiesOriginal {
		shot.original = clone(original)
	}
	s.queue.add(size, func() { s.save(shot) })
}

func clone(img *plugins.Image) plugins.Image {
	copied := *img
	copied.Pix = slices.Clone(img.Pix)
	return copied
}

// cloneForDrawing copies the parts of a detector's result that an overlay shows.
func cloneForDrawing(r *pipeline.Result) *pipeline.Result {
	return &pipeline.Result{
		Classes: r.Classes, Label: r.Label, Confidence: r.Confidence, Novelty: r.Novelty, Grid: r.Grid,
		Verdict: r.Verdict, Score: r.Score, Scores: r.Scores.Clone(),
		Shares: slices.Clone(r.Shares), Regions: slices.Clone(r.Regions), Blocks: slices.Clone(r.Blocks),
	}
}

// files returns the content of the defect's files by name, and completes its record.
func (shot *snapshot) files(painter *overlay.Painter, encode func(*plugins.Image, string) ([]byte, error)) (map[string][]byte, error) {
	picture := shot.file
	if picture == nil {
		var err error
		if picture, err = encode(&shot.original, ".png"); err != nil {
			return nil, err
		}
	}
	marked, err := encode(painter.Draw(&shot.seen, shot.result), ".jpg")
	if err != nil {
		return nil, err
	}
	d := &shot.record
	d.Picture = "picture." + strings.Replace(strings.ToLower(scan.Detect(picture).Name), "jpeg", "jpg", 1)
	d.Sizes = map[string]int64{d.Picture: int64(len(picture)), Marked: int64(len(marked))}
	record, err := d.encode()
	return map[string][]byte{d.Picture: picture, Marked: marked, recordName: record}, err
}
