package models

import (
	"bytes"
	_ "embed" // for the model
)

// embedded is written by `make model`, from the pictures in marks.tsv.
//
//go:embed embedded.model
var embedded []byte

// Embedded returns the model that comes with streamcode. It knows thirteen
// surfaces of everyday photographs; its Card says more.
func Embedded() (*Model, error) { return Read(bytes.NewReader(embedded), int64(len(embedded))) }
