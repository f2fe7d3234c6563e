package masks

import (
	"context"

	"streamcode/classifier"
	"streamcode/internal/parallel"
	"streamcode/internal/perceptron"
	"streamcode/models"
	"streamcode/train/sample"
)

// trainCandidates returns, for each first stage, the mask stages to choose from, the simplest first.
func (t *trainer) trainCandidates(ctx context.Context, views []*described) (candidates [whole + 1][]*models.MaskStage, err error) {
	step := t.Steps("learning masks", 2*whole+1)
	place, contexts, err := t.choosePlace(ctx, views, step)
	if err != nil {
		return candidates, err
	}
	return candidates, parallel.For(ctx, whole+1, func(i int) (err error) {
		defer step()
		fold := whole - i // the final stage takes longest, and so starts first
		l := t.newLesson(views, fold)
		blocks, net := l.blockExamples(), contexts[fold]
		if net == nil {
			if net, err = l.trainContext(ctx, blocks, place); err != nil {
				return err
			}
		}
		if t.Augmentation == sample.Full && t.Rejects { // broad classes; narrow ones need their fine texture
			if net, err = l.steadied(ctx, net, blocks, place); err != nil {
				return err
			}
		}
		if t.Rejects {
			candidates[fold] = []*models.MaskStage{nil, {Context: net}}
			return nil
		}
		candidates[fold] = []*models.MaskStage{nil, {Context: balanced(net, blocks)}}
		if t.classes > maxCellClasses {
			return nil
		}
		cells := l.cellExamples(net)
		cellNet, err := l.trainCells(ctx, cells)
		if err != nil {
			return err
		}
		cellNet = balanced(cellNet, cells)
		candidates[fold] = append(candidates[fold],
			&models.MaskStage{Context: net, Cells: cellNet},
			&models.MaskStage{Context: net, Cells: cellNet, Slopes: colourSlopes(cellNet, cells)})
		return nil
	})
}

// maxCellClasses is the most classes for a cell net, whose cost grows as their square.
const maxCellClasses = 40

// choosePlace reports whether a block's place in the frame clearly helps in scenes
// that were held out. It returns those context nets of that kind that it has trained.
func (t *trainer) choosePlace(ctx context.Context, views []*described, step func()) (place bool, nets [whole + 1]*perceptron.Net, err error) {
	var trials [2][whole + 1]*perceptron.Net // without place, and with it
	var losses [2][whole]float64
	var weights [whole]float64
	err = parallel.For(ctx, whole, func(fold int) (err error) {
		defer step()
		if t.tiled { // one picture cannot tell whether others have its layout
			return nil
		}
		l := t.newLesson(views, fold)
		examples := l.blockExamples()
		for i, place := range []bool{false, true} {
			if trials[i][fold], err = l.trainContext(ctx, examples, place); err != nil {
				return err
			}
			losses[i][fold], weights[fold] = l.heldOutLoss(trials[i][fold], views)
		}
		return nil
	})
	var gain, weight float64
	for fold := range whole {
		gain += losses[0][fold] - losses[1][fold]
		weight += weights[fold]
	}
	const leastGain = 0.02 // in nats a pixel
	if gain > leastGain*weight {
		return true, trials[1], err
	}
	return false, trials[0], err
}

// choose returns the best of the candidates, from their scores on so many scenes.
func choose(scores []classifier.Confusion, scenes int) (best int) {
	const (
		leastGain = 0.003 // each candidate costs more than the last, and must earn that
		// The nets suffer most from what a fold leaves out, so that few scenes flatter the first candidate.
		flattery = 0.15
	)
	merit := scores[0].MeanIoU() - flattery/float64(scenes)
	for i := 1; i < len(scores); i++ {
		if next := scores[i].MeanIoU(); next > merit+leastGain {
			best, merit = i, next
		}
	}
	return best
}
