package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxSettings bounds the size of a settings file, in bytes.
const maxSettings = 1 << 20

// acceptSettings gives cmd the flag --settings: a file of sources and flags, so
// that passwords need not be on the command line, which every user can read.
func (a *app) acceptSettings(cmd *cobra.Command) {
	path := cmd.Flags().String("settings", "", "read more sources and flags from `FILE`, as lines of NAME = VALUE")
	var sources []string
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		if *path == "" {
			return nil
		}
		if sources, err = a.applySettings(*path, cmd); err == nil {
			err = cmd.ValidateFlagGroups()
		}
		if err != nil {
			return usageError{err}
		}
		a.applyQuiet()
		return nil
	}
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return run(cmd, append(args, sources...)) }
}

// applySettings sets the flags that the command line has left alone, and returns
// the file's sources. Its errors quote no line, as any may hold a password.
func (a *app) applySettings(path string, cmd *cobra.Command) (sources []string, err error) {
	text, err := readSettings(path)
	if err != nil {
		return nil, err
	}
	flags, fromFile := cmd.Flags(), map[string]bool{}
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		name, value, ok := strings.Cut(line, "=")
		name, value = strings.TrimPrefix(strings.TrimSpace(name), "--"), unquote(strings.TrimSpace(value))
		a.arguments = append(a.arguments, value)
		switch flag := flags.Lookup(name); {
		case ok && name == "source":
			sources = append(sources, value)
		case !ok || flag == nil || name == "settings":
			return nil, fmt.Errorf("%s, line %d: a line is NAME = VALUE, and NAME is source or a flag", path, i+1)
		case flag.Changed && !fromFile[name]:
		case flags.Set(name, value) != nil:
			return nil, fmt.Errorf("%s, line %d: that is no value for --%s, which is: %s", path, i+1, name, strings.ReplaceAll(flag.Usage, "`", ""))
		default:
			fromFile[name] = true
		}
	}
	return sources, nil
}

// readSettings returns the text of a file in UTF-8 or, with a byte order mark, UTF-16.
func readSettings(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(encoding.Nop.NewDecoder())), maxSettings+1))
	if err == nil && (len(text) > maxSettings || bytes.IndexByte(text, 0) >= 0) {
		err = errors.New(path + " is no settings file, which is text of up to 1 MiB")
	}
	return string(text), err
}

// unquote removes the quotes that a habit from the shell puts round a value.
func unquote(value string) string {
	if n := len(value); n >= 2 && value[0] == value[n-1] && (value[0] == '"' || value[0] == '\'') {
		return value[1 : n-1]
	}
	return value
}
