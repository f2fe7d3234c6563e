package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A byteSize is a flag such as 500MB or 1.5GiB.
type byteSize int64

var byteUnits = map[string]float64{
	"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12, "ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30, "ti": 1 << 40,
}

func (s *byteSize) Set(text string) error {
	unit := strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(strings.TrimSuffix(text, unit), 64)
	size := number * byteUnits[strings.TrimSuffix(strings.ToLower(strings.TrimSpace(unit)), "b")]
	// A bare 500 is meant as megabytes, and to obey it would keep nothing.
	if err != nil || size < 16e3 || size >= math.MaxInt64 {
		return errors.New("a size is at least 16kB, and is written like 500MB or 2GB")
	}
	*s = byteSize(size)
	return nil
}

func (s *byteSize) String() string { return fmt.Sprintf("%gGB", float64(*s)/1e9) }
func (*byteSize) Type() string     { return "size" }
