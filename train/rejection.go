package train

import (
	"cmp"
	"context"
	"slices"

	"streamcode/classifier"
	"streamcode/models"
	"streamcode/train/sample"
)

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
					blocks[t.truth[i]][answer.class]++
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
		weight := 1 / float32(len(t.truth))
		for i, a := range t.answers(r) {
			if a.class < len(claims) && t.truth[i] != sample.NoClass {
				claims[a.class] = append(claims[a.class], claim{a.chance, weight, a.class == t.truth[i]})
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
				if answer.class != class {
					continue
				}
				count++
				chances += answer.chance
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
