package main

import (
	"sync"
	"time"

	"github.com/spf13/cobra"

	"streamcode/pipeline"
	"streamcode/plugins"
	"streamcode/plugins/host"
)

// timeoutFlag is the flag of every command that may start a plugin.
type timeoutFlag struct{ pluginTimeout time.Duration }

func (f *timeoutFlag) register(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&f.pluginTimeout, "plugin-timeout", host.DefaultTimeout, "how long a plugin may take over a 1080p frame")
}

func (f *timeoutFlag) hostOptions(a *app) (host.Options, error) {
	if f.pluginTimeout <= 0 || f.pluginTimeout > time.Hour {
		return host.Options{}, usagef("--plugin-timeout is above 0 and at most 1h, not %v", f.pluginTimeout)
	}
	return host.Options{Timeout: f.pluginTimeout, Log: a.log}, nil
}

// extractorFlags are the flags of every command that extracts.
type extractorFlags struct {
	timeoutFlag
	programs []string
}

func (f *extractorFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.programs, "plugin", nil, "run the plugin at `PATH[@sha256:SUM]` for the extractor of its name; may be repeated")
	f.timeoutFlag.register(cmd)
}

// finder starts the plugins, for as long as the command runs. It returns where
// extractors come from, and the plugins' names that no built-in has.
func (f *extractorFlags) finder(a *app) (find plugins.Finder, novel []string, err error) {
	options, err := f.hostOptions(a)
	if err != nil {
		return nil, nil, err
	}
	h := host.New(a.ctx, pipeline.Builtins, options)
	a.cleanups = append(a.cleanups, h.Close)
	var unused sync.Map
	for _, text := range f.programs {
		program, err := host.ParseProgram(text)
		if err != nil {
			return nil, nil, usageError{err}
		}
		name, err := h.Add(program)
		if err != nil {
			return nil, nil, err
		}
		unused.Store(name, text)
		if pipeline.Builtins[name] == nil {
			novel = append(novel, name)
		}
	}
	a.cleanups = append(a.cleanups, func() {
		for name, path := range unused.Range {
			a.log.Warn().Msgf("the plugin %s was not used: only a model trained with --extractor %s uses it", path, name)
		}
	})
	return func(name string, settings plugins.Settings) (plugins.Extractor, error) {
		unused.Delete(name)
		return h.Find(name, settings)
	}, novel, nil
}
