package train

import (
	"streamcode/plugins"
	"streamcode/plugins/covariance"
	"streamcode/plugins/patches"
	"streamcode/plugins/sqrtdensity"
	"streamcode/riemann"
	"streamcode/train/sample"
)

// A Preset is a set of choices for the one pipeline.
type Preset struct {
	Name string

	// Extractors describe every block. ColourExtractors join them unless the
	// training pictures are grey.
	Extractors, ColourExtractors []Choice

	Augmentation Augmentation
	Blocks       int // the most that are described

	Coding riemann.Coding // without its Chart

	// ChartDim is the dimension of the learned chart, in which the nearest atoms
	// are found. Zero leaves the manifold and its tangents as they are.
	ChartDim int
	// SeesChart lets the classifiers see chart coordinates as well as codes.
	SeesChart bool
	// Context lets a block's label depend on its neighbours, and marked scenes teach a mask stage.
	Context bool
	// Whiten whitens the chart of a Euclidean rule.
	Whiten bool

	AtomsPerClass int // at most; a Euclidean rule shares MaxAtoms
	MaxAtoms      int // unless that leaves a class fewer than 8
	Rounds        int // of dictionary learning, after k-means
}

// Augmentation says which changes a model is taught to ignore.
type Augmentation = sample.Augmentation

// The augmentations, from none to most.
const (
	Plain  = sample.Plain
	Camera = sample.Camera
	Full   = sample.Full
)

// A Choice names an extractor and its settings.
type Choice struct {
	Name     string
	Settings plugins.Settings
}

// The presets.
var (
	// Paper is the method of Xie, Ho and Vemuri to the letter. They leave λ, σ
	// and the rounds open; docs/paper.md says how these were chosen.
	Paper = Preset{
		Name: "paper", Extractors: []Choice{{covariance.Name, plugins.Settings{"sigma": "1e-3"}}},
		Augmentation: Plain, Blocks: 30000,
		Coding:        riemann.Coding{Lambda: 0.3},
		AtomsPerClass: 5, MaxAtoms: riemann.MaxAtoms, Rounds: 5,
	}

	// Fast codes one small covariance over the nearest atoms.
	Fast = Preset{
		Name: "fast", Extractors: []Choice{{covariance.Name, plugins.Settings{"features": "1,I,|Ix|,|Iy|,|Ixx|,|Iyy|", "sigma": "1e-5"}}},
		Augmentation: Camera, Blocks: 60000,
		Coding:   riemann.Coding{Lambda: 0.1, Locality: 0.15, Nearest: 8, InChart: true},
		ChartDim: 24, SeesChart: true, Context: true,
		AtomsPerClass: 32, MaxAtoms: 256,
	}

	// Accurate joins covariances and densities at several scales.
	Accurate = Preset{
		Name: "accurate",
		Extractors: []Choice{
			relativeCovariance("1,C,|Ix|,|Iy|,|Ixx|,|Iyy|", "1,2"),
			relativeCovariance("1,C,|C|,edge,spot,|saddle|", "1,2"),
			relativeCovariance("C,Ix,Iy,Ixx,Iyy,Ixy", "1"),
			{Name: sqrtdensity.Name},
		},
		ColourExtractors: []Choice{relativeCovariance("1,GC,RG,BG", "4")},
		Augmentation:     Camera, Blocks: 60000,
		Coding:   riemann.Coding{Lambda: 0.1, Locality: 0.15, Nearest: 8, InChart: true},
		ChartDim: 64, SeesChart: true, Context: true,
		AtomsPerClass: 48, MaxAtoms: 400,
	}

	// Presets lists them, the default first.
	Presets = []Preset{Accurate, Fast, Paper}
)

// Flat returns the preset that codes whitened patches by one of riemann.FlatRules.
func Flat(rule riemann.Rule) Preset {
	p := Preset{
		Name: string(rule), Extractors: []Choice{{Name: patches.Name}},
		Augmentation: Plain, Blocks: 6000,
		Coding: riemann.Coding{Rule: rule}, Whiten: true,
		MaxAtoms: 256,
	}
	if rule == riemann.Lasso {
		p.Coding.Lambda = 1.0
	}
	return p
}

func relativeCovariance(features, scales string) Choice {
	return Choice{covariance.Name, plugins.Settings{"features": features, "scales": scales, "relative": "true", "sigma": "1e-5"}}
}
