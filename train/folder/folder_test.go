package folder

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/palette"
	"streamcode/internal/testkit/texture"
	"streamcode/models"
	"streamcode/pipeline/media"
	"streamcode/train/sample"
)

const width, height = 96, 64

var (
	bounds = image.Rect(0, 0, width, height)
	names  = []string{"soil", "crop", "weed"}

	// The marks of crop and weed; the rest is soil.
	boxes = []image.Rectangle{1: image.Rect(41, 5, 90, 40), 2: image.Rect(7, 30, 30, 60)}

	black, white      = color.RGBA{0, 0, 0, 255}, color.RGBA{255, 255, 255, 255}
	brown, green, red = color.RGBA{176, 112, 32, 255}, color.RGBA{20, 200, 60, 255}, color.RGBA{250, 50, 83, 255}
)

// classAt returns the true class of a pixel, among the first n.
func classAt(x, y, n int) int {
	return max(0, slices.IndexFunc(boxes[:n], image.Pt(x, y).In))
}

func encode(img image.Image) string {
	var file bytes.Buffer
	_ = png.Encode(&file, img)
	return file.String()
}

func asJPEG(img image.Image) string {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, img, &jpeg.Options{Quality: 85})
	return file.String()
}

func asJSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func photoOf(width, height int) *image.Gray {
	return &image.Gray{Pix: texture.Draw(0, width, height, 0).Pix, Stride: width, Rect: image.Rect(0, 0, width, height)}
}

var photo = asJPEG(photoOf(width, height))

// turned gives a JPEG an EXIF orientation.
func turned(file string, orientation byte) string {
	return file[:2] + "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(orientation) + "\x00\x00\x00\x00\x00\x00" + file[2:]
}

// paint gives each class its colour.
func paint[T interface {
	image.Image
	Set(int, int, color.Color)
}](img T, colours ...color.Color) T {
	for i := range width * height {
		img.Set(i%width, i/width, colours[classAt(i%width, i/width, len(colours))])
	}
	return img
}

func grey(levels ...uint8) string {
	var colours []color.Color
	for _, level := range levels {
		colours = append(colours, color.Gray{level})
	}
	return encode(paint(image.NewGray(bounds), colours...))
}

func rgb(colours ...color.Color) *image.NRGBA { return paint(image.NewNRGBA(bounds), colours...) }

func indexed(p color.Palette, colours ...color.Color) string {
	return encode(paint(image.NewPaletted(bounds, p), colours...))
}

// soft blurs over five pixels each way.
func soft(img *image.NRGBA) *image.NRGBA {
	blurred := image.NewNRGBA(bounds)
	for i := range blurred.Pix {
		sum := 0
		for k := range 25 {
			x, y := min(max(i/4%width+k%5-2, 0), width-1), min(max(i/4/width+k/5-2, 0), height-1)
			sum += int(img.Pix[img.PixOffset(x, y)+i%4])
		}
		blurred.Pix[i] = uint8(sum / 25)
	}
	return blurred
}

type object = map[string]any

func labelMe(picture string, data []byte, n int) string {
	shapes := []object{{"label": "crop", "shape_type": "rectangle", "points": [][]float64{{89.4, 39.9}, {41, 5}}}}
	if n > 2 {
		shapes = append(shapes, object{"label": "weed", "shape_type": "polygon", "points": [][]int{{7, 30}, {29, 30}, {29, 59}, {7, 59}}})
	}
	return asJSON(object{"shapes": shapes, "imagePath": picture, "imageData": data, "imageWidth": width, "imageHeight": height})
}

// coco marks the crop by a polygon, and the weed by runs.
func coco(picture string) string {
	runs := []int{7*height + 30}
	for range 23 {
		runs = append(runs, 30, height-30)
	}
	return asJSON(object{
		"images":     []object{{"id": 7, "file_name": picture, "width": width, "height": height}},
		"categories": []object{{"id": 0, "name": "plants"}, {"id": 4, "name": "crop", "supercategory": "plants"}, {"id": 9, "name": "weed"}},
		"annotations": []object{
			{"image_id": 7, "category_id": 4, "segmentation": [][]int{{41, 5, 90, 5, 90, 40, 41, 40}}},
			{"image_id": 7, "category_id": 9, "segmentation": object{"size": []int{height, width}, "counts": runs}},
		},
	})
}

// A tree is files by their paths.
type tree map[string]string

func (files tree) write(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir("set/"+path), 0o777))
		require.NoError(t, os.WriteFile("set/"+path, []byte(content), 0o666))
	}
}

// read reads the training part, and returns the error, the skipped files and the notes as one text.
func (files tree) read(t *testing.T) (data sample.Dataset, complaints string) {
	files.write(t)
	training, _ := Parts("set")
	data, err := Read(t.Context(), training, media.Options{}, func(path string, err error) { complaints += fmt.Sprintln(path+":", err) })
	if err == nil {
		err = CheckWrapper(training, data)
	}
	if err != nil {
		complaints += err.Error()
	}
	return data, complaints
}

// masked returns the usual layout, with a picture for each mask.
func masked(legend, content string, masks ...string) tree {
	files := tree{}
	if legend != "" {
		files[legend] = content
	}
	for i, mask := range masks {
		files[fmt.Sprintf("images/%d.jpg", i)], files[fmt.Sprintf("masks/%d.png", i)] = photo, mask
	}
	return files
}

// wrongPixels counts, in the worst scene, those that differ from the truth for n classes.
func wrongPixels(t *testing.T, data sample.Dataset, n int) (worst int) {
	require.NotEmpty(t, data.Scenes)
	for _, scene := range data.Scenes {
		marked, err := scene.Load()
		require.NoError(t, err)
		wrong := 0
		for i, label := range marked.Labels {
			if int(label) != classAt(i%width, i/width, n) {
				wrong++
			}
		}
		worst = max(worst, wrong)
	}
	return worst
}

func TestEveryFormGivesTheLabelsOfCleanMasks(t *testing.T) {
	const two, three = "soil\ncrop\n", "soil\ncrop\nweed\n"
	const labelMap = "# label:color_rgb:parts:actions\r\nsoil:176,112,32::\r\ncrop:20,200,60::\r\nweed:250,50,83::\r\n"
	const corners = 20 // that a blur rounds off
	ours, clean := palette.Of(names), grey(0, 1, 2)
	vocRed, vocGreen := color.RGBA{128, 0, 0, 255}, color.RGBA{0, 128, 0, 255}
	level := func(v uint8) color.Color { return color.Gray{v} }
	withBackground := []string{"background", "crop", "weed"}

	for name, c := range map[string]struct {
		files   tree
		classes []string
		wrong   int
	}{
		"numbers":           {files: masked("classes.txt", three, clean)},
		"UTF-16":            {files: masked("classes.txt", "\xff\xfe"+strings.Join(strings.Split(three, ""), "\x00")+"\x00", clean)},
		"16 bits":           {files: masked("classes.txt", three, encode(paint(image.NewGray16(bounds), color.Gray16{0}, color.Gray16{1}, color.Gray16{2})))},
		"optimised numbers": {files: masked("classes.txt", three, indexed(color.Palette{level(2), level(0), level(1)}, level(0), level(1), level(2)))},
		"spread greys":      {files: masked("classes.txt", three, grey(0, 127, 255))},
		"0 and 255":         {files: masked("classes.txt", two, grey(0, 255)), classes: names[:2]},
		"black and white":   {files: masked("classes.txt", two, indexed(color.Palette{black, white}, black, white), indexed(color.Palette{white, black}, black, white)), classes: names[:2]},
		"soft":              {masked("classes.txt", two, encode(soft(rgb(black, white))), grey(0, 255)), names[:2], corners},
		"JPEG":              {files: masked("classes.txt", two, asJPEG(rgb(black, white))), classes: names[:2]},
		"one colour":        {files: masked("classes.txt", two, encode(rgb(black, brown))), classes: names[:2]},
		"a layer":           {files: masked("classes.txt", two, encode(rgb(color.Transparent, black))), classes: names[:2]},
		"no legend":         {files: masked("", "", grey(0, 255)), classes: []string{"background", "foreground"}},
		"no map":            {files: masked("", "", encode(rgb(black, green, red))), classes: []string{"colour-000000", "colour-14c83c", "colour-fa3253"}},
		"label map":         {files: masked("labelmap.txt", labelMap, encode(rgb(brown, green, red)), indexed(color.Palette{red, brown, green}, brown, green, red))},
		"map and numbers":   {files: masked("labelmap.txt", labelMap, clean)},
		"soft colours":      {masked("labelmap.txt", labelMap, encode(soft(rgb(brown, green, red)))), nil, 2 * corners},
		"VOC's colours":     {files: masked("classes.txt", three, encode(rgb(black, vocRed, vocGreen)))},
		"recoloured palettes": {files: masked("classes.txt", three,
			indexed(color.Palette{black, red, green}, black, red, green), indexed(color.Palette{brown, white, vocRed}, brown, white, vocRed))},
		"renumbered palettes": {files: masked("classes.txt", three,
			indexed(color.Palette{black, vocRed, vocGreen}, black, vocRed, vocGreen), indexed(color.Palette{vocGreen, black, vocRed}, black, vocRed, vocGreen))},
		"ours, repainted": {masked("masks/classes.txt", three, indexed(color.Palette{ours[0], ours[1], ours[2]}, ours[0], ours[1], ours[2]),
			indexed(color.Palette{ours[2], ours[0], ours[1]}, ours[0], ours[1], ours[2]), encode(soft(rgb(ours[0], ours[1], ours[2])))), nil, 2 * corners},
		"ours, with a new class": {files: masked("masks/classes.txt", three, encode(rgb(ours[0], ours[1], white)))},
		"ours, among others": {files: tree{
			"classes.txt": "-\n" + three, "images/a.jpg": photo, "masks/a.png": grey(1, 2, 3),
			"masks/classes.txt": three, "images/b.jpg": photo, "masks/b.png": indexed(color.Palette{ours[0], ours[1], ours[2]}, ours[0], ours[1], ours[2]),
		}},
		"ours, in any folder":  {files: tree{"photos/x/a.jpg": photo, "out/x/a.png": clean, "out/classes.txt": three}},
		"ours, among pictures": {files: tree{"x/a.jpg": photo, "x/a.png": clean, "b.png": photo, "b.png.png": clean, "classes.txt": three}},

		"CVAT": {files: tree{
			"labelmap.txt": "background:0,0,0::\n" + labelMap, "JPEGImages/a.jpg": photo, "JPEGImages/unmarked.jpg": photo, "ImageSets/Segmentation/default.txt": "a\n",
			"SegmentationClass/a.png": encode(rgb(brown, green, red)), "SegmentationObject/a.png": grey(0, 9),
		}},
		"VOC's lists": {files: tree{
			"class_names.txt": three, "JPEGImages/a.jpg": photo, "JPEGImages/b.jpg": photo, "SegmentationClass/a.png": clean, "SegmentationClass/b.png": grey(2, 1, 0),
			"ImageSets/Segmentation/train.txt": "a\r\n", "ImageSets/Segmentation/val.txt": "b\r\n",
		}},
		"parts inside": {files: tree{
			"classes.txt": three, "images/training/a.jpg": photo, "images/validation/a.jpg": photo, "annotations/training/a.png": clean, "annotations/validation/a.png": grey(2, 1, 0),
		}},
		"Roboflow":    {files: tree{"train/_classes.csv": "Pixel Value, Class\n0, soil\n1, crop\n2, weed", "train/a.jpg": photo, "train/a_mask.png": clean, "valid/a.jpg": photo}},
		"other words": {files: tree{"classes.txt": three, "img_1.jpg": photo, "label_1.png": clean, "2_image.jpg": photo, "2-GT.png": clean}},
		"unpacked":    {files: tree{"export/classes.txt": three, "export/Images/a.jpg": photo, "export/labels/a_mask.png": clean}},
		"a_mask.png":  {files: tree{"a.png": photo, "a_mask.png": grey(0, 255)}, classes: []string{"background", "foreground"}},

		"LabelMe":            {files: tree{"a.jpg": photo, "a.json": labelMe("old name.jpg", nil, 3), "unmarked.jpg": photo}, classes: withBackground},
		"LabelMe, one label": {files: tree{"a.jpg": photo, "a.json": labelMe("a.jpg", nil, 2)}, classes: withBackground[:2]},
		"LabelMe, apart":     {files: tree{"img/a.jpg": photo, "ann/1.json": "\ufeff" + labelMe(`C:\work\a.jpg`, nil, 3), "classes.txt": three}},
		"LabelMe, embedded":  {files: tree{"a.json": labelMe("a.jpg", []byte(photo), 3), "classes.txt": three}},
		"COCO":               {files: tree{"train/a.jpg": photo, "train/_annotations.coco.json": coco("a.jpg")}, classes: withBackground},
		"COCO from CVAT":     {files: tree{"images/default/a.jpg": photo, "annotations/instances_default.json": coco("a.jpg"), "classes.txt": three}},
		"COCO's own": {files: tree{
			"train2017/a.jpg": photo, "val2017/b.jpg": photo, "annotations/instances_train2017.json": coco("a.jpg"), "annotations/instances_val2017.json": coco("b.jpg"),
		}, classes: withBackground},
	} {
		t.Run(name, func(t *testing.T) {
			if c.classes == nil {
				c.classes = names
			}
			data, complaints := c.files.read(t)
			require.Empty(t, complaints)
			require.Equal(t, c.classes, data.Classes)
			assert.Empty(t, data.Absent)
			assert.Len(t, data.Items, len(data.Scenes)*len(c.classes))
			assert.LessOrEqual(t, wrongPixels(t, data, len(c.classes)), c.wrong)
		})
	}
}

func TestWhatIsAmbiguousIsNamed(t *testing.T) {
	const three = "soil\ncrop\nweed\n"
	for want, files := range map[string]tree{
		`labelmap.txt beside it with the lines "NAME:20,200,60", "NAME:176,112,32"`: masked("classes.txt", three, encode(rgb(brown, green, red))),
		"nothing says which is which": masked("classes.txt", three,
			indexed(color.Palette{brown, green, red}, brown, green, red), indexed(color.Palette{red, brown, green}, brown, green, red)),
		"but such colours usually mean":            masked("classes.txt", "soil\ncrop", indexed(color.Palette{white, black}, black, white)),
		"only the values 0 and 255":                masked("classes.txt", "crack\n", grey(0, 255)),
		"need a classes.txt":                       masked("", "", grey(0, 1, 2)),
		"value 3, and classes.txt names only 0 to": masked("classes.txt", three, grey(0, 3, 255)),
		"colour 250,50,83, which is that of no":    masked("labelmap.txt", "soil:0,0,0\ncrop:20,200,60", encode(rgb(black, green, red))),
		`line 2 is "crop:green"`:                   masked("labelmap.txt", "soil:0,0,0\ncrop:green", grey(0, 1)),
		"line 1 is not UTF-8":                      masked("classes.txt", "b\xe9ton\ncrop", grey(0, 1)),
		"its mask set/masks/0.png is 96×64":        {"classes.txt": three, "images/0.jpg": asJPEG(photoOf(64, 64)), "masks/0.png": grey(0, 1)},
		"EXIF orientation (3)":                     {"classes.txt": three, "images/0.jpg": turned(photo, 3), "masks/0.png": grey(0, 1)},
		"set/1/masks/a.png is a mask":              {"1/images/a.jpg": photo, "1/masks/a.png": grey(0, 1), "2/images/a.jpg": photo, "2/masks/a.png": grey(0, 1)},
		"a tool must export the images too":        {"labelmap.txt": "soil:0,0,0", "SegmentationClass/a.png": grey(0, 1)},
		"export the annotations with their images": {"annotations/instances_default.json": coco("a.jpg")},
		"no masks or shapes":                       {"classes.txt": three, "images/a.jpg": photo},
		"coco.json is damaged":                     {"images/a.jpg": photo, "coco.json": ""},
		"shape 1 has a name that is not UTF-8":     {"a.jpg": photo, "a.json": strings.Replace(labelMe("a.jpg", nil, 3), "crop", "\xb2\xdd", 1)},
		"boxes but no outlines":                    {"a.jpg": photo, "coco.json": strings.ReplaceAll(coco("a.jpg"), "segmentation", "other")},
		"a.json: it is damaged":                    {"a.jpg": photo, "a.json": strings.TrimSuffix(labelMe("a.jpg", nil, 3), "}")},
		"a format that cannot be read":             {"images/a.jpg": photo, "labels/a.txt": "0 0.1 0.1 0.5 0.1 0.5 0.5"},
		`if "brick" and "grass" in it are classes`: {"surfaces/brick/a.jpg": photo, "surfaces/grass/a.jpg": photo},
	} {
		t.Run(want, func(t *testing.T) {
			_, complaints := files.read(t)
			assert.Contains(t, complaints, want)
		})
	}
}

func TestOurOwn255IsNoClass(t *testing.T) {
	ours := append(slices.Repeat(color.Palette{palette.Of(names)[0]}, 255), palette.None)
	blocks := image.NewGray(bounds)
	for i := range blocks.Pix {
		blocks.Pix[i] = uint8(min(i%width/32, 1) * 255)
	}
	for name, files := range map[string]tree{
		"label --masks": masked("masks/classes.txt", "soil\ncrop\n", indexed(ours, ours[0], palette.None)),
		"as RGB":        masked("masks/classes.txt", "soil\ncrop\n", encode(rgb(ours[0], palette.None))),
		"serve":         {"classes.txt": "soil\ncrop\n", "images/20260102-150405-000.png": photo, "masks/20260102-150405-000.png": encode(blocks)},
	} {
		t.Run(name, func(t *testing.T) {
			data, complaints := files.read(t)
			require.Empty(t, complaints)
			require.Equal(t, []string{"soil"}, data.Classes)
			marked, err := data.Scenes[0].Load()
			require.NoError(t, err)
			assert.Equal(t, []int16{0, sample.NoClass}, []int16{marked.Labels[10*width], marked.Labels[10*width+50]})
		})
	}
}

func TestMasksOfTurnedPhotos(t *testing.T) {
	// Stored on its side, the mask's left column is the bottom row of the upright one.
	stored := image.NewGray(image.Rect(0, 0, height, width))
	for i := range stored.Pix {
		stored.Pix[i] = uint8(classAt(width-1-i/height, i%height, 3))
	}
	sideways := turned(asJPEG(photoOf(height, width)), 6)
	data, complaints := tree{
		"classes.txt":  "soil\ncrop\nweed",
		"images/a.jpg": sideways, "masks/a.png": grey(0, 1, 2),
		"images/b.jpg": sideways, "masks/b.png": encode(stored),
	}.read(t)
	require.Empty(t, complaints)
	assert.Zero(t, wrongPixels(t, data, 3))

	data, complaints = tree{"a.jpg": turned(photo, 3), "a.json": labelMe("a.jpg", nil, 3)}.read(t)
	require.Empty(t, complaints, "LabelMe shows photos upright")
	assert.Zero(t, wrongPixels(t, data, 3))
}

func TestLabelsFollowACrop(t *testing.T) {
	masked("classes.txt", "soil\ncrop\n", grey(0, 1)).write(t)
	crop := models.Preprocessing{Crop: image.Rect(40, 4, 96, 44), Scale: 2}
	for _, first := range []models.Preprocessing{crop, {}} {
		data, err := Read(t.Context(), "set", media.Options{Preprocessing: first}, nil)
		require.NoError(t, err)
		marked, err := data.Preprocess(crop).Scenes[0].Load()
		require.NoError(t, err)
		require.Len(t, marked.Labels, 112*80)
		assert.Equal(t, 2*112+2, slices.Index(marked.Labels, 1))
	}
}

func TestFoldersOfClasses(t *testing.T) {
	data, complaints := tree{
		"brick/a.png": photo, "brick/a_mask.png": encode(soft(rgb(black, white))),
		"grass/a.jpg": photo, "grass/a.json": `{"title": "no annotation"}`,
	}.read(t)
	require.Empty(t, complaints)
	require.Equal(t, []string{"brick", "grass"}, data.Classes)
	require.Len(t, data.Items, 2)
	pictures, err := data.Items[0].Load()
	require.NoError(t, err)
	assert.InDelta(t, boxes[1].Dx()*boxes[1].Dy(), bytes.Count(pictures[0].Mask, []byte{1}), 20)

	for _, files := range []tree{
		{"face.jpg": photo, "face_mask.jpg": photo},
		{"good/monday/a.jpg": photo, "good/tuesday/a.jpg": photo},
		{"faces/a.jpg": photo, "masks/a.jpg": photo},
	} {
		data, complaints = files.read(t)
		assert.Empty(t, complaints)
		assert.Len(t, data.Items, 2)
		assert.Empty(t, data.Scenes)
	}
}

func TestSpecimensAsMVTecLaysThemOut(t *testing.T) {
	data, complaints := tree{
		"train/good/000.png": photo, "test/good/000.png": photo, "test/crack/000.png": photo, "ground_truth/crack/000_mask.png": grey(0, 255),
	}.read(t)
	require.Empty(t, complaints)
	require.Equal(t, []string{"good"}, data.Classes)
	require.True(t, Inspection("set"))

	for _, root := range []string{"set", "set/test"} {
		specimens, err := ReadSpecimens(t.Context(), root, media.Options{}, nil)
		require.NoError(t, err)
		require.Len(t, specimens, 2)
		assert.Equal(t, []string{"crack", "good"}, []string{specimens[0].Kind, specimens[1].Kind})
		assert.Zero(t, wrongPixels(t, sample.Dataset{Scenes: []sample.Scene{{Load: specimens[0].Load}}}, 2))
		good, err := specimens[1].Load()
		require.NoError(t, err)
		assert.Nil(t, good.Labels)
	}
}

func TestCopiesAreLeftOut(t *testing.T) {
	data, complaints := tree{
		"a/1.jpg": photo, "a/2.jpg": photo, "a/more/1.jpg": photo, "a/3.jpg": photo, "a/3.mask.png": grey(0, 255), "b/1.jpg": photo,
	}.read(t)
	require.Empty(t, complaints)
	var kept []string
	for _, item := range WithoutCopies(data).Items {
		kept = append(kept, item.Name)
	}
	assert.Equal(t, []string{"set/a/1.jpg", "set/a/3.jpg", "set/b/1.jpg"}, kept)
}
