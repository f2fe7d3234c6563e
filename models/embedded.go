package models

import (
	"bytes"
	_ "embed" // for the model
)

// materials is written by `make model`.
//
//go:embed materials.model
var materials []byte

// Embedded returns the model that comes with streamcode. It knows ten everyday
// materials; its Card says more.
func Embedded() (*Model, error) { return Read(bytes.NewReader(materials), int64(len(materials))) }
