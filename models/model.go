// Package models defines a trained model, its file, and the one predictor that
// applies it. It works on points of a manifold, and never sees a pixel.
//
// # From points to a label
//
// A [Descriptor] names the extractors whose points describe a block. A
// [Predictor] codes each block's points over the model's [Codebook]. Then the
// [BlockClassifier] scores every class, and [Novelty] measures how unlike the
// training data the block is. [Model.Judge] sums a frame's blocks up in one label.
// Labelling, training and package points all take this path.
//
// The other parts need pixels, so package pipeline applies them: [Preprocessing]
// before that path, [Smoothness] to featureless blocks, and after it a [MaskStage]
// or, in a model of one class, a [Detector].
//
// # The file
//
// A model file is a zip of a JSON manifest and NumPy arrays, so numpy.load opens
// it too. Each part of a [Model] has a section of the manifest, and arrays of its
// own. Older versions are migrated as they are read. A file names its
// extractors, and never a program to run.
package models

import "streamcode/riemann"

// Unknown is the label for what a model was not taught. No class has this name.
const Unknown = "unknown"

// A Model turns a block's descriptor into a sparse code, and that into a label.
type Model struct {
	Preset     string     `json:"preset"`
	Classes    []string   `json:"classes"`
	Descriptor Descriptor `json:"extractors"`
	Preprocessing
	Tolerance Tolerance `json:"tolerance,omitzero"`
	Card      Card      `json:"card"`

	// Context says that a block's label may depend on its neighbours.
	Context bool `json:"context,omitempty"`

	// The parts, in the order in which they are used. A pointer may be nil.
	Codebook   Codebook          `json:"codebook"`
	Block      BlockClassifier   `json:"block_classifier"`
	Novelty    Novelty           `json:"novelty"`
	Smoothness Smoothness        `json:"smoothness,omitempty"`
	Frame      FrameRule         `json:"frame_rule"`
	Kernel     *KernelClassifier `json:"kernel_classifier,omitempty"`
	Detector   *Detector         `json:"detector,omitempty"`
	Masks      *MaskStage        `json:"masks,omitempty"`
	Rejection  *Rejection        `json:"rejection,omitempty"`

	version1Fingerprint string // if it was read from such a file
}

// parts lists the parts that m has. Each may rely on those before it.
func (m *Model) parts() []part {
	parts := []part{m.Descriptor, &m.Codebook, &m.Block, &m.Novelty, &m.Frame}
	if m.Smoothness != nil {
		parts = append(parts, m.Smoothness)
	}
	if m.Kernel != nil {
		parts = append(parts, m.Kernel)
	}
	if m.Detector != nil {
		parts = append(parts, m.Detector)
	}
	if m.Masks != nil {
		parts = append(parts, m.Masks)
	}
	if m.Rejection != nil {
		parts = append(parts, m.Rejection)
	}
	return parts
}

// Dictionary returns the model's atoms on their manifold.
func (m *Model) Dictionary() riemann.Dictionary {
	return riemann.Dictionary{Manifold: m.Descriptor.Manifold(), Atoms: m.Codebook.Atoms}
}

// Coding returns how the model codes a point.
func (m *Model) Coding() riemann.Coding {
	c := &m.Codebook
	return riemann.Coding{
		Rule: c.Rule, Lambda: c.Lambda, Locality: c.Locality, Nearest: c.Nearest,
		InChart: c.InChart, AtOrigin: c.AtOrigin, Chart: c.Chart,
		Pool: m.Descriptor.Samples(), KeepTangents: m.Kernel != nil,
	}
}
