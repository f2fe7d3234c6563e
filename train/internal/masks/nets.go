package masks

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"streamcode/classifier"
	"streamcode/internal/order"
	"streamcode/internal/perceptron"
	"streamcode/internal/segment"
	"streamcode/internal/simd"
)

// A lesson is what one first stage's nets learn from: the views outside its fold.
type lesson struct {
	fold    int
	views   []*described
	weights []float32 // of the classes
	seed    uint64
	effort  int
}

func (t *trainer) newLesson(all []*described, fold int) lesson {
	views := slices.DeleteFunc(slices.Clone(all), func(v *described) bool { return v.fold == fold })
	weights := classWeights(classTotals(all))
	for class, factor := range t.Weights {
		weights[class] *= factor
	}
	return lesson{fold: fold, views: views, weights: weights, seed: t.Seed, effort: t.Effort}
}

// blockExamples returns some of the marked blocks, favouring the rarer classes.
// Their amounts are the area, in blocks, that they stand for.
func (l lesson) blockExamples() (examples []perceptron.Example) {
	most := 40_000 * math.Sqrt(float64(l.effort))
	var marked float64
	for _, v := range l.views {
		marked += float64(perceptron.Example{Amounts: v.shares.Data}.Weight())
	}
	rng := rand.New(rand.NewPCG(l.seed, uint64(l.fold)))
	closeUpFactors := l.closeUpFactors()
	var context segment.Context
	for _, v := range l.views {
		inputs, factor := context.Inputs(v.blocks[l.fold].unpack()), float32(1)
		if v.greyCloseUp {
			class, _ := classifier.Best(v.shares.Row(0))
			factor = closeUpFactors[class]
		}
		for i := range inputs.Rows {
			var chance float32
			for class, share := range v.shares.Row(i) {
				chance += share * l.weights[class]
			}
			chance = min(factor*chance*float32(most/marked), 1)
			if rng.Float32() >= chance {
				continue
			}
			e := perceptron.Example{Inputs: slices.Clone(inputs.Row(i)), Amounts: slices.Clone(v.shares.Row(i))}
			for class := range e.Amounts {
				e.Amounts[class] /= chance / factor
			}
			examples = append(examples, e)
		}
	}
	return examples
}

// closeUpFactors returns, for each class, the factor on the weight of its grey close-ups. How
// common a class is in scenes says nothing of those, so the classes weigh nearly alike among them.
func (l lesson) closeUpFactors() []float32 {
	const (
		share = 0.25 // their weight, beside that of all views before
		power = 0.3  // of a class's area, by which its weight grows
	)
	closeUps := slices.DeleteFunc(slices.Clone(l.views), func(v *described) bool { return !v.greyCloseUp })
	if len(closeUps) == 0 {
		return nil
	}
	areas := classTotals(closeUps)
	var weight, powers float64
	for class, area := range classTotals(l.views) {
		weight += area * float64(l.weights[class])
		powers += math.Pow(areas[class], power)
	}
	factors := make([]float32, len(areas))
	for class, area := range areas {
		if area > 0 {
			factors[class] = float32(share*weight*math.Pow(area, power)/powers/area) / l.weights[class]
		}
	}
	return factors
}

// cellExamples returns the sampled cells, with the priors that a context net gives them.
//
// That net has learned from these very views. So the cell net learns to place
// the borders of blocks that are about right, and not to second-guess them,
// which it does badly.
func (l lesson) cellExamples(net *perceptron.Net) (examples []perceptron.Example) {
	var context segment.Context
	var prior segment.Prior
	for _, v := range l.views {
		blocks := v.blocks[l.fold].unpack()
		prior.Reset(blocks.Layout, context.Chances(net, blocks))
		for i, e := range v.cells {
			inputs := append(make([]float32, 0, segment.CellInputs(net.Classes)), e.Inputs...)
			examples = append(examples, perceptron.Example{Inputs: prior.AppendAt(inputs, v.places[i]), Amounts: e.Amounts})
		}
	}
	return examples
}

func (l lesson) trainContext(ctx context.Context, examples []perceptron.Example, place bool) (*perceptron.Net, error) {
	s := l.contextSettings(len(examples))
	s.Inputs = len(examples[0].Inputs)
	if !place {
		s.Inputs -= segment.PlaceInputs
	}
	return perceptron.Train(ctx, l.weighted(examples), s)
}

// contextSettings returns those of a context net, but for its inputs.
func (l lesson) contextSettings(numExamples int) perceptron.Settings {
	classes := len(l.weights)
	s := perceptron.Settings{
		Hidden: min(max(simd.Groups(4*classes)*simd.Lanes, 32), 96),
		Steps:  min(2000+125*classes, 5000, 200+numExamples/8), Decay: 0.01, Noise: 0.3, Shrinkage: 0.5, Seed: l.seed,
	}
	// More data bear a larger net, and need less restraint.
	growth := math.Sqrt(float64(l.effort))
	s.Hidden = simd.Groups(int(float64(s.Hidden)*growth)) * simd.Lanes
	s.Steps = int(float64(s.Steps) * growth)
	s.Decay /= float32(l.effort)
	return s
}

// steadied averages a context net with one that sees only the statistics of the
// blocks' cells, and their place if the first does. The first stage's features tell more,
// but they learned from these very scenes, and mislead where a camera has wiped out fine texture.
func (l lesson) steadied(ctx context.Context, net *perceptron.Net, examples []perceptron.Example, place bool) (*perceptron.Net, error) {
	numFeatures := l.views[0].blocks[l.fold].blocks.Features.Cols
	statistics := order.Upto(segment.Statistics)
	columns := segment.ContextColumns(statistics, numFeatures, place)
	examples = l.weighted(examples)
	for i, e := range examples {
		examples[i].Inputs = make([]float32, len(columns))
		for k, column := range columns {
			examples[i].Inputs[k] = e.Inputs[column]
		}
	}
	s := l.contextSettings(len(examples))
	s.Inputs = len(columns)
	plain, err := perceptron.Train(ctx, examples, s)
	if err != nil {
		return nil, err
	}
	features := slices.Concat(statistics, slices.Repeat([]int{-1}, numFeatures-segment.Statistics))
	inputs := segment.ContextColumns(features, segment.Statistics, place)
	return perceptron.Mean(net, plain.Rearranged(inputs, order.Upto(net.Classes))), nil
}

func (l lesson) trainCells(ctx context.Context, examples []perceptron.Example) (*perceptron.Net, error) {
	return perceptron.Train(ctx, l.weighted(examples), perceptron.Settings{
		Inputs: len(examples[0].Inputs), Hidden: 16, Steps: min(6000, 200+len(examples)/8), Decay: 0.002, Shrinkage: 0.03, Seed: l.seed,
	})
}

// weighted returns the examples with each class's amounts multiplied by its weight.
func (l lesson) weighted(examples []perceptron.Example) []perceptron.Example {
	weighted := slices.Clone(examples)
	for i, e := range examples {
		weighted[i].Amounts = slices.Clone(e.Amounts)
		for class, weight := range l.weights {
			weighted[i].Amounts[class] *= weight
		}
	}
	return weighted
}

// heldOutLoss returns a context net's weighted cross-entropy on the views of its
// fold, and their weight.
func (l lesson) heldOutLoss(net *perceptron.Net, all []*described) (loss, weight float64) {
	var context segment.Context
	for _, v := range all {
		if v.fold != l.fold {
			continue
		}
		chances := context.Chances(net, v.blocks[l.fold].unpack())
		for i := range chances.Rows {
			for class, share := range v.shares.Row(i) {
				if amount := float64(share * l.weights[class]); amount > 0 {
					loss -= amount * math.Log(float64(chances.Row(i)[class]))
					weight += amount
				}
			}
		}
	}
	return loss, weight
}
