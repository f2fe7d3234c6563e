package teach

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"streamcode/internal/output"
	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/plugins"
)

// unlabelled is the mask value of a pixel with no class.
const unlabelled = 255

// A Folder keeps examples as `streamcode train` reads them: images/ID.png,
// masks/ID.png and classes.txt. A picture is written last and removed first, so
// that the folder is whole whenever the program dies. The first example makes it.
type Folder struct {
	Path string

	ReadPicture  func(path string) (plugins.Image, error)
	WritePicture func(path string, img *plugins.Image) error // atomically

	// Skipped hears of each picture that is left out, and left alone.
	Skipped func(path string, err error)

	names   []string // the lines of classes.txt, to which classes are only ever added
	style   textStyle
	changed time.Time // when this program last saw the masks change
}

func (d *Folder) picturePath(id string) string { return filepath.Join(d.Path, "images", id+".png") }
func (d *Folder) maskPath(id string) string    { return filepath.Join(d.Path, "masks", id+".png") }
func (d *Folder) namesPath() string            { return filepath.Join(d.Path, "classes.txt") }

func (d *Folder) lastChange() time.Time {
	if info, err := os.Stat(filepath.Join(d.Path, "masks")); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// load returns the examples, oldest first.
func (d *Folder) load(ctx context.Context) ([]Example, error) {
	d.changed = d.lastChange()
	text, err := os.ReadFile(d.namesPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if d.names, d.style, err = parseNames(text); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(filepath.Join(d.Path, "images"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var examples []Example
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".png"); ok && !strings.HasPrefix(id, ".") {
			examples = append(examples, Example{ID: id})
		}
	}
	slices.SortFunc(examples, func(a, b Example) int { return strings.Compare(a.ID, b.ID) })
	if len(examples) > MaxExamples {
		return nil, fmt.Errorf("%s holds %d examples, and the limit is %d; `streamcode train` has none", d.Path, len(examples), MaxExamples)
	}
	failures := make([]error, len(examples))
	if err := parallel.For(ctx, len(examples), func(i int) error {
		failures[i] = d.read(&examples[i])
		return nil
	}); err != nil {
		return nil, err
	}
	var good []Example
	for i, e := range examples {
		if failures[i] != nil {
			d.Skipped(d.picturePath(e.ID), failures[i])
		} else {
			good = append(good, e)
		}
	}
	return good, nil
}

func (d *Folder) read(e *Example) (err error) {
	if e.Image, err = d.ReadPicture(d.picturePath(e.ID)); err != nil {
		return err
	}
	data, err := os.ReadFile(d.maskPath(e.ID))
	if err != nil {
		return err
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("its mask: %w", err)
	}
	errForeign := errors.New("its mask was not painted block by block with the classes in classes.txt")
	mask, ok := decoded.(*image.Gray)
	if !ok || mask.Rect != image.Rect(0, 0, e.Image.Width, e.Image.Height) {
		return errForeign
	}
	e.Labels = make([]string, e.Image.Grid().Len())
	for i := range e.Labels {
		corner := cell(e.Image.Grid(), i).Min
		if v := int(mask.GrayAt(corner.X, corner.Y).Y); v < min(len(d.names), unlabelled) && checkName(d.names[v]) == nil {
			e.Labels[i] = d.names[v]
		}
	}
	// Painting on such a mask would lose its detail.
	if !bytes.Equal(mask.Pix, e.mask(mask.Rect, d.value).Pix) {
		return errForeign
	}
	return nil
}

func (d *Folder) value(class string) uint8 {
	if class == "" {
		return unlabelled
	}
	return uint8(slices.Index(d.names, class))
}

// frozenID matches the IDs that Freeze gives. Any other picture was put there by the user.
var frozenID = regexp.MustCompile(`^\d{8}-\d{6}-\d{3}$`)

// save stores e, or removes it if it is a frozen frame with nothing painted on it.
func (d *Folder) save(e *Example) error {
	if !d.lastChange().Equal(d.changed) {
		return refuse("another program has changed %s: start again, or choose another folder with --examples", d.Path)
	}
	defer func() { d.changed = d.lastChange() }()
	picture, mask := d.picturePath(e.ID), d.maskPath(e.ID)
	if !e.painted() && frozenID.MatchString(e.ID) {
		if err := os.Remove(picture); err != nil {
			return err
		}
		_ = os.Remove(mask) // it means nothing without its picture
		return nil
	}
	if err := d.addNames(e.Labels); err != nil {
		return err
	}
	var encoded bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	if err := encoder.Encode(&encoded, e.mask(image.Rect(0, 0, e.Image.Width, e.Image.Height), d.value)); err != nil {
		return err
	}
	if err := writeFile(mask, encoded.Bytes()); err != nil {
		return err
	}
	if _, err := os.Stat(picture); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(picture), 0o777); err != nil {
		return err
	}
	return d.WritePicture(picture, &e.Image)
}

// savePreprocessing lets `streamcode train` make a model that sees pictures at the scale of the examples.
func (d *Folder) savePreprocessing(p models.Preprocessing) error {
	data, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return writeFile(filepath.Join(d.Path, models.PreprocessingName), append(data, '\n'))
}

func (d *Folder) addNames(labels []string) error {
	names := slices.Clone(d.names)
	for _, class := range labels {
		if class != "" && !slices.Contains(names, class) {
			names = append(names, class)
		}
	}
	switch {
	case len(names) == len(d.names):
		return nil
	case len(names) > MaxClasses:
		return refuse("a folder of examples has at most %d class names", MaxClasses)
	}
	file, err := d.style.format(names)
	if err == nil {
		err = writeFile(d.namesPath(), file)
	}
	if err == nil {
		d.names = names
	}
	return err
}

func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return new(output.Guard).WriteFile(output.Edited, path, data)
}
