package export

import (
	"bufio"
	"encoding/binary"
	"io"
	"os"

	"streamcode/internal/ndarray"
)

// An array is a .npy file that grows row by row.
type array struct {
	file    *os.File
	buffer  *bufio.Writer // keeps the first error
	dtype   string
	columns []int // none in an array of one dimension
	rows    int
}

func newArray(file *os.File, dtype string, columns ...int) *array {
	a := &array{file: file, buffer: bufio.NewWriterSize(file, 256<<10), dtype: dtype, columns: columns}
	_, _ = a.buffer.Write(make([]byte, ndarray.HeaderLen))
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

// Finish completes the file, and rewinds it.
func (a *array) Finish() error {
	if err := a.buffer.Flush(); err != nil {
		return err
	}
	if _, err := a.file.WriteAt(ndarray.Header(a.dtype, append([]int{a.rows}, a.columns...)...), 0); err != nil {
		return err
	}
	_, err := a.file.Seek(0, io.SeekStart)
	return err
}
