package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/plugins"
	"streamcode/points"
	"streamcode/riemann"
	"streamcode/train"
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
	f.extractorFlags.register(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&f.path, "model", "m", "", "the model `FILE` (default: the embedded one)")
	flags.Float64Var(&f.threshold, "threshold", 1, "the novelty above which a block or frame is unknown")
	flags.BoolVar(&f.noUnknown, "no-unknown", false, "always give the best class")
	flags.IntVar(&f.maxSide, "max-side", -1, "reduce pictures to this many `PIXELS` a side; 0 never does, -1 follows the model")
	registerBits(cmd, &f.bits)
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

// labeller loads a model of pictures and its extractors. The caller releases them.
func (f *modelFlags) labeller(ctx context.Context, a *app) (l *pipeline.Labeller, release func(), err error) {
	m, threshold, err := f.load()
	if err != nil {
		return nil, nil, err
	}
	if points.IsModel(m) {
		return nil, nil, errPointModel
	}
	options := pipeline.Options{Threshold: threshold}
	if options.Find, release, err = f.finder(ctx, a); err != nil {
		return nil, nil, err
	}
	if l, err = pipeline.NewLabeller(m, options); err != nil {
		release()
	}
	return l, release, err
}

// reading returns how frames are to be read for m.
func (f *modelFlags) reading(m *models.Model) media.Options {
	o := media.Options{Colour: m.Descriptor.Colour(), Bits: f.bits, MaxSide: f.maxSide}
	if f.maxSide < 0 {
		o.MaxSide = m.MaxSide
	}
	return o
}

// loadModel returns the embedded model if path is empty.
func loadModel(path string) (*models.Model, error) {
	if path == "" {
		return models.Embedded()
	}
	return models.Load(path)
}

// recipeFlags are the flags that change a preset.
type recipeFlags struct {
	extractors      []string
	coder           string // only train has this flag
	augment, whiten bool
	atoms           int
	seed            uint64
}

func (f *recipeFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.extractors, "extractor", nil, "use `NAME[:key=value;...]` in place of the preset's extractors; repeat to join several")
	flags.BoolVar(&f.whiten, "whiten", true, "whiten the points that kmeans, kmeans-triangle or lasso codes")
	flags.BoolVar(&f.augment, "augment", false, "also teach any rotation, scale and motion blur")
	flags.IntVar(&f.atoms, "atoms", 0, "the size of the dictionary, with at most one atom for two examples (default: the preset chooses)")
	flags.Uint64Var(&f.seed, "seed", 0, "the same seed gives the same result")
}

// options returns the training options for a preset.
func (f *recipeFlags) options(preset train.Preset) (train.Options, error) {
	o := train.Options{Preset: preset, Seed: f.seed, Atoms: f.atoms}
	if f.atoms < 0 || f.atoms > riemann.MaxAtoms {
		return o, usagef("--atoms is 1 to %d, not %d", riemann.MaxAtoms, f.atoms)
	}
	if rule := riemann.Rule(f.coder); rule != riemann.Affine {
		if !slices.Contains(riemann.FlatRules, rule) {
			return o, usagef("--coder is one of %v, not %q", riemann.FlatRules, f.coder)
		}
		o.Preset = train.Flat(rule)
		o.Augmentation = preset.Augmentation
	}
	o.Whiten = f.whiten
	if f.augment {
		o.Augmentation = train.Full
	}
	return withExtractors(o, f.extractors)
}

// withExtractors replaces o's extractors by those given as NAME[:SETTINGS], if there are any.
func withExtractors(o train.Options, texts []string) (train.Options, error) {
	if len(texts) > 0 {
		o.Extractors, o.ColourExtractors = nil, nil
	}
	for _, text := range texts {
		name, list, _ := strings.Cut(text, ":")
		settings, err := plugins.ParseSettings(list)
		if err != nil {
			return o, usageError{err}
		}
		o.Extractors = append(o.Extractors, train.Choice{Name: name, Settings: settings})
	}
	return o, nil
}

func findPreset(name string) (train.Preset, error) {
	var names []string
	for _, p := range train.Presets {
		if p.Name == name {
			return p, nil
		}
		names = append(names, p.Name)
	}
	return train.Preset{}, usagef("there is no preset %q; choose from %s", name, strings.Join(names, ", "))
}
