package host

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"streamcode/plugins"
)

// Prefix begins the file name of an installed plugin. The plugin's name follows.
const Prefix = "streamcode-plugin-"

// Folder returns the user's plugin folder.
func Folder() string {
	config, err := os.UserConfigDir()
	if err != nil {
		config = "$HOME/.config" // only for messages: a relative folder is never searched
	}
	return filepath.Join(config, "streamcode", "plugins")
}

// Installed returns the paths of the plugins in Folder and on PATH, by name.
// The first of a name wins. Relative folders are skipped, so that what lies
// in the working directory is never run. The plugin for networks comes with
// streamcode, and so is also found beside the running program.
func Installed() map[string]string {
	paths := map[string]string{}
	for _, folder := range append([]string{Folder()}, filepath.SplitList(os.Getenv("PATH"))...) {
		if !filepath.IsAbs(folder) {
			continue
		}
		entries, _ := os.ReadDir(folder) // PATH often names folders that do not exist
		for _, entry := range entries {
			name, ok := strings.CutPrefix(entry.Name(), Prefix)
			if !ok || paths[name] != "" {
				continue
			}
			if path, err := exec.LookPath(filepath.Join(folder, entry.Name())); err == nil {
				paths[name] = path
			}
		}
	}
	if self, err := os.Executable(); err == nil && paths[plugins.NetworkExtractor] == "" {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), Prefix+plugins.NetworkExtractor)); err == nil {
			paths[plugins.NetworkExtractor] = path
		}
	}
	return paths
}

// StartInstalled starts one of the [Installed] plugins, which must declare the name in its file name.
func StartInstalled(ctx context.Context, name, path string, options Options) (*Plugin, error) {
	p, err := Start(ctx, Program{Path: path}, options)
	if err != nil {
		return nil, err
	}
	if declared := p.Spec().Name; declared != name {
		p.Close()
		return nil, fmt.Errorf("plugin %s: it calls itself %q: rename the file to %s", path, declared, Prefix+declared)
	}
	return p, nil
}
