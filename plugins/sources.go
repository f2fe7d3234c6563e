package plugins

import "embed"

// KitSources holds the contract, the kit and the protocol: all of streamcode
// that a plugin needs in order to build. New plugins are given a copy.
//
//go:embed extractor.go grid.go image.go settings.go kit/kit.go
//go:embed protocol/protocol.go protocol/mapping.go protocol/extractor*
var KitSources embed.FS
