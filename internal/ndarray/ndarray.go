// Package ndarray reads .npy files of any size, shape, order and byte order,
// one item of the first axis at a time, and writes their headers. npyio takes a
// file that is cut short, misreads a header that is not spaced as NumPy's, and
// needs a fifth of a second to write a model.
package ndarray

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/sys/unix"
)

// An Array is an open .npy file with at least one axis, and none empty.
type Array struct {
	Shape []int

	file, data []byte
	strides    []int // in bytes
	kind       byte  // NumPy's letter for the type
	width      int   // of an element, in bytes
	order      binary.ByteOrder
}

var errFormat = errors.New("it is not a .npy file of plain numbers or strings")

// Open maps a file into memory. The caller closes the array.
func Open(path string) (*Array, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() == 0 {
		return nil, fmt.Errorf("%s: %w", path, errFormat)
	}
	mapped, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	a := &Array{file: mapped}
	if err := a.parse(); err != nil {
		_ = a.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return a, nil
}

// Floats returns the numbers in a file that holds a vector of little-endian float32.
func Floats(file []byte) ([]float32, error) {
	a := &Array{file: file}
	if err := a.parse(); err != nil {
		return nil, err
	}
	if len(a.Shape) != 1 || a.kind != 'f' || a.width != 4 || a.order != binary.LittleEndian {
		return nil, errors.New("it is no vector of little-endian float32")
	}
	values := make([]float32, a.Shape[0])
	_, err := binary.Decode(a.data, a.order, values)
	return values, err
}

// Close releases the file.
func (a *Array) Close() error { return unix.Munmap(a.file) }

// The parts of a header, which writers order and space in their own ways.
var (
	typeField    = regexp.MustCompile(`'descr': *'([<>|=]\w[^']*)'`)
	shapeField   = regexp.MustCompile(`'shape': *\(([\dL, ]*)\)`)
	fortranField = regexp.MustCompile(`'fortran_order': *True`)
)

func (a *Array) parse() error {
	header, data, ok := cutHeader(a.file)
	dtype, shape, fortran := typeField.FindSubmatch(header), shapeField.FindSubmatch(header), fortranField.Match(header)
	if !ok || dtype == nil || shape == nil {
		return errFormat
	}
	if err := a.setType(string(dtype[1])); err != nil {
		return err
	}
	for digits := range bytes.FieldsFuncSeq(shape[1], func(r rune) bool { return !unicode.IsDigit(r) }) {
		side, _ := strconv.Atoi(string(digits)) // too large a number fails below
		a.Shape = append(a.Shape, side)
	}
	a.data, a.strides = data, make([]int, len(a.Shape))
	if len(a.Shape) == 0 || slices.Min(a.Shape) < 1 {
		return fmt.Errorf("its shape %v holds no list of items", a.Shape)
	}
	stride := a.width
	for axis := range a.Shape {
		if !fortran {
			axis = len(a.Shape) - 1 - axis
		}
		if a.Shape[axis] > len(a.data)/stride {
			return fmt.Errorf("it is cut short of its shape %v", a.Shape)
		}
		a.strides[axis], stride = stride, stride*a.Shape[axis]
	}
	return nil
}

func cutHeader(file []byte) (header, data []byte, ok bool) {
	if len(file) < 12 || !bytes.HasPrefix(file, []byte("\x93NUMPY")) {
		return nil, nil, false
	}
	end := 10 + int(binary.LittleEndian.Uint16(file[8:]))
	if version := file[6]; version > 1 {
		end = 12 + int(binary.LittleEndian.Uint32(file[8:]))
	}
	if end > len(file) {
		return nil, nil, false
	}
	return file[:end], file[end:], true
}

func (a *Array) setType(name string) error {
	a.order, a.kind = binary.LittleEndian, name[1]
	if name[0] == '>' {
		a.order = binary.BigEndian
	}
	a.width, _ = strconv.Atoi(name[2:])
	if a.kind == 'U' {
		a.width *= 4
	}
	switch {
	case a.kind == 'O':
		return errors.New("it holds Python objects: save it with astype(str) or astype(float)")
	case a.kind == 'f' && (a.width == 4 || a.width == 8),
		strings.ContainsRune("biu", rune(a.kind)) && slices.Contains([]int{1, 2, 4, 8}, a.width),
		a.IsText() && a.width > 0:
		return nil
	}
	return fmt.Errorf("its type %q is none of float32, float64, the integers and strings", name)
}

// IsText reports whether the elements are strings.
func (a *Array) IsText() bool { return a.kind == 'U' || a.kind == 'S' }

// Numbers appends the elements of item i, which are no strings, to dst in C order.
func (a *Array) Numbers(dst []float64, i int) []float64 { return a.gather(dst, i*a.strides[0], 1) }

func (a *Array) gather(dst []float64, at, axis int) []float64 {
	if axis == len(a.Shape) {
		return append(dst, a.number(a.data[at:]))
	}
	for k := range a.Shape[axis] {
		dst = a.gather(dst, at+k*a.strides[axis], axis+1)
	}
	return dst
}

func (a *Array) bits(element []byte) uint64 {
	switch a.width {
	case 1:
		return uint64(element[0])
	case 2:
		return uint64(a.order.Uint16(element))
	case 4:
		return uint64(a.order.Uint32(element))
	}
	return a.order.Uint64(element)
}

func (a *Array) signed(element []byte) int64 {
	spare := 64 - 8*a.width
	return int64(a.bits(element)) << spare >> spare
}

func (a *Array) number(element []byte) float64 {
	switch {
	case a.kind == 'i':
		return float64(a.signed(element))
	case a.kind != 'f':
		return float64(a.bits(element))
	case a.width == 4:
		return float64(math.Float32frombits(a.order.Uint32(element)))
	}
	return math.Float64frombits(a.order.Uint64(element))
}

// Text returns the first element of item i as text. A whole number has no decimal point.
func (a *Array) Text(i int) string {
	element := a.data[i*a.strides[0]:][:a.width]
	switch a.kind {
	case 'S':
		return strings.TrimRight(string(element), "\x00")
	case 'U':
		var letters []rune
		for letter := range slices.Chunk(element, 4) {
			letters = append(letters, rune(a.order.Uint32(letter)))
		}
		return strings.TrimRight(string(letters), "\x00")
	case 'i':
		return strconv.FormatInt(a.signed(element), 10)
	case 'f':
		return strconv.FormatFloat(a.number(element), 'f', -1, 8*a.width)
	}
	return strconv.FormatUint(a.bits(element), 10)
}
