package mqtt

import (
	"context"
	"errors"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"streamcode/cmd/streamcode/internal/address"
)

// run connects again and again. The library would queue without limit while it reconnects.
func (p *Publisher) run(ctx context.Context) {
	defer close(p.done)
	away, pause := false, minPause
	for {
		err := p.session(ctx, func() {
			if away {
				p.log.Info().Msg("the broker is back")
			}
			away, pause = false, minPause
		})
		if err == nil || ctx.Err() != nil {
			return
		}
		if !away {
			p.log.Warn().Msgf("cannot publish, and will keep trying: %v", address.Cause(err))
		}
		if !p.sleep(ctx, pause) {
			return
		}
		away, pause = true, min(2*pause, maxPause)
	}
}

// sleep waits, and reports whether there is still a reason to connect.
func (p *Publisher) sleep(ctx context.Context, pause time.Duration) bool {
	over, closing := time.After(pause), p.closing
	for {
		select {
		case <-over:
			return true
		case <-ctx.Done():
			return false
		case <-closing:
			if p.waiting() == 0 {
				return false
			}
			closing = nil
		}
	}
}

// session publishes over one connection, and calls working whenever the broker
// has taken a message. It returns nil when the queue is closed and empty.
func (p *Publisher) session(ctx context.Context, working func()) error {
	broken := make(chan error, 1)
	client := paho.NewClient(p.options.SetConnectionLostHandler(func(_ paho.Client, err error) { broken <- err }))
	defer client.Disconnect(50)
	if err := wait(ctx, client.Connect()); err != nil {
		return err
	}
	retain := func(state any) paho.Token { return client.Publish(stateTopic(p.topic), atLeastOnce, true, state) }
	last := will // as the broker drops it when a client takes its leave
	defer func() { retain(last).WaitTimeout(200 * time.Millisecond) }()

	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	err := wait(ctx, retain(p.state()))
	for err == nil {
		if p.sending != nil {
			if err := wait(ctx, client.Publish(p.topic, atLeastOnce, false, p.sending)); err != nil {
				return err
			}
			p.sending = nil
		}
		working()
		select {
		case p.sending = <-p.queue:
			if p.sending == nil {
				last = stopped
				return nil
			}
		case <-p.refresh:
			err = wait(ctx, retain(p.state()))
		case <-ticker.C:
			err = wait(ctx, retain(p.state()))
		case err = <-broken:
		}
	}
	return err
}

func wait(ctx context.Context, token paho.Token) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-time.After(timeout):
		return errors.New("the broker does not answer")
	case <-ctx.Done():
		return ctx.Err()
	}
}
