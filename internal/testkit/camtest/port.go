package camtest

import (
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// A port is a listener that knows its connections.
type port struct {
	net.Listener
	mu    sync.Mutex
	conns []net.Conn
	down  bool
}

func (p *port) Accept() (net.Conn, error) {
	conn, err := p.Listener.Accept()
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.conns = append(p.conns, conn); p.down {
		conn.Close()
	}
	return conn, nil
}

func listen(t testing.TB) *port {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	return &port{Listener: listener}
}

// SetDown ends every connection, and while down is set each new one too.
// The port stays bound, so that no other program can take it.
func (p *port) SetDown(down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		conn.Close()
	}
	p.conns, p.down = nil, down
}
