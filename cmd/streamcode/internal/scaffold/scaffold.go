// Package scaffold writes the Go module from which a new plugin starts, for the
// plugin new command.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"streamcode/plugins"
)

// The templates end in .tmpl to hide them from the go command, and have NAME for the plugin's name.
//
//go:embed template
var templates embed.FS

var validName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,63}$`)

// CheckName refuses a name that would not do for a folder, a module and an extractor.
func CheckName(name string) error {
	if !validName.MatchString(name) {
		return fmt.Errorf("%q cannot name a plugin: start with a lower-case letter, and go on with up to 63 of those, digits, - and _", name)
	}
	return nil
}

// Write makes folder, which must not exist, a module that builds the plugin
// name. It holds its own copy of the kit, so it builds anywhere.
func Write(folder, name string) error {
	if err := CheckName(name); err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o777); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already: choose another name, or move it away", folder)
	} else if err != nil {
		return err
	}
	if err := fill(folder, name); err != nil {
		return errors.Join(err, os.RemoveAll(folder))
	}
	return nil
}

func fill(folder, name string) error {
	if err := os.CopyFS(filepath.Join(folder, "streamcode", "plugins"), plugins.KitSources); err != nil {
		return err
	}
	return fs.WalkDir(templates, "template", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := templates.ReadFile(path)
		if err != nil {
			return err
		}
		target := filepath.Join(folder, strings.TrimSuffix(strings.TrimPrefix(path, "template"), ".tmpl"))
		return os.WriteFile(target, bytes.ReplaceAll(text, []byte("NAME"), []byte(name)), 0o666)
	})
}
