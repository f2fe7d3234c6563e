// Package host finds feature plugins, runs them as child processes, and offers
// them as ordinary extractors.
//
// A [Host] resolves names to plugins. A [Plugin] supervises one program: it
// checks every answer and restarts the program when it fails. Below it, a
// connection makes the calls to one run of the program, and a process keeps
// that run from outliving the host.
package host

import (
	"context"
	"fmt"
	"sync"

	"streamcode/plugins"
)

// A Host finds extractors by name: first among the plugins that were added,
// then among the built-in extractors, and last among the installed plugins.
// It is safe for concurrent use.
type Host struct {
	ctx      context.Context
	builtins map[string]plugins.Factory
	options  Options

	mu      sync.Mutex
	running map[string]*Plugin
}

// New returns a host whose plugins stop when ctx is done.
func New(ctx context.Context, builtins map[string]plugins.Factory, options Options) *Host {
	return &Host{ctx: ctx, builtins: builtins, options: options, running: map[string]*Plugin{}}
}

// Add starts program, and lets it serve the name that it declares.
func (h *Host) Add(program Program) (name string, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	p, err := Start(h.ctx, program, h.options)
	if err != nil {
		return "", err
	}
	name = p.Spec().Name
	if other := h.running[name]; other != nil {
		p.Close()
		return "", fmt.Errorf("the plugins %s and %s are both named %q: give only one", other.program.Path, program.Path, name)
	}
	h.running[name] = p
	return name, nil
}

// Find is a [plugins.Finder].
func (h *Host) Find(name string, settings plugins.Settings) (plugins.Extractor, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if p := h.running[name]; p != nil {
		return p.New(settings)
	}
	if factory := h.builtins[name]; factory != nil {
		return factory(settings)
	}
	path, ok := Installed()[name]
	if !ok {
		return nil, fmt.Errorf("no extractor named %q is built in or installed: give its plugin with --plugin PATH, or put %s in %s or on PATH",
			name, Prefix+name, Folder())
	}
	p, err := StartInstalled(h.ctx, name, path, h.options)
	if err != nil {
		return nil, err
	}
	h.running[name] = p
	return p.New(settings)
}

// Close stops the plugins.
func (h *Host) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, p := range h.running {
		p.Close()
	}
}
