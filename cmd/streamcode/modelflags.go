package main

import (
	"github.com/spf13/cobra"

	"streamcode/cmd/streamcode/internal/sources"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/points"
)

// modelFlags are the flags of every command that runs a model.
type modelFlags struct {
	extractorFlags
	path          string
	threshold     float64
	noUnknown     bool
	bits, maxSide int
	tolerance     toleranceFlags

	needsMasks, codesOnly bool // set by the command; see pipeline.Options
}

func (f *modelFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&f.path, "model", "m", "", "the model `FILE` (default: the embedded one)")
	flags.Float64Var(&f.threshold, "threshold", 1, "the novelty above which a block or frame is unknown; it divides a detector's scores")
	flags.BoolVar(&f.noUnknown, "no-unknown", false, "always give the best class")
	flags.IntVar(&f.maxSide, "max-side", -1, "reduce pictures, and video if the model does, to `PIXELS` a side; 0 never does, -1 follows the model")
	registerBits(cmd, &f.bits)
	f.extractorFlags.register(cmd)
	f.tolerance.register(cmd)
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
	threshold = f.threshold
	if f.noUnknown {
		threshold = pipeline.NoUnknown
	}
	if m, err = loadModel(f.path); err != nil {
		return nil, 0, err
	}
	m, err = f.tolerance.adjust(m)
	return m, threshold, err
}

// loadForPictures is like load, but refuses a model of points.
func (f *modelFlags) loadForPictures() (m *models.Model, threshold float64, err error) {
	m, threshold, err = f.load()
	if err == nil && points.IsModel(m) {
		return nil, 0, errPointModel
	}
	return m, threshold, err
}

// labeller loads a model of pictures, and its extractors.
func (f *modelFlags) labeller(a *app, framing framingFlags) (*pipeline.Labeller, error) {
	m, threshold, err := f.loadForPictures()
	if err != nil {
		return nil, err
	}
	preprocessing, err := framing.apply(f.limit(m.Preprocessing))
	if err != nil {
		return nil, err
	}
	find, _, err := f.finder(a)
	if err != nil {
		return nil, err
	}
	return pipeline.NewLabeller(m, pipeline.Options{
		Threshold: threshold, Preprocessing: &preprocessing, Find: find, Masks: f.needsMasks, CodesOnly: f.codesOnly,
	})
}

// limit returns p with the size limit that --max-side gives, if it gives one.
func (f *modelFlags) limit(p models.Preprocessing) models.Preprocessing {
	if f.maxSide >= 0 && f.maxSide != p.MaxSide {
		p.MaxSide, p.MinSide = f.maxSide, 0
	}
	return p
}

// reading returns how frames are to be read for a labeller.
func (f *modelFlags) reading(l *pipeline.Labeller) media.Options {
	return media.Options{Colour: l.Model().Descriptor.Colour(), Bits: f.bits, Preprocessing: l.Preprocessing()}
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
	return m, func(sinks ...pipeline.Sink) error {
		return sources.RunArrays(a.ctx, paths, m, threshold, append(sinks, pipeline.SinkFunc(a.noteFailure))...)
	}, nil
}

// loadModel returns the embedded model if path is empty.
func loadModel(path string) (*models.Model, error) {
	if path == "" {
		return models.Embedded()
	}
	return models.Load(path)
}
