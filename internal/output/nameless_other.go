//go:build !linux

package output

import "errors"

func nameless(string) (fd int, err error) { return -1, errors.ErrUnsupported }

func descriptorPath(uintptr) string { return "" }
