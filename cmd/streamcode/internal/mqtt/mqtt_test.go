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

func TestAnAbsentBrokerGetsTheNewestMessagesWhenItReturns(t *testing.T) {
	broker, log := camtest.StartBroker(t), make(lines, 10)
	p, err := Open(broker.URL(camtest.Password)+"/belt/1", zerolog.New(log))
	require.NoError(t, err)
	broker.SetDown(true)
	fmt.Fprintln(p, "first")
	require.Contains(t, <-log, "will keep trying")
	for i := range 3 * Backlog {
		fmt.Fprintln(p, i)
	}
	broker.SetDown(false)
	require.Equal(t, "belt/1 first", <-broker.Messages)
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
	p, err := Open(camtest.StartBroker(t).URL("wr@ng"), zerolog.New(log))
	require.NoError(t, err)
	fmt.Fprintln(p, "event")
	warning := <-log
	require.Contains(t, warning, "not Authorized")
	require.NotContains(t, warning, "ng@")
	require.Equal(t, 1, p.Close(0))
}
