package folder

import (
	"cmp"
	"slices"

	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/train/folder/internal/annotation"
	"streamcode/train/sample"
)

// A markedPicture is a picture with its annotation.
type markedPicture struct {
	path, mark string              // mark is the file of the mask or of the drawing
	drawing    *annotation.Drawing // nil for a mask
	upright    bool                // the annotation is known to be of the picture as it is shown
	embedded   bool                // the picture is inside LabelMe's file

	// What a first reading finds.
	geometry media.Geometry
	census   *annotation.Census
	classes  []string
}

func (p *markedPicture) readFile() ([]byte, error) {
	if !p.embedded {
		return media.ReadPictureFile(p.path)
	}
	document, err := annotation.ReadDocument(p.mark)
	if err != nil {
		return nil, err
	}
	return document.Embedded, nil
}

func (p *markedPicture) raster() (m *annotation.Raster, upright bool, err error) {
	if p.drawing == nil {
		return readMask(p.mark)
	}
	drawing := *p.drawing
	drawing.Size = cmp.Or(drawing.Size, p.geometry.Upright())
	if size := drawing.Size; size != p.geometry.Upright() && size != p.geometry.Stored {
		return nil, false, errSize(p.geometry.Upright(), p.mark, size)
	}
	m, err = drawing.Draw()
	return m, p.upright, inMark(p.mark, err)
}

// survey reads the annotation, and the header of the picture.
func (p *markedPicture) survey() error {
	data, err := p.readFile()
	if err != nil {
		return err
	}
	if p.geometry, err = media.Measure(data); err != nil {
		return err
	}
	m, upright, err := p.raster()
	if err != nil {
		return err
	}
	p.census, p.upright = m.Summary(), upright || isSymmetric(m, p.geometry)
	return nil
}

// load returns the picture with the label of each pixel: an index into all the classes.
func (p *markedPicture) load(o media.Options, reading *annotation.Reading, all []string) (sample.Marked, error) {
	var f pipeline.Frame
	data, err := p.readFile()
	if err == nil {
		err = decodePicture(data, o, &f)
	}
	if err != nil {
		return sample.Marked{}, err
	}
	m, _, err := p.raster()
	if err == nil {
		m, err = align(m, p.mark, p.upright, p.geometry)
	}
	if err != nil {
		return sample.Marked{}, err
	}
	classes, err := reading.Classes(&m.Census)
	if err != nil {
		return sample.Marked{}, inMark(p.mark, err)
	}
	table := make([]int16, len(classes))
	for i, name := range classes {
		table[i] = int16(slices.Index(all, name)) // which is sample.NoClass for none
	}
	marked := sample.Marked{Image: f.Image}
	marked.Labels, err = lookUp(m, p.mark, table, &f, sample.NoClass)
	return marked, err
}

// findClasses checks that the annotation fits the picture, and notes which classes show in it.
func (p *markedPicture) findClasses(reading *annotation.Reading) error {
	p.upright = p.upright || reading.Ours(p.census)
	if _, err := turnOf(p.census.Size, p.mark, p.upright, p.geometry); err != nil {
		return err
	}
	byValue, err := reading.Classes(p.census)
	for i, name := range byValue {
		if name != "" && p.census.Values[i].Pixels > 0 {
			p.classes = append(p.classes, name)
		}
	}
	slices.Sort(p.classes)
	p.classes, p.census = slices.Compact(p.classes), nil
	return inMark(p.mark, err)
}
