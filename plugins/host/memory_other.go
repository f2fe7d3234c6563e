//go:build !linux

package host

import (
	"errors"
	"os"
)

func newSharedFile() (*os.File, error) { return nil, errors.ErrUnsupported }
