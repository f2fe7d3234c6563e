//nolint:misspell // mosquitto is the name of the broker
package camtest

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/stretchr/testify/require"
)

// A Broker is a mosquitto behind a port that can be taken down.
type Broker struct {
	*port
	Messages chan string // what was published, as "topic payload", but for the states
	States   chan string // the payloads of topics that end in /state

	options *paho.ClientOptions
}

// StartBroker starts a broker that demands the cameras' login, and stops with the test.
func StartBroker(t *testing.T) *Broker {
	dir := t.TempDir()
	socket, logins, config := filepath.Join(dir, "s"), filepath.Join(dir, "logins"), filepath.Join(dir, "conf")
	require.NoError(t, exec.CommandContext(t.Context(), "mosquitto_passwd", "-c", "-b", logins, User, Password).Run())
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, "user root\nlistener 0 %s\npassword_file %s\nmax_queued_messages 0\n", socket, logins), 0o600))
	program, err := exec.LookPath("mosquitto")
	if err != nil {
		program = "/usr/sbin/mosquitto" // which is not on every user's PATH
	}
	server := exec.CommandContext(t.Context(), program, "-c", config)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })

	b := &Broker{port: listen(t), Messages: make(chan string, 10000), States: make(chan string, 10000)}
	go b.forward(socket)
	options := paho.NewClientOptions().AddBroker("unix://" + socket).SetUsername(User).SetPassword(Password).
		SetConnectRetry(true).SetConnectRetryInterval(10 * time.Millisecond)
	b.options = options
	client := paho.NewClient(options)
	t.Cleanup(func() { client.Disconnect(0) })
	require.True(t, client.Connect().WaitTimeout(time.Minute))
	require.True(t, client.Subscribe("#", 1, func(_ paho.Client, m paho.Message) {
		if strings.HasSuffix(m.Topic(), "/state") {
			b.States <- string(m.Payload())
		} else {
			b.Messages <- m.Topic() + " " + string(m.Payload())
		}
	}).WaitTimeout(time.Minute))
	return b
}

// Retained returns what a new subscriber to a topic is told.
func (b *Broker) Retained(t *testing.T, topic string) string {
	client, first := paho.NewClient(b.options), make(chan paho.Message, 100)
	defer client.Disconnect(0)
	require.True(t, client.Connect().WaitTimeout(time.Minute))
	client.Subscribe(topic, 1, func(_ paho.Client, m paho.Message) { first <- m })
	select {
	case m := <-first:
		require.True(t, m.Retained())
		return string(m.Payload())
	case <-time.After(time.Minute):
		return ""
	}
}

// URL returns the broker's URL with a password, unescaped.
func (b *Broker) URL(password string) string {
	return "mqtt://" + User + ":" + password + "@" + b.Addr().String()
}

func (b *Broker) forward(socket string) {
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		to.Close()
	}
	for {
		client, err := b.Accept()
		if err != nil {
			return
		}
		if server, err := net.Dial("unix", socket); err == nil {
			go relay(server, client)
			go relay(client, server)
		}
	}
}
