// Package kit makes a streamcode plugin of an extractor. A plugin's main is:
//
//	func main() { kit.Serve(New) }
//
// where New is a [plugins.Factory]. The kit needs neither cgo nor OpenCV.
package kit

import (
	"context"
	"fmt"
	"math"
	"os"
	"sync"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"streamcode/plugins"
	"streamcode/plugins/protocol"
)

// Serve offers factory's extractors to the streamcode that started this
// process, until that ends it. What the plugin prints goes to streamcode's log.
func Serve(factory plugins.Factory) {
	ServeNetworks(func(_ []byte, settings plugins.Settings) (plugins.Extractor, error) { return factory(settings) })
}

// A NetworkFactory is a [plugins.Factory] that also gets the content of a network's file, or nil.
type NetworkFactory func(network []byte, settings plugins.Settings) (plugins.Extractor, error)

// ServeNetworks is Serve for a plugin that runs the networks that models carry.
func ServeNetworks(factory NetworkFactory) {
	if os.Getenv(protocol.Handshake.MagicCookieKey) == "" {
		fmt.Fprintln(os.Stderr, "This is a streamcode plugin. Try: streamcode plugin check", os.Args[0])
		os.Exit(1)
	}
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: protocol.Handshake,
		Plugins:         protocol.Set(&server{factory: factory}),
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error}),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, grpc.MaxRecvMsgSize(math.MaxInt32))...)
		},
	})
}

type server struct {
	protocol.UnimplementedExtractorServer
	factory    NetworkFactory
	extractors sync.Map // by settings: func() (plugins.Extractor, error)
	mappings   sync.Map // by file descriptor: *protocol.Mapping
}

func (s *server) extractor(network []byte, settings plugins.Settings) (plugins.Extractor, error) {
	once, _ := s.extractors.LoadOrStore(settings.String(), sync.OnceValues(func() (plugins.Extractor, error) { return s.factory(network, settings) }))
	return once.(func() (plugins.Extractor, error))()
}

func (s *server) Describe(_ context.Context, request *protocol.DescribeRequest) (*protocol.DescribeResponse, error) {
	e, err := s.extractor(request.GetNetwork(), request.GetSettings())
	if err != nil {
		return nil, err
	}
	// Extract gets the declared settings, and no network.
	s.extractors.LoadOrStore(e.Spec().Settings.String(), func() (plugins.Extractor, error) { return e, nil })
	response := &protocol.DescribeResponse{Spec: protocol.EncodeSpec(e.Spec())}
	probe := make([]byte, protocol.ProbeLen)
	if _, err := syscall.Pread(int(request.GetProbeFd()), probe, 0); err == nil {
		response.Probe = probe
	}
	return response, nil
}

func (s *server) Extract(_ context.Context, request *protocol.ExtractRequest) (*protocol.ExtractResponse, error) {
	e, err := s.extractor(nil, request.GetSettings())
	if err != nil {
		return nil, err
	}
	spec, shared := e.Spec(), request.GetShared()
	img := &plugins.Image{Format: spec.Pixels, Width: int(request.GetWidth()), Height: int(request.GetHeight()), Pix: request.GetPixels()}
	if shared == nil {
		points := make([]float32, img.Grid().Len()*spec.BlockLen())
		return &protocol.ExtractResponse{Points: protocol.Bytes(points)}, e.Extract(points, img)
	}
	mapping, _ := s.mappings.LoadOrStore(shared.GetFd(), new(protocol.Mapping))
	memory, err := mapping.(*protocol.Mapping).Map(int(shared.GetFd()), int(shared.GetLength()))
	if err != nil {
		return nil, err
	}
	end := img.Stride() * img.Height
	img.Pix = memory[:end:end]
	return &protocol.ExtractResponse{}, e.Extract(protocol.Floats(memory[shared.GetPointsOffset():]), img)
}
