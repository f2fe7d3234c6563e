package train

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas/blas32"

	"streamcode/internal/linalg"
	"streamcode/plugins/patches"
	"streamcode/riemann"
)

// Flat returns the preset that codes whitened patches by one of riemann.FlatRules.
func Flat(rule riemann.Rule) Preset {
	p := Preset{
		Name: string(rule), Extractors: []Choice{{Name: patches.Name}},
		Augmentation: Plain, Blocks: 6000,
		Coding: riemann.Coding{Rule: rule}, Whiten: true,
		AtomsPerClass: []int{1}, MaxAtoms: 256,
	}
	if rule == riemann.Lasso {
		p.Coding.Lambda = 1.0
	}
	return p
}

// learnFlat learns the chart of a Euclidean rule, and atoms that all classes share.
func (t *fit) learnFlat(ctx context.Context, o *Options) error {
	const maxPoints = 30000
	floor := 0.1
	if !o.Whiten {
		floor = 1e6 // which swamps the covariance, and leaves a multiple of the identity
	}
	points, _ := t.pick(forBlocks(t.learn), maxPoints)
	tangents := t.rows(points)
	forward, inverse, err := riemann.Whitening(tangents, t.dim, floor)
	if err != nil {
		return err
	}
	// Coordinates get a mean square of 1, so that λ means the same for any data.
	coordinates := linalg.Products(tangents, forward, t.dim)
	if size := blas32.Nrm2(linalg.Vector(coordinates)) / float32(math.Sqrt(float64(len(coordinates)))); size > 0 {
		blas32.Scal(1/size, linalg.Vector(coordinates))
		blas32.Scal(1/size, linalg.Vector(forward))
		blas32.Scal(size, linalg.Vector(inverse))
	}
	atoms, err := o.Coding.LearnFlat(ctx, coordinates, t.dim, cmp.Or(o.Atoms, o.MaxAtoms), rand.New(rand.NewPCG(o.Seed, 0)))
	if err != nil {
		return err
	}
	m := t.model
	m.Chart, m.Atoms = &riemann.Chart{Origin: t.origin, Projection: forward}, make([]float64, len(atoms)/t.dim*t.size)
	t.descriptor.Manifold().Exp(m.Atoms, t.origin, riemann.Convert[float64](linalg.Products(atoms, inverse, t.dim)))
	m.Atoms = rounded(m.Atoms)
	return nil
}
