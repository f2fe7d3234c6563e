package masks

import (
	"context"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"streamcode/internal/parallel"
	"streamcode/internal/perceptron"
	"streamcode/internal/segment"
	"streamcode/internal/simd"
	"streamcode/models"
	"streamcode/plugins"
	"streamcode/train/sample"
)

// These bound the time and memory of the stage, however many and large the scenes are.
const (
	blockBudget = 100_000 // blocks that are described, roughly
	cellBudget  = 200_000 // cells that are sampled, at most
	maxScenes   = 2000
	maxViews    = 8 // of a scene
)

// A described view holds all that training needs of a view, and no pixels.
type described struct {
	fold   int
	blocks [whole + 1]packedBlocks // as each first stage sees them
	shares simd.Matrix             // of each class in each block

	greyCloseUp bool

	// Some cells, with their own inputs and the number of pixels of each class that they stand for.
	places []image.Point
	cells  []perceptron.Example

	novelties []float32 // of the marked blocks, to the final first stage, if the view is plain
}

// collect describes views of each scene.
func (t *trainer) collect(ctx context.Context, step func()) ([]*described, error) {
	quota := max(t.Effort*blockBudget/len(t.Scenes), 100)
	byScene := make([][]*described, len(t.Scenes))
	workspaces := sync.Pool{New: func() any { return new(workspace) }}
	err := parallel.For(ctx, len(t.Scenes), func(i int) error {
		defer step()
		scene, ok := t.Scenes[i].Reload()
		if !ok {
			return nil
		}
		t.pixels.Add(int64(len(scene.Labels)))
		w := workspaces.Get().(*workspace)
		defer workspaces.Put(w)
		rng := rand.New(rand.NewPCG(t.Seed, uint64(i)))
		views, closeUp := t.numViews(&scene, quota), t.isCloseUp(&scene)
		for n := 0; n < views && ctx.Err() == nil; n++ {
			plain := (i*views+n)%max(views, 4) == 0
			var v view
			if closeUp && !plain {
				v = newCloseUp(&scene, rng)
			} else {
				v = newView(&scene, 2*quota, plain, t.Augmentation, rng)
			}
			if t.Augmentation == sample.Full && !closeUp && !plain {
				t.vary(&v, t.Scenes[i].Fold, rng)
			}
			d, err := t.describe(&v, plain, w)
			if err != nil {
				return err
			}
			d.fold = t.Scenes[i].Fold
			d.sampleCells(&v, &w.frame, min(cellBudget/len(t.Scenes)/views, 16*d.shares.Rows), rng)
			byScene[i] = append(byScene[i], d)
		}
		return nil
	})
	return slices.Concat(byScene...), err
}

// numViews returns how many views a scene gets for its quota of blocks. One that
// shows a class of more weight gets more.
func (t *trainer) numViews(scene *sample.Marked, quota int) int {
	views := min(max(quota/scene.Image.Grid().Len(), 1), maxViews)
	if t.isCloseUp(scene) {
		views = min(max(2*quota/closeUpBlocks, 1), 2*maxViews)
	}
	factor := float32(1)
	for class, weight := range t.Weights {
		if weight > factor && slices.Contains(scene.Labels, int16(class)) {
			factor = weight
		}
	}
	return int(factor * float32(views))
}

// A workspace is the memory for describing one view at a time.
type workspace struct {
	frame      segment.Frame
	points     []float32
	prediction models.Prediction
}

func (t *trainer) describe(v *view, plain bool, w *workspace) (_ *described, err error) {
	if w.points, err = t.describer.Describe(w.points, &v.Image); err != nil {
		return nil, err
	}
	grid := v.Image.Grid()
	matrix := func(cols int) simd.Matrix { return simd.NewMatrix(make([]float32, grid.Len()*cols), cols) }
	d := &described{shares: matrix(t.classes), greyCloseUp: v.greyCloseUp}
	for i := range grid.Len() {
		v.addLabels(d.shares.Row(i), grid.Bounds(i), 1.0/(plugins.BlockSize*plugins.BlockSize))
	}

	w.frame.Reset(segment.Picture{
		Layout: segment.Layout(grid), Channels: v.Image.Format.Channels(), Pix: v.Image.Pix, Colour: t.describer.Descriptor().Colour(),
	})
	features := matrix(t.Models[whole].MaskFeatures())
	w.frame.Statistics(features)
	for fold, m := range t.Models {
		if fold > 0 && m == t.Models[fold-1] {
			d.blocks[fold] = d.blocks[fold-1]
			continue
		}
		t.predictors[fold].Predict(&w.prediction, w.points)
		for i := range features.Rows {
			w.prediction.Blocks[i].SetMaskFeatures(features.Row(i))
		}
		d.blocks[fold] = pack(segment.Blocks{Layout: segment.Layout(grid), Features: features, Frame: v.frame, Window: v.window})
	}
	for i, b := range w.prediction.Blocks {
		if plain && slices.Max(d.shares.Row(i)) > 0 {
			d.novelties = append(d.novelties, b.Novelty)
		}
	}
	return d, nil
}

// sampleCells picks about so many marked cells, favouring those of the view's rarer classes.
func (d *described) sampleCells(v *view, frame *segment.Frame, count int, rng *rand.Rand) {
	const cellsPerBlock = plugins.BlockSize * plugins.BlockSize / (segment.CellSide * segment.CellSide)
	totals := classTotals([]*described{d})
	weights := classWeights(totals)
	var marked float64
	for _, total := range totals {
		marked += total * cellsPerBlock
	}
	rate := float32(float64(count) / marked / (segment.CellSide * segment.CellSide))

	layout, width := segment.Layout(v.Image.Grid()), v.Image.Width
	chances := make([]float32, layout.CellCols())
	passed := rng.Float32()
	for y := range layout.CellRows() {
		clear(chances)
		for row := range slices.Chunk(v.Labels[y*segment.CellSide*width:min((y+1)*segment.CellSide*width, len(v.Labels))], width) {
			for x, label := range row {
				if label != sample.NoClass {
					chances[x/segment.CellSide] += weights[label]
				}
			}
		}
		for x, chance := range chances {
			chance = min(chance*rate, 1)
			if passed += chance; passed < 1 {
				continue
			}
			passed--
			cell := image.Pt(x, y)
			e := perceptron.Example{Inputs: frame.AppendCell(nil, cell), Amounts: make([]float32, len(totals))}
			v.addLabels(e.Amounts, image.Rectangle{cell.Mul(segment.CellSide), cell.Add(image.Pt(1, 1)).Mul(segment.CellSide)}, 1/chance)
			d.places, d.cells = append(d.places, cell), append(d.cells, e)
		}
	}
}

// classTotals returns the area of each class in some views, in blocks.
func classTotals(views []*described) []float64 {
	totals := make([]float64, views[0].shares.Cols)
	for _, v := range views {
		for i, share := range v.shares.Data {
			totals[i%len(totals)] += float64(share)
		}
	}
	return totals
}

// classWeights go halfway to balancing the classes: they fall as the square
// root of a class's area. The mean weight of a marked pixel is 1.
func classWeights(totals []float64) []float32 {
	var area, weighted float64
	for _, total := range totals {
		area += total
		weighted += math.Sqrt(total)
	}
	weights := make([]float32, len(totals))
	for class, total := range totals {
		if total > 0 {
			weights[class] = float32(area / weighted / math.Sqrt(total))
		}
	}
	return weights
}
