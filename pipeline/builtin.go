package pipeline

import (
	"fmt"

	"streamcode/plugins"
	"streamcode/plugins/covariance"
	"streamcode/plugins/patches"
	"streamcode/plugins/sqrtdensity"
)

// Builtins holds the extractors that come with streamcode, by name.
var Builtins = map[string]plugins.Factory{
	covariance.Name:  covariance.New,
	patches.Name:     patches.New,
	sqrtdensity.Name: sqrtdensity.New,
}

// FindBuiltin is the [plugins.Finder] that knows only the Builtins.
func FindBuiltin(name string, settings plugins.Settings) (plugins.Extractor, error) {
	factory, ok := Builtins[name]
	if !ok {
		return nil, fmt.Errorf("no extractor named %q is built in", name)
	}
	return factory(settings)
}
