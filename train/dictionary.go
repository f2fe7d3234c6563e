package train

import (
	"context"
	"math/rand/v2"
	"reflect"
	"slices"

	"streamcode/internal/linalg"
	"streamcode/internal/parallel"
	"streamcode/riemann"
	"streamcode/train/sample"
)

// A dictionary is a list of atoms, with what is known of each.
type dictionary struct {
	atoms      []float64
	classes    []int     // from which each atom came; nil if the classes share them
	leastRadii []float32 // that the first atoms had in an earlier model
}

// A dictionaryStage places atoms among some crops of a sample.
type dictionaryStage func(ctx context.Context, t *tangents, crops sample.Crops, chart *riemann.Chart) (dictionary, error)

// clusterClasses clusters each class in the chart, and makes an atom of each
// cluster's mean. A class gets size atoms or, if total is positive, its share of that.
func clusterClasses(size, total int, seed uint64) dictionaryStage {
	const (
		pointsPerAtom = 100 // are enough to place it
		minCluster    = 4   // on average; an atom for each point would flatter the training blocks
		lloydRounds   = 10
	)
	return func(ctx context.Context, t *tangents, crops sample.Crops, chart *riemann.Chart) (d dictionary, err error) {
		byClass := crops.ByClass(len(t.Classes))
		atoms := make([][]float64, len(byClass))
		err = parallel.For(ctx, len(atoms), func(class int) error {
			rows := t.choose(byClass[class], pointsPerAtom*size).rows
			n, coordinates := len(rows)/t.dim, rows
			if n == 0 {
				return nil
			}
			if chart != nil && chart.Projection != nil {
				coordinates = linalg.Products(rows, chart.Projection, t.dim)
			}
			k := min(size, n/minCluster)
			if total > 0 {
				k = min((total+class)/len(atoms), n/2)
			}
			rng := rand.New(rand.NewPCG(seed, uint64(class)))
			_, clusters := riemann.KMeans(coordinates, len(coordinates)/n, max(1, k), lloydRounds, rng)
			atoms[class] = t.exp(riemann.Centroids(rows, t.dim, clusters))
			return nil
		})
		d.atoms = slices.Concat(atoms...)
		for class := range atoms {
			d.classes = append(d.classes, slices.Repeat([]int{class}, len(atoms[class])/t.size)...)
		}
		return d, err
	}
}

// A refineStage moves the atoms of d, so that they code some crops of a sample better.
type refineStage func(ctx context.Context, d riemann.Dictionary, c riemann.Coding, t *tangents, crops sample.Crops) error

// learnInRounds runs so many rounds of the paper's dictionary learning.
func learnInRounds(rounds int) refineStage {
	const maxPoints = 2000
	return func(ctx context.Context, d riemann.Dictionary, c riemann.Coding, t *tangents, crops sample.Crops) error {
		learner := riemann.NewLearner(d, c, slices.Concat(t.choosePoints(crops, maxPoints)...))
		for range rounds {
			if _, err := learner.Round(ctx); err != nil {
				return err
			}
		}
		return nil
	}
}

// onlineBatch is the points in one update of learnOnline.
const onlineBatch = 128

// learnOnline runs one pass of online learning over so many points.
func learnOnline(numPoints int, seed uint64) refineStage {
	const experience = 20 // the points that each atom is taken to have seen already
	return func(ctx context.Context, d riemann.Dictionary, c riemann.Coding, t *tangents, crops sample.Crops) error {
		points := t.choosePoints(crops, numPoints)
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(points), reflect.Swapper(points))
		learner := riemann.NewOnline(d, c, experience)
		for batch := range slices.Chunk(points, onlineBatch) {
			if _, err := learner.Update(ctx, slices.Concat(batch...)); err != nil {
				return err
			}
		}
		return nil
	}
}
