package folder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"streamcode/internal/scan"
)

// subfolders returns the names of the folders in root.
func subfolders(root string) (names []string) {
	entries, _ := os.ReadDir(root) // listing the files reports the error
	for _, e := range entries {
		if !scan.Hidden(e.Name()) && (e.IsDir() || !e.Type().IsRegular() && isFolder(filepath.Join(root, e.Name()))) {
			names = append(names, e.Name())
		}
	}
	return names
}

// findFolder returns the path of the first of the names that is a folder in root,
// in any case of letters, or "".
func findFolder(root string, names ...string) string {
	present := subfolders(root)
	for _, name := range names {
		if i := slices.IndexFunc(present, func(p string) bool { return strings.EqualFold(p, name) }); i >= 0 {
			return filepath.Join(root, present[i])
		}
	}
	return ""
}

func checkFolder(root string) error {
	_, err := os.ReadDir(root)
	if errors.Is(err, syscall.ENOTDIR) {
		return fmt.Errorf("%s is a file: put it in a folder that is named after its class", root)
	}
	return err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func stem(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

func hasExtension(path, ext string) bool { return strings.EqualFold(filepath.Ext(path), ext) }

// nameOf returns a folder's own name, even if its path is "." or "..".
func nameOf(folder string) string {
	absolute, _ := filepath.Abs(folder) // without a working directory nothing can be read
	return filepath.Base(absolute)
}
