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
	saved   int      // how many of them the file has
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
func (d *Folder) load(ctx context.Context) ([]*Example, error) {
	d.changed = d.lastChange()
	text, err := os.ReadFile(d.namesPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if d.names, d.style, err = parseNames(text); err != nil {
		return nil, err
	}
	d.saved = len(d.names)
	entries, err := os.ReadDir(filepath.Join(d.Path, "images"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var ids []string
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".png"); ok && !strings.HasPrefix(id, ".") {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	if len(ids) > MaxExamples {
		return nil, fmt.Errorf("%s holds %d examples, and the limit is %d; `streamcode train` has none", d.Path, len(ids), MaxExamples)
	}
	examples, failures := make([]*Example, len(ids)), make([]error, len(ids))
	err = parallel.For(ctx, len(ids), func(i int) error {
		examples[i], failures[i] = d.read(ids[i])
		return nil
	})
	for i, failure := range failures {
		if failure != nil {
			d.Skipped(d.picturePath(ids[i]), failure)
		}
	}
	return slices.DeleteFunc(examples, func(e *Example) bool { return e == nil || !e.painted() }), err
}

func (d *Folder) read(id string) (*Example, error) {
	img, err := d.ReadPicture(d.picturePath(id))
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(d.maskPath(id))
	if err != nil {
		return nil, err
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("its mask: %w", err)
	}
	mask, ok := decoded.(*image.Gray)
	if !ok || mask.Rect != image.Rect(0, 0, img.Width, img.Height) {
		return nil, errors.New("its mask is not an 8-bit grey picture of the same size")
	}
	e := newExample(id, img, false).with(mask)
	for value, pixels := range e.pixels[:unlabelled] {
		if pixels > 0 && !d.isClass(value) {
			return nil, fmt.Errorf("its mask has the value %d, for which classes.txt has no class of its own", value)
		}
	}
	return e, nil
}

// isClass reports whether a mask value is the first line of classes.txt with a valid name.
func (d *Folder) isClass(value int) bool {
	return value < len(d.names) && checkName(d.names[value]) == nil && slices.Index(d.names, d.names[value]) == value
}

// value returns the mask value of a class that has been added, or of the eraser.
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
	if err := d.saveNames(); err != nil {
		return err
	}
	var encoded bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	if err := encoder.Encode(&encoded, e.mask()); err != nil {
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
	f, err := e.Frame()
	if err != nil {
		return err
	}
	return d.WritePicture(picture, &f.Image)
}

// savePreprocessing lets `streamcode train` make a model that sees pictures at the scale of the examples.
func (d *Folder) savePreprocessing(p models.Preprocessing) error {
	data, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return writeFile(filepath.Join(d.Path, models.PreprocessingName), append(data, '\n'))
}

// addNames gives new classes their mask values. The file gets them with the next example.
func (d *Folder) addNames(classes ...string) error {
	names := slices.Clone(d.names)
	for _, class := range classes {
		if class == "" || slices.Contains(names, class) {
			continue
		}
		if err := checkName(class); err != nil {
			return err
		}
		if len(names) >= MaxClasses {
			return refuse("a folder of examples has at most %d class names", MaxClasses)
		}
		names = append(names, class)
	}
	if _, err := d.style.format(names); err != nil {
		return err
	}
	d.names = names
	return nil
}

func (d *Folder) saveNames() error {
	if d.saved == len(d.names) {
		return nil
	}
	file, err := d.style.format(d.names)
	if err == nil {
		err = writeFile(d.namesPath(), file)
	}
	if err == nil {
		d.saved = len(d.names)
	}
	return err
}

func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return new(output.Guard).WriteFile(output.Edited, path, data)
}
