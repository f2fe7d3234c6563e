package sample

import (
	"image"
	"maps"

	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
)

// NoClass is the label of a pixel that is not marked.
const NoClass = -1

// A Scene is a picture whose pixels are marked with their classes. A dataset that
// has scenes also has an item, of the same name, for each class in each of them.
type Scene struct {
	Name string // for messages
	// Synthetic says that it has no items and is never held out, as it would flatter a score.
	Synthetic bool

	// Load may be called more than once, and from any goroutine.
	Load func() (Marked, error)
}

// Reload returns the scene, if it can be used. It is for the stages after
// sampling, which has reported any error.
func (s Scene) Reload() (Marked, bool) {
	m, err := s.Load()
	return m, err == nil && m.Image.CheckSize() == nil
}

// Marked is an image with the class of each pixel.
type Marked struct {
	Image  plugins.Image
	Labels []int16 // row by row: an index into the dataset's classes, or NoClass
}

// Picture returns the image with the mask of one class.
func (m *Marked) Picture(class int) Picture {
	mask := make([]uint8, len(m.Labels))
	for i, label := range m.Labels {
		if int(label) == class {
			mask[i] = 1
		}
	}
	return Picture{Image: m.Image, Mask: mask}
}

// Resample returns the labels at the centres of the pixels of another size, which
// show the part in box of labels that are width pixels wide.
func Resample[T any](labels []T, width int, box image.Rectangle, size image.Point) []T {
	if box.Size() == size && size.X*size.Y == len(labels) {
		return labels
	}
	columns := make([]int, size.X)
	for x := range columns {
		columns[x] = box.Min.X + (2*x+1)*box.Dx()/(2*size.X)
	}
	out := make([]T, 0, size.X*size.Y)
	for y := range size.Y {
		row := labels[(box.Min.Y+(2*y+1)*box.Dy()/(2*size.Y))*width:]
		for _, x := range columns {
			out = append(out, row[x])
		}
	}
	return out
}

// preprocessed returns s with a step applied to its image, which its labels follow.
func (s Scene) preprocessed(p models.Preprocessing) Scene {
	return Scene{s.Name, s.Synthetic, func() (Marked, error) {
		m, err := s.Load()
		if err != nil {
			return m, err
		}
		f := pipeline.Frame{Image: m.Image, Still: true}
		if err := f.Preprocess(p); err != nil {
			return m, err
		}
		return Marked{f.Image, Resample(m.Labels, m.Image.Width, f.Shown(), image.Pt(f.Image.Width, f.Image.Height))}, nil
	}}
}

// A FoldedScene is a scene with the fold that holds it out, or NeverHeldOut.
type FoldedScene struct {
	Scene
	Fold int
}

// foldScenes puts each scene in the fold of its items. If none of them was sampled, any fold will do.
func foldScenes(scenes []Scene, quotas []quota, groupFolds map[string]int) []FoldedScene {
	folds := maps.Clone(groupFolds)
	for _, q := range quotas {
		if _, seen := folds[q.item.Name]; !seen || q.fold != NeverHeldOut {
			folds[q.item.Name] = q.fold
		}
	}
	folded := make([]FoldedScene, len(scenes))
	for i, scene := range scenes {
		fold, sampled := folds[scene.Name]
		if !sampled {
			fold = i % Folds
		}
		if scene.Synthetic {
			fold = NeverHeldOut
		}
		folded[i] = FoldedScene{scene, fold}
	}
	return folded
}
