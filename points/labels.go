package points

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"streamcode/internal/ndarray"
)

// IsArray reports whether a path names a .npy file.
func IsArray(path string) bool { return strings.EqualFold(filepath.Ext(path), ".npy") }

// ReadLabels gives each point its class, from a .npy array of numbers or
// strings, or from a text file with a label a line. The classes are sorted.
func (s *Set) ReadLabels(path string) error {
	read := readLines
	if IsArray(path) {
		read = readElements
	}
	names, err := read(path)
	if err != nil {
		return err
	}
	if len(names) != s.Len() {
		return fmt.Errorf("%s: it has %d labels for %d points", path, len(names), s.Len())
	}
	if i := slices.IndexFunc(names, func(name string) bool { return name == "" || strings.EqualFold(name, "nan") }); i >= 0 {
		return fmt.Errorf("%s: the label at index %d is missing", path, i)
	}
	s.Classes = slices.Compact(slices.SortedFunc(slices.Values(names), compareNames))
	s.Labels = make([]int, len(names))
	for i, name := range names {
		s.Labels[i], _ = slices.BinarySearchFunc(s.Classes, name, compareNames)
	}
	return nil
}

// compareNames puts 2 before 10.
func compareNames(a, b string) int {
	x, _ := strconv.Atoi(a)
	y, _ := strconv.Atoi(b)
	return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
}

func readElements(path string) ([]string, error) {
	a, err := ndarray.Open(path)
	if err != nil {
		return nil, err
	}
	defer a.Close()
	if slices.ContainsFunc(a.Shape[1:], func(side int) bool { return side > 1 }) {
		return nil, fmt.Errorf("%s: its shape is %v, and that of n labels is (n,)", path, a.Shape)
	}
	names := make([]string, a.Shape[0])
	for i := range names {
		names[i] = a.Text(i)
	}
	return names, nil
}

func readLines(path string) (names []string, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	for line := range strings.Lines(strings.TrimSpace(string(text))) {
		name := strings.TrimSpace(line)
		if x, err := strconv.ParseFloat(name, 64); err == nil && strings.Contains(name, "e+") { // as numpy.savetxt writes integers
			name = strconv.FormatFloat(x, 'f', -1, 64)
		}
		names = append(names, name)
	}
	return names, err
}
