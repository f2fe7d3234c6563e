// Package mqtt publishes the lines of package event to a broker, and queues them
// while it is unreachable. Beside them it keeps a retained state, which the
// broker itself turns to offline if the program or its link dies.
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

	// The last states: when the run has ended, and when the broker has lost it.
	stopped = `{"state":"offline","reason":"stopped"}`
	will    = `{"state":"offline","reason":"lost"}`
	// heartbeat is how often the state is sent, and the link is checked. A late
	// will from an earlier run is therefore soon put right.
	heartbeat = 5 * time.Second

	atLeastOnce        = 1
	timeout            = 5 * time.Second
	minPause, maxPause = 100 * time.Millisecond, 5 * time.Second
)

// A Publisher sends messages in order, at least once, without holding up its caller.
type Publisher struct {
	options *paho.ClientOptions
	topic   string
	state   func() []byte
	log     zerolog.Logger

	queue   chan []byte
	sending []byte // taken from the queue, but not yet acknowledged
	lost    atomic.Int64

	refresh, closing, done chan struct{}
	stop                   context.CancelFunc
}

// Open returns a Publisher to mqtt[s]://[user:password@]host[:port][/topic].
// It connects in the background, and calls state for what to retain at
// TOPIC/state. The caller closes it.
func Open(url string, state func() []byte, log zerolog.Logger) (*Publisher, error) {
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
		options: paho.NewClientOptions().AddBroker(u.Scheme+"://"+net.JoinHostPort(u.Hostname(), port)).
			SetUsername(u.User.Username()).SetPassword(password).SetClientID("streamcode"+rand.Text()[:12]).
			SetProtocolVersion(4).SetAutoReconnect(false).SetConnectTimeout(timeout).SetWriteTimeout(timeout).
			SetKeepAlive(heartbeat).SetPingTimeout(timeout).SetWill(stateTopic(topic), will, atLeastOnce, true),
		topic: topic, state: state, log: log.With().Str("broker", name).Logger(),
		queue: make(chan []byte, Backlog), stop: stop,
		refresh: make(chan struct{}, 1), closing: make(chan struct{}), done: make(chan struct{}),
	}
	go p.run(ctx)
	return p, nil
}

func stateTopic(topic string) string { return strings.TrimSuffix(topic, "/") + "/state" }

// Refresh has the state sent again soon.
func (p *Publisher) Refresh() {
	select {
	case p.refresh <- struct{}{}:
	default:
	}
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
	close(p.closing)
	defer time.AfterFunc(limit, p.stop).Stop()
	<-p.done
	p.stop()
	lost = int(p.lost.Load()) + p.waiting()
	if lost > 0 {
		p.log.Warn().Msgf("events that never reached the broker: %d", lost)
	}
	return lost
}

// waiting returns the number of messages that are yet to be sent.
func (p *Publisher) waiting() int {
	if p.sending != nil {
		return len(p.queue) + 1
	}
	return len(p.queue)
}
