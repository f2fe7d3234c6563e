// Package models defines a trained model and its file, and holds the embedded one.
//
// A model file is a zip of a JSON manifest and NumPy arrays, so numpy.load
// opens it too. It names its extractors, and never a program to run.
package models

import (
	"streamcode/classifier"
	"streamcode/riemann"
)

// Unknown is the label for what a model was not taught. No class has this name.
const Unknown = "unknown"

// A Model turns a block's descriptor into a sparse code, and that into a label.
type Model struct {
	Preset     string     `json:"preset"`
	Classes    []string   `json:"classes"`
	Descriptor Descriptor `json:"extractors"`

	// MaxSide is the longer side to which still pictures are reduced, if they
	// exceed it, to be seen at the scale of the training pictures. Zero is no limit.
	MaxSide int `json:"max_side,omitempty"`
	// ReducesVideo says that the frames of videos and cameras are reduced so too.
	ReducesVideo bool `json:"reduces_video,omitempty"`

	// The settings of a riemann.Coding.
	Rule     riemann.Rule `json:"coder,omitempty"`
	Lambda   float64      `json:"lambda"`
	Locality float64      `json:"locality"`
	Nearest  int          `json:"nearest"`

	// SeesChart says that the classifiers see a block's chart coordinates as well as its code.
	SeesChart bool `json:"sees_chart"`

	// Sharpness turns scores into chances, for one block and for a pool of them.
	BlockSharpness float64 `json:"block_sharpness"`
	FrameSharpness float64 `json:"frame_sharpness"`

	// Spreads holds, for each class, the Pool.Spread above which a frame that
	// looks like the class on average is taken for a mixture of surfaces.
	Spreads []float64 `json:"spreads"`

	Novelty Novelty `json:"novelty"`
	Card    Card    `json:"card"`

	Atoms []float64          `json:"-"`
	Chart *riemann.Chart     `json:"-"` // nil where neither the coder nor the classifiers need one
	Block *classifier.Linear `json:"-"`
	Frame *FrameClassifier   `json:"-"` // nil where Block labels frames too
}

// Dictionary returns the model's atoms on their manifold.
func (m *Model) Dictionary() riemann.Dictionary {
	return riemann.Dictionary{Manifold: m.Descriptor.Manifold(), Atoms: m.Atoms}
}

// Coding returns how the model codes a point.
func (m *Model) Coding() riemann.Coding {
	return riemann.Coding{
		Rule: m.Rule, Pool: m.Descriptor.Samples(), Lambda: m.Lambda, Locality: m.Locality, Nearest: m.Nearest,
		Chart: m.Chart, KeepTangents: m.Frame != nil,
	}
}

// Card tells users what a model was taught, and how well.
type Card struct {
	Description string   `json:"description,omitempty"`
	Credits     []string `json:"credits,omitempty"`
	Seed        uint64   `json:"seed"`
	Augmented   bool     `json:"augmented"` // by any rotation, scale and motion blur
	Pictures    []int    `json:"pictures"`  // trained on, for each class
	Cost        float64  `json:"cost"`      // the SVM's
	HeldOut     *HeldOut `json:"held_out,omitempty"`
}

// HeldOut is a model's score on data that the scored model did not see.
type HeldOut struct {
	On         string      `json:"on"`       // what was held out, in words
	Count      int         `json:"count"`    // of pictures or parts of pictures
	Pictures   float64     `json:"pictures"` // per cent right
	Blocks     float64     `json:"blocks"`   // per cent right
	Confusions []Confusion `json:"confusions,omitempty"`
}

// OnPoints is HeldOut.On for a model of points, which has no blocks to tell of.
const OnPoints = "points"

// Confusion says what share of one class's blocks, in per cent, was taken for another.
type Confusion struct {
	Class    string  `json:"class"`
	TakenFor string  `json:"taken_for"`
	Share    float64 `json:"share"`
}
