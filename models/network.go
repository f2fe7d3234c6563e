package models

import (
	"errors"
	"slices"

	"streamcode/plugins"
)

// networkName is the entry of a model's file that holds its network, byte for byte.
const networkName = "network.onnx"

// A Network is the content of the ONNX file that an extractor runs. The
// extractor's settings hold its checksum, and so the model's fingerprint covers it.
type Network []byte

// Network returns the one that d's extractors run, or nil.
func (d Descriptor) Network() Network {
	if i := slices.IndexFunc(d, func(e Extractor) bool { return e.Network != nil }); i >= 0 {
		return d[i].Network
	}
	return nil
}

// restoreNetwork gives a file's network to the extractors that run one.
func (d Descriptor) restoreNetwork(network Network) error {
	for i, e := range d {
		if e.Name == plugins.NetworkExtractor {
			d[i].Network = network
		}
	}
	if network != nil && d.Network() == nil {
		return errors.New("its network belongs to no extractor")
	}
	return nil
}

func (d Descriptor) validateNetwork() error {
	network := d.Network()
	for _, e := range d {
		sum := e.Settings[plugins.NetworkSetting]
		if e.Name == plugins.NetworkExtractor && sum != "" && sum != plugins.Checksum(network) {
			return errors.New("its network is missing, or is not the one that it was trained with")
		}
	}
	return nil
}
