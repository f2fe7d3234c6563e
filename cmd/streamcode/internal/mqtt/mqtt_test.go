package mqtt

import (
	"fmt"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/camtest"
)

// A lines receives a log.
type lines chan string

func (l lines) Write(p []byte) (int, error) {
	l <- string(p)
	return len(p), nil
}

func online() []byte { return []byte("online") }

func TestAnAbsentBrokerGetsTheNewestMessagesWhenItReturns(t *testing.T) {
	broker, log := camtest.StartBroker(t), make(lines, 10)
	broker.SetDown(true)
	p, err := Open(broker.URL(camtest.Password)+"/belt/1", online, zerolog.New(log))
	require.NoError(t, err)
	require.Contains(t, <-log, "will keep trying")
	for i := range 3 * Backlog {
		fmt.Fprintln(p, i)
	}
	broker.SetDown(false)
	for i := 2 * Backlog; i < 3*Backlog; i++ {
		require.Equal(t, fmt.Sprint("belt/1 ", i), <-broker.Messages)
	}

	broker.SetDown(false) // which ends the connection
	fmt.Fprintln(p, "last")
	require.Equal(t, 2*Backlog, p.Close(time.Minute))
	for <-broker.Messages != "belt/1 last" { //nolint:revive // the one before may come twice
	}
}

func TestWrongPassword(t *testing.T) {
	log := make(lines, 10)
	p, err := Open(camtest.StartBroker(t).URL("wr@ng"), online, zerolog.New(log))
	require.NoError(t, err)
	fmt.Fprintln(p, "event")
	warning := <-log
	require.Contains(t, warning, "not Authorized")
	require.NotContains(t, warning, "ng@")
	require.Equal(t, 1, p.Close(0))
}

func TestTheStateIsRetainedAndFollowsTheLink(t *testing.T) {
	broker := camtest.StartBroker(t)
	p, err := Open(broker.URL(camtest.Password)+"/belt/1", online, zerolog.Nop())
	require.NoError(t, err)
	await := func(want string) {
		for <-broker.States != want { //nolint:revive // a heartbeat may come between
		}
		require.Equal(t, want, broker.Retained(t, "belt/1/state"))
	}
	await("online") // with no event to send
	broker.SetDown(true)
	await(will)
	broker.SetDown(false)
	await("online")
	require.Zero(t, p.Close(time.Minute))
	await(stopped)
}

func TestClosingWithNothingToSendDoesNotWaitForTheBroker(t *testing.T) {
	broker := camtest.StartBroker(t)
	broker.SetDown(true)
	p, err := Open(broker.URL(camtest.Password), online, zerolog.Nop())
	require.NoError(t, err)
	require.Zero(t, p.Close(time.Hour))
}
