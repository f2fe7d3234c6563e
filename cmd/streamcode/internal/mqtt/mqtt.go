// Package mqtt publishes the lines of package event to a broker, and queues them
// while it is unreachable.
package mqtt

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/rs/zerolog"

	"streamcode/cmd/streamcode/internal/address"
)

const (
	// DefaultTopic is used where the URL has no path.
	DefaultTopic = "streamcode/events"
	// Backlog is how many messages are kept for a broker that is away.
	Backlog = 1000

	atLeastOnce        = 1
	timeout            = 5 * time.Second
	minPause, maxPause = 100 * time.Millisecond, 5 * time.Second
)

// A Publisher sends messages in order, at least once, without holding up its caller.
type Publisher struct {
	options *paho.ClientOptions
	topic   string
	log     zerolog.Logger
	queue   chan []byte
	lost    atomic.Int64
	stop    context.CancelFunc
	done    chan struct{}
}

// Open returns a Publisher to mqtt[s]://[user:password@]host[:port][/topic].
// It connects in the background. The caller closes it.
func Open(url string, log zerolog.Logger) (*Publisher, error) {
	if !strings.HasPrefix(url, "mqtt://") && !strings.HasPrefix(url, "mqtts://") {
		return nil, errors.New("a broker's URL begins with mqtt:// or mqtts://")
	}
	u, name, err := address.Parse(url)
	if err != nil {
		return nil, err
	}
	topic := cmp.Or(strings.TrimPrefix(u.Path, "/"), DefaultTopic)
	if strings.ContainsAny(topic, "+#\x00") {
		return nil, fmt.Errorf("the topic of %q may not hold + or #", name)
	}
	port := cmp.Or(u.Port(), map[string]string{"mqtt": "1883", "mqtts": "8883"}[u.Scheme])
	password, _ := u.User.Password()
	ctx, stop := context.WithCancel(context.Background())
	p := &Publisher{
		options: paho.NewClientOptions().AddBroker(u.Scheme + "://" + net.JoinHostPort(u.Hostname(), port)).
			SetUsername(u.User.Username()).SetPassword(password).SetClientID("streamcode" + rand.Text()[:12]).
			SetProtocolVersion(4).SetAutoReconnect(false).SetConnectTimeout(timeout).SetWriteTimeout(timeout),
		topic: topic, log: log.With().Str("broker", name).Logger(),
		queue: make(chan []byte, Backlog), stop: stop, done: make(chan struct{}),
	}
	go p.run(ctx)
	return p, nil
}

// Write queues a line as one message, and discards the oldest if the backlog is full.
func (p *Publisher) Write(line []byte) (int, error) {
	message := bytes.Clone(bytes.TrimSuffix(line, []byte("\n")))
	for {
		select {
		case p.queue <- message:
			return len(line), nil
		default:
		}
		select {
		case <-p.queue:
			if p.lost.Add(1) == 1 {
				p.log.Warn().Msgf("%d events are waiting, so the oldest are being discarded", Backlog)
			}
		default:
		}
	}
}

// Close waits for the backlog to be sent, for limit at most.
// It returns how many messages never were.
func (p *Publisher) Close(limit time.Duration) (lost int) {
	close(p.queue)
	defer time.AfterFunc(limit, p.stop).Stop()
	<-p.done
	p.stop()
	lost = int(p.lost.Load()) + len(p.queue)
	if lost > 0 {
		p.log.Warn().Msgf("events that never reached the broker: %d", lost)
	}
	return lost
}

// run owns the connection. The library would queue without limit while it reconnects.
func (p *Publisher) run(ctx context.Context) {
	defer close(p.done)
	var client paho.Client
	disconnect := func() {
		if client != nil {
			client.Disconnect(50)
		}
		client = nil
	}
	defer disconnect()
	send := func(message []byte) error {
		if client == nil || !client.IsConnectionOpen() {
			disconnect()
			client = paho.NewClient(p.options)
			if err := wait(ctx, client.Connect()); err != nil {
				return err
			}
		}
		return wait(ctx, client.Publish(p.topic, atLeastOnce, false, message))
	}
	for message := range p.queue {
		for pause := minPause; ; pause = min(2*pause, maxPause) {
			err := send(message)
			if err == nil {
				if pause > minPause {
					p.log.Info().Msg("the broker is back")
				}
				break
			}
			disconnect()
			if pause == minPause && ctx.Err() == nil {
				p.log.Warn().Msgf("cannot publish, and will keep trying: %v", address.Cause(err))
			}
			select {
			case <-time.After(pause):
			case <-ctx.Done():
				p.lost.Add(1)
				return
			}
		}
	}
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
