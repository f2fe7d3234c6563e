package main

import (
	"context"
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
	novel    []string // the names that they declare and no built-in has, once finder has run
}

func (f *extractorFlags) register(cmd *cobra.Command) {
	f.timeoutFlag.register(cmd)
	cmd.Flags().StringArrayVar(&f.programs, "plugin", nil, "run the plugin at `PATH[@sha256:SUM]` for the extractor of its name; may be repeated")
}

// finder returns where extractors come from, and the function that releases them.
func (f *extractorFlags) finder(ctx context.Context, a *app) (find plugins.Finder, release func(), err error) {
	options, err := f.hostOptions(a)
	if err != nil {
		return nil, nil, err
	}
	h := host.New(ctx, pipeline.Builtins, options)
	var unused sync.Map
	for _, text := range f.programs {
		name, err := addPlugin(h, text)
		if err != nil {
			h.Close()
			return nil, nil, err
		}
		unused.Store(name, text)
		if pipeline.Builtins[name] == nil {
			f.novel = append(f.novel, name)
		}
	}
	find = func(name string, settings plugins.Settings) (plugins.Extractor, error) {
		unused.Delete(name)
		return h.Find(name, settings)
	}
	return find, func() {
		h.Close()
		for name, path := range unused.Range {
			a.log.Warn().Msgf("the plugin %s was not used: only a model trained with --extractor %s uses it", path, name)
		}
	}, nil
}

func addPlugin(h *host.Host, text string) (name string, err error) {
	program, err := host.ParseProgram(text)
	if err != nil {
		return "", usageError{err}
	}
	return h.Add(program)
}
