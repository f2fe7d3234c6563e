package camtest

import (
	"net"
	"net/netip"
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
	p.conns = append(p.conns, conn)
	if p.down {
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

// listenRTP binds an even UDP port and the next, as RTP and RTCP need, and returns them by address.
func listenRTP(t testing.TB) (addresses [2]string, conns map[string]net.PacketConn) {
	for {
		first, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
		require.NoError(t, err)
		at := netip.MustParseAddrPort(first.LocalAddr().String())
		if at.Port()%2 == 0 {
			next := netip.AddrPortFrom(at.Addr(), at.Port()+1).String()
			if second, err := net.ListenPacket("udp", next); err == nil {
				return [2]string{at.String(), next}, map[string]net.PacketConn{at.String(): first, next: second}
			}
		}
		first.Close()
	}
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
