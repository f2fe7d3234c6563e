package folder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"streamcode/internal/parallel"
	"streamcode/pipeline/media"
	"streamcode/train"
)

// unlabelled is the mask value that segmentation tools give to pixels of no class.
const unlabelled = 255

// readSegmented makes an item of each class in each picture.
func readSegmented(ctx context.Context, root string, o media.Options, skipped func(string, error)) (train.Dataset, error) {
	var data train.Dataset
	names, err := readNames(root)
	if err != nil {
		return data, err
	}
	images := filepath.Join(root, "images")
	var paths []string
	for _, f := range filesIn(images, skipped) {
		paths = append(paths, f.path)
	}
	maskOf := func(path string) (*mask, error) {
		relative, _ := filepath.Rel(images, path)
		return readMask(filepath.Join(root, "masks", stem(relative)+".png"))
	}

	present, failures := make([][]string, len(paths)), make([]error, len(paths))
	err = parallel.For(ctx, len(paths), func(i int) error {
		var m *mask
		if m, failures[i] = maskOf(paths[i]); m != nil {
			present[i], failures[i] = m.classes(names)
		}
		return nil
	})
	if err != nil {
		return data, err
	}
	for i, path := range paths {
		if failures[i] != nil {
			skipped(path, failures[i])
		}
		for _, name := range present[i] {
			if !slices.Contains(data.Classes, name) {
				data.Classes = append(data.Classes, name)
			}
			load := func() ([]train.Picture, error) {
				frames, err := readPicture(path, o)
				m, maskErr := maskOf(path)
				if err = errors.Join(err, maskErr); err != nil {
					return nil, err
				}
				return masked(frames, m, func(x, y int) bool {
					v := m.value(x, y)
					return uint(v) < uint(len(names)) && names[v] == name
				})
			}
			data.Items = append(data.Items, train.Item{Name: path, Class: slices.Index(data.Classes, name), Load: load})
		}
	}
	if len(data.Items) == 0 {
		return data, fmt.Errorf("no picture in %s has a mask that shows a class; the value %d means none", images, unlabelled)
	}
	data.Absent = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" || slices.Contains(data.Classes, name) })
	return data, nil
}

// readNames returns the class of each mask value, or "" for none. The list may
// also stand one folder up, beside train/ and val/.
func readNames(root string) ([]string, error) {
	data, err := os.ReadFile(filepath.Join(root, "classes.txt"))
	if errors.Is(err, os.ErrNotExist) {
		data, err = os.ReadFile(filepath.Join(root, "..", "classes.txt"))
	}
	if err != nil {
		return nil, fmt.Errorf("%s needs a classes.txt that names the masks' values, a line each from 0: %w", root, err)
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	var names []string
	for line := range strings.Lines(strings.TrimRight(text, " \t\n")) {
		if line = strings.TrimSpace(line); line == "-" {
			line = ""
		}
		names = append(names, line)
	}
	return names, err
}

// classes returns the names of the classes that show in m.
func (m *mask) classes(names []string) (present []string, err error) {
	size, last := m.Bounds().Size(), unlabelled
	if len(names) > unlabelled {
		last = len(names)
	}
	none := last
	for i := range size.X * size.Y {
		v := m.value(i%size.X, i/size.X)
		switch {
		case v == last || v == none:
		case v == coloured:
			return nil, fmt.Errorf("the mask %s has colours; save it with a grey level or a palette index for each class", m.path)
		case v >= len(names):
			return nil, fmt.Errorf("the mask %s has the value %d, and classes.txt names only 0 to %d", m.path, v, len(names)-1)
		case names[v] != "" && !slices.Contains(present, names[v]):
			present = append(present, names[v])
		}
		last = v
	}
	return present, nil
}
