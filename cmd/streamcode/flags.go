package main

import (
	"github.com/spf13/cobra"

	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/points"
	"streamcode/train/folder"
)

// modelFlags are the flags of every command that runs a model.
type modelFlags struct {
	extractorFlags
	path          string
	threshold     float64
	noUnknown     bool
	bits, maxSide int
}

func (f *modelFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&f.path, "model", "m", "", "the model `FILE` (default: the embedded one)")
	flags.Float64Var(&f.threshold, "threshold", 1, "the novelty above which a block or frame is unknown")
	flags.BoolVar(&f.noUnknown, "no-unknown", false, "always give the best class")
	flags.IntVar(&f.maxSide, "max-side", -1, "reduce pictures, and video if the model does, to `PIXELS` a side; 0 never does, -1 follows the model")
	registerBits(cmd, &f.bits)
	f.extractorFlags.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("threshold", "no-unknown")
}

func registerBits(cmd *cobra.Command, bits *int) {
	cmd.Flags().IntVar(bits, "bits", 0, "the depth of the data in 16-bit pictures that declare none (default: 12 if it fits, else 16)")
}

func checkBits(bits int) error {
	if bits != 0 && (bits < 8 || bits > 16) {
		return usagef("--bits is 8 to 16, not %d", bits)
	}
	return nil
}

// load returns the model, and the threshold for unknown.
func (f *modelFlags) load() (m *models.Model, threshold float64, err error) {
	if !(f.threshold > 0) {
		return nil, 0, usagef("--threshold must be positive")
	}
	if err := checkBits(f.bits); err != nil {
		return nil, 0, err
	}
	if threshold = f.threshold; f.noUnknown {
		threshold = pipeline.NoUnknown
	}
	m, err = loadModel(f.path)
	return m, threshold, err
}

// labeller loads a model of pictures, and its extractors.
func (f *modelFlags) labeller(a *app) (*pipeline.Labeller, error) {
	m, threshold, err := f.load()
	if err != nil {
		return nil, err
	}
	if points.IsModel(m) {
		return nil, errPointModel
	}
	find, _, err := f.finder(a)
	if err != nil {
		return nil, err
	}
	return pipeline.NewLabeller(m, pipeline.Options{Threshold: threshold, Find: find})
}

// reading returns how frames are to be read for m.
func (f *modelFlags) reading(m *models.Model) folder.Options {
	o := folder.Options{Options: media.Options{Colour: m.Descriptor.Colour(), Bits: f.bits, MaxSide: f.maxSide}, ReduceVideo: m.ReducesVideo}
	if f.maxSide < 0 {
		o.MaxSide = m.MaxSide
	}
	return o
}

// A runner sends the frames of a command's sources to sinks.
type runner func(sinks ...pipeline.Sink) error

// arrays loads a model of points, and returns the runner for sources that are .npy arrays.
func (f *modelFlags) arrays(a *app, paths []string) (*models.Model, runner, error) {
	m, threshold, err := f.load()
	if err != nil {
		return nil, nil, err
	}
	if !points.IsModel(m) {
		return nil, nil, usagef("a .npy array needs a --model that was trained on one")
	}
	labeller, err := points.NewLabeller(m, threshold)
	return m, func(sinks ...pipeline.Sink) error {
		return labeller.RunFiles(a.ctx, paths, append(sinks, pipeline.SinkFunc(a.noteFailure))...)
	}, err
}

// loadModel returns the embedded model if path is empty.
func loadModel(path string) (*models.Model, error) {
	if path == "" {
		return models.Embedded()
	}
	return models.Load(path)
}
