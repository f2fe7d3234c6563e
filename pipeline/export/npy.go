package export

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"strings"
)

// headerLen is a multiple of 64, as the format asks, and has room for any shape,
// so that a header can be filled in after the data.
const headerLen = 128

// npyHeader returns the header of an array of a NumPy type, such as "<f4".
func npyHeader(dtype string, shape ...int) []byte {
	var sides strings.Builder
	for _, side := range shape {
		fmt.Fprint(&sides, side, ",")
	}
	header := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), headerLen-10)
	fields := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s)}", dtype, &sides)
	return fmt.Appendf(header, "%-*s\n", headerLen-len(header)-1, fields)
}

// An array is a .npy file that grows row by row, which npyio has no writer for.
type array struct {
	file    *os.File
	buffer  *bufio.Writer // keeps the first error
	dtype   string
	columns []int // none in an array of one dimension
	rows    int
}

func newArray(file *os.File, dtype string, columns ...int) *array {
	a := &array{file: file, buffer: bufio.NewWriterSize(file, 256<<10), dtype: dtype, columns: columns}
	_, _ = a.buffer.Write(make([]byte, headerLen))
	return a
}

// add appends values, a slice of the array's type, which make up rows rows.
func (a *array) add(rows int, values any) error {
	data, err := binary.Append(a.buffer.AvailableBuffer(), binary.LittleEndian, values)
	if err == nil {
		_, err = a.buffer.Write(data)
	}
	a.rows += rows
	return err
}

// finish completes the file, and rewinds it.
func (a *array) finish() error {
	if err := a.buffer.Flush(); err != nil {
		return err
	}
	if _, err := a.file.WriteAt(npyHeader(a.dtype, append([]int{a.rows}, a.columns...)...), 0); err != nil {
		return err
	}
	_, err := a.file.Seek(0, io.SeekStart)
	return err
}
