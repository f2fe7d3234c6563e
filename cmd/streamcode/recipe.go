package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"streamcode/evaluate"
	"streamcode/plugins"
	"streamcode/riemann"
	"streamcode/train"
)

// recipeFlags are the flags that change a preset.
type recipeFlags struct {
	extractors      []string
	network         string
	augment, whiten bool
	atoms           int
	seed            uint64
}

func (f *recipeFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.extractors, "extractor", nil, "use `NAME[:key=value;...]` in place of the preset's extractors; repeat to join several")
	flags.StringVar(&f.network, "network", "", "also use the features of a pretrained network: `FILE.onnx[:mean=M;std=S;layers=A,B]`")
	flags.BoolVar(&f.whiten, "whiten", true, "whiten the points that kmeans, kmeans-triangle or lasso codes")
	flags.BoolVar(&f.augment, "augment", false, "also teach any rotation, scale and motion blur")
	flags.IntVar(&f.atoms, "atoms", 0, "the size of the dictionary, with at most one atom for two examples (default: the preset chooses)")
	flags.Uint64Var(&f.seed, "seed", 0, "the same seed gives the same result")
}

// recipe starts the plugins. Without --extractor, those that no built-in is named like replace a preset's extractors.
func (f *recipeFlags) recipe(a *app, from *extractorFlags) (evaluate.Recipe, error) {
	if f.atoms < 0 || f.atoms > riemann.MaxAtoms {
		return nil, usagef("--atoms is 1 to %d, not %d", riemann.MaxAtoms, f.atoms)
	}
	find, texts, err := from.finder(a)
	if err != nil {
		return nil, err
	}
	network, err := f.loadNetwork(find)
	if err != nil {
		return nil, err
	}
	// The plugin for networks replaces no extractor.
	texts = slices.DeleteFunc(texts, func(name string) bool { return name == plugins.NetworkExtractor })
	if len(f.extractors) > 0 {
		texts = f.extractors
	}
	var choices []train.Choice
	for _, text := range texts {
		name, list, _ := strings.Cut(text, ":")
		settings, err := plugins.ParseSettings(list)
		if err != nil {
			return nil, usageError{err}
		}
		choices = append(choices, train.Choice{Name: name, Settings: settings})
	}
	return func(preset train.Preset) train.Options {
		preset.Whiten = f.whiten
		if f.augment {
			preset.Augmentation = train.Full
		}
		if choices != nil {
			preset.Extractors, preset.ColourExtractors = choices, nil
		}
		return train.Options{Preset: preset, Network: network, Seed: f.seed, Atoms: f.atoms, Find: find, Skipped: a.failItem}
	}, nil
}

// findPreset returns the named preset or, if coder is set, that coder's, with the same augmentation.
func findPreset(name, coder string) (train.Preset, error) {
	i := slices.IndexFunc(train.Presets, func(p train.Preset) bool { return p.Name == name })
	switch rule := riemann.Rule(coder); {
	case i < 0:
		return train.Preset{}, usagef("there is no preset %q; choose from accurate, fast, paper", name)
	case rule == riemann.Affine:
		return train.Presets[i], nil
	case slices.Contains(riemann.FlatRules, rule):
		preset := train.Flat(rule)
		preset.Augmentation = train.Presets[i].Augmentation
		return preset, nil
	}
	return train.Preset{}, usagef("--coder is one of %v, not %q", riemann.FlatRules, coder)
}
