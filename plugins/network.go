package plugins

import (
	"crypto/sha256"
	"fmt"
)

const (
	// NetworkExtractor is the name of the extractor that runs ONNX networks.
	NetworkExtractor = "onnx"
	// NetworkSetting is the setting that holds the Checksum of an extractor's network.
	NetworkSetting = "network"
)

// A NetworkRunner is an Extractor that can run a pretrained network. A network
// is always passed as the content of its file, so that a model names no path.
type NetworkRunner interface {
	Extractor

	// WithNetwork returns an extractor of the same name that runs a network, which must not change afterwards.
	WithNetwork(network []byte, settings Settings) (Extractor, error)
	// Network returns the one that this extractor runs, or nil.
	Network() []byte
}

// Checksum returns a network's SHA-256, in hexadecimal.
func Checksum(network []byte) string { return fmt.Sprintf("%x", sha256.Sum256(network)) }

// WithNetwork is like calling find, but gives the extractor a network, unless that is nil.
func (find Finder) WithNetwork(name string, settings Settings, network []byte) (Extractor, error) {
	if network == nil {
		return find(name, settings)
	}
	e, err := find(name, nil)
	if err != nil {
		return nil, err
	}
	runner, ok := e.(NetworkRunner)
	if !ok {
		return nil, fmt.Errorf("the extractor %q runs no network", name)
	}
	return runner.WithNetwork(network, settings)
}
