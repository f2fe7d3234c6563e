// Package protocol is what streamcode and a plugin's process agree on: the
// gRPC service in extractor.proto, and the go-plugin handshake.
package protocol

import (
	"context"
	"unsafe"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"streamcode/plugins"
)

// Handshake holds the protocol's version, and the variable by which a plugin
// knows that streamcode started it.
var Handshake = plugin.HandshakeConfig{ProtocolVersion: 1, MagicCookieKey: "STREAMCODE_PLUGIN", MagicCookieValue: "extractor"}

// ProbeLen is the length of [DescribeResponse.Probe].
const ProbeLen = 16

// Service is the name of the one member of [Set].
const Service = "extractor"

// Set returns the services of a plugin. The host passes a nil server, and is
// dispensed an [ExtractorClient].
func Set(server ExtractorServer) plugin.PluginSet {
	return plugin.PluginSet{Service: service{server: server}}
}

type service struct {
	plugin.NetRPCUnsupportedPlugin
	server ExtractorServer
}

func (s service) GRPCServer(_ *plugin.GRPCBroker, server *grpc.Server) error {
	RegisterExtractorServer(server, s.server)
	return nil
}

func (service) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return NewExtractorClient(conn), nil
}

// EncodeSpec returns s as a message.
func EncodeSpec(s plugins.Spec) *Spec {
	return &Spec{
		Name: s.Name, Version: s.Version, Settings: s.Settings, Pixels: string(s.Pixels),
		Manifold: string(s.Manifold), Size: int32(s.Size), Points: int32(s.Points), Pooled: s.Pooled,
	}
}

// Decode is the inverse of [EncodeSpec].
func (s *Spec) Decode() plugins.Spec {
	return plugins.Spec{
		Name: s.GetName(), Version: s.GetVersion(), Settings: s.GetSettings(), Pixels: plugins.PixelFormat(s.GetPixels()),
		Manifold: plugins.Manifold(s.GetManifold()), Size: int(s.GetSize()), Points: int(s.GetPoints()), Pooled: s.GetPooled(),
	}
}

// Bytes returns the memory of x, which on a little-endian processor is its encoding.
func Bytes(x []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), 4*len(x))
}

// Floats is the inverse of [Bytes]. b must be aligned to four bytes.
func Floats(b []byte) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/4)
}
