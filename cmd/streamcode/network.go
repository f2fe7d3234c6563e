package main

import (
	"errors"
	"fmt"
	"io"
	"regexp"

	"streamcode/internal/quote"
	"streamcode/internal/scan"
	"streamcode/models"
	"streamcode/plugins"
	"streamcode/train"
)

// maxNetworkBytes leaves half of a model's file to its other parts.
const maxNetworkBytes = models.MaxBytes / 2

// networkFlag matches FILE or FILE:SETTINGS. Both may hold colons.
var networkFlag = regexp.MustCompile(`(?s)^(.*?)(?::(\w+=.*))?$`)

// networkPath returns the file that --network names.
func (f *recipeFlags) networkPath() string { return networkFlag.FindStringSubmatch(f.network)[1] }

// loadNetwork returns the network that --network asks for, once it has proved to work.
func (f *recipeFlags) loadNetwork(find plugins.Finder) (*train.Network, error) {
	if f.network == "" {
		return nil, nil
	}
	settings, err := plugins.ParseSettings(networkFlag.FindStringSubmatch(f.network)[2])
	if err != nil {
		return nil, usageError{err}
	}
	n := &train.Network{Settings: settings}
	n.File, err = readNetwork(f.networkPath())
	if err == nil {
		_, err = n.Extractor(find)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", quote.Printable(f.networkPath()), err)
	}
	return n, nil
}

func readNetwork(path string) ([]byte, error) {
	file, err := scan.Open(path)
	if err != nil {
		return nil, scan.Cause(err)
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil:
		return nil, scan.Cause(err)
	case info.Size() == 0:
		return nil, errors.New("the file is empty")
	case info.Size() > maxNetworkBytes:
		return nil, fmt.Errorf("the file is over the limit of %d MiB for a network", maxNetworkBytes>>20)
	}
	return io.ReadAll(file)
}
