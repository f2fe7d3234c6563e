package host

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync/atomic"
	"time"
)

const (
	firstPause = 10 * time.Millisecond
	lastPause  = time.Second
	// maxWaitedDeaths is the number of deaths in a row for which calls wait out the pause
	// of an unproven plugin. After that they fail at once, so that a hopeless run ends.
	maxWaitedDeaths = 8
)

// A backoff doubles a pause with each failure in a row.
type backoff struct {
	failures atomic.Int32
	until    time.Time
}

func (b *backoff) fail() {
	b.until = time.Now().Add(min(firstPause<<min(b.failures.Add(1)-1, 20), lastPause))
}

// supervise makes a call on a live process, and deals with its failure.
func (p *Plugin) supervise(call func(*connection) error) error {
	c, err := p.callShared(call)
	if errors.As(err, new(interrupted)) {
		err = p.retryAlone(call, c, err)
	}
	switch {
	case err == nil:
		p.deaths.failures.Store(0)
		p.faults.failures.Store(0)
	case errors.As(err, new(invalid)):
		p.deaths.failures.Store(0)
		p.replace(c, err)
	}
	return err
}

// callShared makes a call beside any others, and returns the connection that it used.
func (p *Plugin) callShared(call func(*connection) error) (*connection, error) {
	p.mu.RLock()
	if p.alive() {
		defer p.mu.RUnlock()
	} else {
		p.mu.RUnlock()
		p.mu.Lock()
		defer p.mu.Unlock()
		if err := p.restartIfDead(); err != nil {
			return nil, errors.New(err.Error()) // it is no failure of this call
		}
	}
	err := call(p.conn)
	if errors.As(err, new(interrupted)) {
		p.conn.suspects.Add(1)
	}
	return p.conn, err
}

// retryAlone repeats a call that was under way when dead ended with cause, so that
// one frame's crash does not fail its neighbours. If all the other suspects
// have been cleared, this call was the culprit and is not repeated.
func (p *Plugin) retryAlone(call func(*connection) error, dead *connection, cause error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if dead.suspects.Add(-1) == 0 && !dead.blamed.Load() {
		return cause
	}
	if err := p.restartIfDead(); err != nil {
		return err
	}
	err := call(p.conn)
	if !p.alive() {
		dead.blamed.Store(true)
	}
	return err
}

// replace retires a process that gave an invalid answer. Within the pause after
// the last such restart it goes on serving: it may well manage other frames.
func (p *Plugin) replace(c *connection, cause error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.conn == c && time.Now().After(p.faults.until) {
		p.options.Log.Warn().Err(cause).Msg("restarting the plugin")
		p.faults.fail()
		p.disconnect()
	}
}

// The methods below need p.mu.

func (p *Plugin) alive() bool { return p.conn != nil && p.conn.ctx.Err() == nil }

// restartIfDead replaces a dead process, after a pause.
func (p *Plugin) restartIfDead() error {
	switch {
	case p.ctx.Err() != nil:
		return context.Cause(p.ctx)
	case p.alive():
		return nil
	case p.conn != nil:
		p.died(context.Cause(p.conn.ctx))
	}
	pause := time.Until(p.deaths.until)
	if n := p.deaths.failures.Load(); n > maxWaitedDeaths && pause > 0 && !p.proven.Load() {
		return fmt.Errorf("it is paused after %d failures in a row; the last time, %w", n, p.cause)
	}
	select {
	case <-p.ctx.Done():
		return context.Cause(p.ctx)
	case <-time.After(pause):
	}
	err := p.start()
	if err != nil {
		p.proven.Store(false)
		p.died(err)
	}
	return err
}

func (p *Plugin) died(cause error) {
	p.options.Log.Warn().Err(cause).Msg("restarting the plugin")
	p.cause = cause
	p.deaths.fail()
	p.disconnect()
}

// start runs the program. The file may have been replaced since the last run,
// so it must declare again all that it declared before.
func (p *Plugin) start() (err error) {
	if err := p.program.verify(); err != nil {
		return err
	}
	if p.conn, err = connect(p.ctx, p.path, cap(p.slots), p.options); err != nil {
		return err
	}
	for _, declared := range p.declared.Range {
		e := declared.(*extractor)
		before := e.spec
		now, err := p.conn.describe(e.network, before.Settings)
		if err != nil {
			return err
		}
		if !reflect.DeepEqual(now, before) {
			return fmt.Errorf("it changed while in use, from %v to %v: restore it, or start again", before, now)
		}
	}
	return nil
}

func (p *Plugin) disconnect() {
	if p.conn != nil {
		p.conn.close()
		p.conn = nil
	}
}
