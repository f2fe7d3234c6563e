package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"streamcode/plugins"
)

// Options say how plugins are run. The zero value is ready for use.
type Options struct {
	// Timeout is the time allowed for a frame of up to 1920×1080 pixels. Larger
	// frames get a multiple, and starting gets three times as much.
	// The default is DefaultTimeout.
	Timeout time.Duration
	// Log receives what plugins print, and their restarts. The default is silent.
	Log zerolog.Logger
	// NoSharedMemory sends frames through the socket.
	NoSharedMemory bool
}

// DefaultTimeout is the default of Options.Timeout.
const DefaultTimeout = 10 * time.Second

const (
	timedPixels = 1920 * 1080
	startFactor = 3
)

var errClosed = errors.New("it was closed")

// A Plugin supervises one program. Its methods may be called from several goroutines at once.
type Plugin struct {
	ctx     context.Context
	stop    context.CancelCauseFunc
	program Program
	path    string // absolute, so that it is never looked up
	options Options
	spec    plugins.Spec
	slots   chan int    // those not in use by a call
	proven  atomic.Bool // it has described a frame, and not failed to start since

	// Calls hold mu for reading. Replacing conn, or calling alone, takes it all.
	mu             sync.RWMutex
	conn           *connection // nil between runs
	deaths, faults backoff     // of the process, and in its answers
	cause          error       // of the last death
	declared       sync.Map    // by settings: the *extractor whose Spec every run must repeat
}

// Start runs program until ctx is done or the plugin is closed.
func Start(ctx context.Context, program Program, options Options) (*Plugin, error) {
	path, err := filepath.Abs(program.Path)
	if err != nil {
		return nil, err
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	options.Log = options.Log.With().Str("plugin", filepath.Base(path)).Logger().
		Sample(zerolog.LevelSampler{InfoSampler: &zerolog.BurstSampler{Burst: 100, Period: 10 * time.Second}})
	p := &Plugin{program: program, path: path, options: options, slots: make(chan int, runtime.GOMAXPROCS(0))}
	p.ctx, p.stop = context.WithCancelCause(ctx)
	for slot := range cap(p.slots) {
		p.slots <- slot
	}
	if err := p.start(); err != nil {
		p.Close()
		return nil, p.named(err)
	}
	p.spec = p.conn.spec
	return p, nil
}

// Spec returns what the plugin declares under its default settings.
func (p *Plugin) Spec() plugins.Spec { return p.spec }

// SharesMemory reports whether frames reach the running process through shared memory.
func (p *Plugin) SharesMemory() bool {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.conn != nil && p.conn.shared
}

// New is a [plugins.Factory]. All its extractors share the one process, and
// give valid points or an error that names the plugin and the cause.
func (p *Plugin) New(settings plugins.Settings) (plugins.Extractor, error) {
	return p.newExtractor(nil, settings)
}

func (p *Plugin) newExtractor(network []byte, settings plugins.Settings) (plugins.Extractor, error) {
	e := &extractor{plugin: p, network: network}
	err := p.supervise(func(c *connection) (err error) {
		if e.spec, err = c.describe(network, settings); err == nil {
			p.declared.Store(e.spec.Settings.String(), e)
		}
		return err
	})
	if err != nil {
		return nil, p.named(err)
	}
	for name := range settings {
		if _, ok := e.spec.Settings[name]; !ok {
			return nil, p.named(fmt.Errorf("there is no setting %q; the settings and their defaults are: %v", name, p.spec.Settings))
		}
	}
	return e, nil
}

// Close kills the plugin and waits for it to end. Calls that are under way fail.
func (p *Plugin) Close() {
	p.stop(errClosed)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.disconnect()
}

func (p *Plugin) named(err error) error {
	return fmt.Errorf("plugin %s: %w", p.program.Path, err)
}

// An extractor is a [plugins.NetworkRunner], though most plugins refuse a network.
type extractor struct {
	plugin  *Plugin
	spec    plugins.Spec
	network []byte
}

func (e *extractor) Spec() plugins.Spec { return e.spec }

func (e *extractor) Network() []byte { return e.network }

func (e *extractor) WithNetwork(network []byte, settings plugins.Settings) (plugins.Extractor, error) {
	all := plugins.Settings{}
	maps.Copy(all, settings)
	all[plugins.NetworkSetting] = plugins.Checksum(network)
	return e.plugin.newExtractor(network, all)
}

func (e *extractor) Extract(dst []float32, img *plugins.Image) error {
	p := e.plugin
	slot := <-p.slots
	defer func() { p.slots <- slot }()
	if err := p.supervise(func(c *connection) error { return c.extract(dst, img, e.spec, slot) }); err != nil {
		return p.named(err)
	}
	p.proven.Store(true)
	return nil
}
