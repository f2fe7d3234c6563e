package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"streamcode/cmd/streamcode/internal/conformance"
	"streamcode/cmd/streamcode/internal/scaffold"
	"streamcode/internal/quote"
	"streamcode/pipeline"
	"streamcode/plugins"
	"streamcode/plugins/host"
	"streamcode/points"
)

func (a *app) pluginCommand() *cobra.Command {
	cmd := group("plugin", "List, write and test feature plugins", a.pluginListCommand(), a.pluginNewCommand(), a.pluginCheckCommand())
	cmd.Long = fmt.Sprintf("A feature plugin is a program that describes blocks. To install one, put it\nas %sNAME on PATH or in %s", host.Prefix, host.Folder())
	return cmd
}

func (a *app) pluginListCommand() *cobra.Command {
	var f timeoutFlag
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the built-in and installed extractors, with their default settings",
		Args:  cobra.NoArgs,
		RunE: func(_ *cobra.Command, _ []string) error {
			options, err := f.hostOptions(a)
			if err != nil {
				return err
			}
			return a.listPlugins(options)
		},
	}
	f.register(cmd)
	return cmd
}

func (a *app) listPlugins(options host.Options) error {
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tVERSION\tPOINTS\tPIXELS\tFROM\tSETTINGS")
	row := func(s plugins.Spec, from string) {
		fmt.Fprintf(table, "%s\t%s\t%d × %s(%d)\t%s\t%s\t%s\n", quote.Printable(s.Name), quote.Printable(s.Version),
			s.Points, s.Manifold, s.Size, s.Pixels, quote.Printable(from), quote.Printable(s.Settings.String()))
	}
	for _, name := range slices.Sorted(maps.Keys(pipeline.Builtins)) {
		e, err := pipeline.FindBuiltin(name, nil)
		if err != nil {
			return err
		}
		row(e.Spec(), "built in")
	}
	installed := host.Installed()
	for _, name := range slices.Sorted(maps.Keys(installed)) {
		from := installed[name]
		p, err := host.StartInstalled(a.ctx, name, from, options)
		if err != nil {
			a.fail(name, err)
			continue
		}
		p.Close()
		if pipeline.Builtins[name] != nil {
			from += " (only with --plugin)"
		}
		row(p.Spec(), from)
	}
	return table.Flush()
}

func (a *app) pluginNewCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "new NAME",
		Short: "Write a working Go plugin to the new folder NAME",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			name := args[0]
			if err := scaffold.CheckName(name); err != nil {
				return usageError{err}
			}
			if pipeline.Builtins[name] != nil || name == points.Name {
				return usagef("%q is built in: choose another name", name)
			}
			if err := scaffold.Write(name, name); err != nil {
				return err
			}
			_, err := fmt.Fprintf(a.stdout, `The descriptor is in %s/main.go. Next:

  cd %[1]s
  go build
  streamcode plugin check ./%[2]s
  streamcode train FOLDER --out %[1]s.model --plugin ./%[2]s
`, name, host.Prefix+name)
			return err
		},
	}
}

type pluginCheckFlags struct {
	timeoutFlag
	settings string
}

func (a *app) pluginCheckCommand() *cobra.Command {
	var f pluginCheckFlags
	cmd := &cobra.Command{
		Use:   "check PATH",
		Short: "Test a plugin's points, determinism and speed",
		Args:  cobra.ExactArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return a.checkPlugin(args[0], &f) },
	}
	f.register(cmd)
	cmd.Flags().StringVar(&f.settings, "settings", "", "check under `key=value;...` in place of the defaults")
	return cmd
}

func (a *app) checkPlugin(path string, f *pluginCheckFlags) error {
	program, programErr := host.ParseProgram(path)
	settings, settingsErr := plugins.ParseSettings(f.settings)
	options, optionsErr := f.hostOptions(a)
	if err := cmp.Or(programErr, settingsErr, optionsErr); err != nil {
		return usageError{err}
	}
	for result := range conformance.Run(a.ctx, program, settings, options) {
		verdict := "ok"
		if result.Err != nil {
			verdict, result.Detail = "FAIL", result.Err.Error()
			a.failed.Store(true)
		}
		if _, err := fmt.Fprintf(a.stdout, "%-4s  %-12s  %s\n", verdict, result.Check, quote.Printable(result.Detail)); err != nil {
			return err
		}
	}
	return a.ctx.Err()
}
