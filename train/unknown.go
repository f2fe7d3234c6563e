package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"streamcode/classifier"
	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
	"streamcode/train/sample"
)

// A class named unknown shows what belongs to no class. It is trained as the last
// of the classes. Held-out pictures then set the thresholds of a models.Rejection.

func isUnknown(class string) bool { return strings.EqualFold(class, models.Unknown) }

// teachesUnknown reports whether the last of some classes is unknown.
func teachesUnknown(classes []string) bool { return isUnknown(classes[len(classes)-1]) }

// unknownLast moves the class unknown, if there is one, to the end. It returns the other classes too.
func unknownLast(data Dataset, o *Options) (_ Dataset, others []string, err error) {
	at, last := slices.IndexFunc(data.Classes, isUnknown), len(data.Classes)-1
	if at < 0 {
		return data, data.Classes, nil
	}
	if last < 2 {
		return data, nil, errors.New(`examples of "unknown" need at least two other classes: a defect detector learns from good parts alone`)
	}
	if !o.Context {
		return data, nil, fmt.Errorf(`the preset %s cannot learn from examples of "unknown"`, o.Name)
	}
	moved := func(class int) int {
		switch {
		case class == at:
			return last
		case class > at:
			return class - 1
		}
		return class
	}
	data.Classes = slices.Concat(data.Classes[:at], data.Classes[at+1:], []string{models.Unknown})
	data.Items, data.Scenes = slices.Clone(data.Items), slices.Clone(data.Scenes)
	for i, item := range data.Items {
		data.Items[i].Class = moved(item.Class)
	}
	for i, scene := range data.Scenes {
		data.Scenes[i].Load = func() (sample.Marked, error) {
			m, err := scene.Load()
			m.Labels = slices.Clone(m.Labels)
			for k, label := range m.Labels {
				m.Labels[k] = int16(moved(int(label)))
			}
			return m, err
		}
	}
	return data, data.Classes[:last], nil
}

// addRejection turns the model's last class into its Rejection.
func (t *trained) addRejection(ctx context.Context, scenes []sample.FoldedScene, o *Options) (err error) {
	var trials []trial
	if t.maskedFolds == nil {
		trials = cropTrials(t.heldOut, t.model)
	} else if trials, err = sceneTrials(ctx, scenes, t.maskedFolds, o.Find); err != nil {
		return err
	}
	t.model = withRejection(t.model, trials, o.Precisions)
	return nil
}

// A trial is a held-out picture, or a crop of one.
type trial struct {
	chances [][]float32 // of each block
	truth   []int       // the class of each block, or sample.NoClass
	shows   []int       // the classes that are marked anywhere in it
}

// cropTrials returns the trials of the held-out crops.
func cropTrials(h *heldOutScores, m *models.Model) (trials []trial) {
	blocks := h.blocks // which are in the order of the novelties
	for _, crop := range h.novelties {
		t := trial{truth: slices.Repeat([]int{crop.Class}, crop.Len()), shows: []int{crop.Class}}
		for _, block := range blocks[:crop.Len()] {
			chances := make([]float32, len(m.Classes))
			for i, chance := range block.chances(m.Block.Sharpness) {
				chances[block.classes[i]] = float32(chance)
			}
			t.chances = append(t.chances, chances)
		}
		trials = append(trials, t)
		blocks = blocks[crop.Len():]
	}
	return trials
}

// sceneTrials labels each scene with the model, which has a mask stage, that held it out.
func sceneTrials(ctx context.Context, scenes []sample.FoldedScene, folds []*models.Model, find plugins.Finder) ([]trial, error) {
	labellers := make([]*pipeline.Labeller, len(folds))
	for fold, m := range folds {
		l, err := pipeline.NewLabeller(m, pipeline.Options{Find: find})
		if err != nil {
			return nil, err
		}
		labellers[fold] = l
	}
	trials := make([]trial, len(scenes))
	err := parallel.For(ctx, len(scenes), func(i int) error {
		if scenes[i].Fold == sample.NeverHeldOut {
			return nil
		}
		scene, err := scenes[i].Load()
		if err != nil || scene.Image.CheckSize() != nil {
			return nil //nolint:nilerr // the first stage has reported it
		}
		var r pipeline.Result
		if err := labellers[scenes[i].Fold].Process(&r, &pipeline.Frame{Image: scene.Image, Still: true, Preprocessed: true}); err != nil {
			return err
		}
		trials[i] = newSceneTrial(&scene, &r)
		return nil
	})
	return slices.DeleteFunc(trials, func(t trial) bool { return t.truth == nil }), err
}

// newSceneTrial takes the class of a block from the pixel at its centre.
func newSceneTrial(scene *sample.Marked, r *pipeline.Result) trial {
	t := trial{chances: slices.Collect(slices.Chunk(r.Chances, len(r.Classes)))}
	for i := range r.Blocks {
		centre := r.Grid.Bounds(i).Min.Add(image.Pt(plugins.BlockSize/2, plugins.BlockSize/2))
		t.truth = append(t.truth, int(scene.Labels[centre.Y*r.Grid.Width+centre.X]))
	}
	for class := range r.Classes {
		if slices.Contains(scene.Labels, int16(class)) {
			t.shows = append(t.shows, class)
		}
	}
	return t
}

// answers returns the class of each block. It is the last, unknown, where r rejects the block.
func (t trial) answers(r *models.Rejection) []int {
	answers, unknown := make([]int, len(t.chances)), len(r.Floors)
	for i, chances := range t.chances {
		proposed, _ := classifier.Best(chances[:unknown])
		class, novelty := r.Judge(chances, proposed, 1)
		if novelty > 1 {
			class = unknown
		}
		answers[i] = class
	}
	return answers
}

// withRejection returns m with the thresholds that some trials call for, and with their precision and recall on its card.
func withRejection(m *models.Model, trials []trial, precisions map[string]float32) *models.Model {
	const (
		blockPrecision   = 0.4
		keywordPrecision = 0.95 // leaves room for new pictures to do worse than the trials
	)
	numClasses := len(m.Classes) - 1
	r := &models.Rejection{Floors: make([]float32, numClasses), Sure: make([]float32, numClasses)}
	for class, claims := range blockClaims(trials, r) {
		r.Floors[class] = leastChance(claims, cmp.Or(precisions[m.Classes[class]], blockPrecision))
	}
	for class, claims := range keywordClaims(trials, r) {
		r.Sure[class] = leastChance(claims, keywordPrecision)
	}

	if m.Card.HeldOut != nil {
		blocks := classifier.NewConfusion(len(m.Classes))
		for _, t := range trials {
			for i, answer := range t.answers(r) {
				if t.truth[i] != sample.NoClass {
					blocks[t.truth[i]][answer]++
				}
			}
		}
		m.Card.HeldOut.Classes = classScores(m.Classes, blocks)
	}
	return m.WithRejection(r)
}

// A claim is an answer that names a class.
type claim struct {
	chance, weight float32
	right          bool
}

// blockClaims returns the claims of the marked blocks, by class. Each trial weighs the same.
func blockClaims(trials []trial, r *models.Rejection) [][]claim {
	claims := make([][]claim, len(r.Floors))
	for _, t := range trials {
		for i, class := range t.answers(r) {
			if class < len(claims) && t.truth[i] != sample.NoClass {
				claims[class] = append(claims[class], claim{t.chances[i][class], 1 / float32(len(t.truth)), class == t.truth[i]})
			}
		}
	}
	return claims
}

// keywordClaims returns a claim for each class that covers much of a trial. It is
// right if the class is marked in the picture. Otherwise it is wrong, unless
// too little of its area is marked to tell.
func keywordClaims(trials []trial, r *models.Rejection) [][]claim {
	const leastShare, leastMarked = 0.2, 0.3
	claims := make([][]claim, len(r.Floors))
	for _, t := range trials {
		answers := t.answers(r)
		for class := range claims {
			var count, marked, chances float32
			for i, answer := range answers {
				if answer != class {
					continue
				}
				count++
				chances += t.chances[i][class]
				if t.truth[i] != sample.NoClass {
					marked++
				}
			}
			right := slices.Contains(t.shows, class)
			if count >= leastShare*float32(len(answers)) && (right || marked >= leastMarked*count) {
				claims[class] = append(claims[class], claim{chances / count, 1, right})
			}
		}
	}
	return claims
}

// leastChance returns the lowest chance from which the claims have a given precision.
func leastChance(claims []claim, precision float32) float32 {
	const (
		strictest = 0.95
		doubt     = 0.5 // the weight of a supposed error, so that a lucky few are not enough
	)
	slices.SortFunc(claims, func(a, b claim) int { return cmp.Compare(b.chance, a.chance) })
	least, right, total := float32(strictest), float32(0), float32(doubt)
	for _, c := range claims {
		total += c.weight
		if c.right {
			right += c.weight
		}
		if c.right && right >= precision*total {
			least = min(c.chance, strictest)
		}
	}
	if len(claims) > 0 && right >= precision*total {
		return 0
	}
	return least
}
