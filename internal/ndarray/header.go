package ndarray

import (
	"encoding/binary"
	"fmt"
	"strings"
)

// HeaderLen is a multiple of 64, as the format asks, and has room for any shape,
// so that a header can be filled in after the data.
const HeaderLen = 128

// Header returns the start of a file that holds an array of a NumPy type, such as "<f4".
func Header(dtype string, shape ...int) []byte {
	var sides strings.Builder
	for _, side := range shape {
		fmt.Fprint(&sides, side, ",")
	}
	header := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), HeaderLen-10)
	fields := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", dtype, &sides)
	return fmt.Appendf(header, "%-*s\n", HeaderLen-len(header)-1, fields)
}
