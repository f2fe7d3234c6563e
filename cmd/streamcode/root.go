package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"streamcode/cmd/streamcode/internal/address"
	"streamcode/cmd/streamcode/internal/console"
	"streamcode/internal/quote"
)

// The exit statuses.
const (
	exitOK = iota
	exitFailed
	exitUsage
)

// version is set by the Makefile.
var version = "devel"

// An app holds what every command shares.
type app struct {
	ctx       context.Context
	stdout    io.Writer
	console   *console.Console // standard error
	log       zerolog.Logger
	force     bool     // outputs replace files that streamcode did not write
	arguments []string // all that may hold a password
	started   bool     // the command line was understood
	cleanups  []func() // run when the command has ended

	failed      atomic.Bool
	failedItems sync.Map     // by name
	lastFailure atomic.Value // its text
}

// A usageError is a fault in the command line that only the command itself can see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// run runs a command line and returns its exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{ctx: ctx, stdout: stdout, arguments: slices.Clone(args), console: console.New(stderr)}
	a.log = zerolog.New(zerolog.ConsoleWriter{Out: a.console, NoColor: true, TimeFormat: time.TimeOnly}).
		Level(zerolog.InfoLevel).With().Timestamp().Logger()
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(a.console)

	cmd, err := root.ExecuteC()
	a.console.Clear()
	for _, cleanup := range a.cleanups {
		cleanup()
	}
	switch {
	case err != nil && (!a.started || errors.As(err, new(usageError))):
		fmt.Fprintf(a.console, "streamcode: %v\n", address.Hide(err.Error(), a.arguments))
		if !a.started && !cmd.HasSubCommands() {
			fmt.Fprintln(a.console, "Usage:", cmd.UseLine())
		}
		fmt.Fprintf(a.console, "See '%s --help'.\n", cmd.CommandPath())
		return exitUsage
	case readerLeft(err): // which is no news to the user
	case err != nil && ctx.Err() != nil:
		a.log.Error().Msg("interrupted")
	case err != nil:
		a.log.Error().Msg(address.Hide(err.Error(), a.arguments))
	case !a.failed.Load():
		return exitOK
	}
	return exitFailed
}

func readerLeft(err error) bool {
	write, ok := errors.AsType[*os.PathError](err)
	return ok && write.Path == os.Stdout.Name() && errors.Is(write, syscall.EPIPE)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "streamcode",
		Short: "Label the textures in pictures and videos, block by block",
		Example: `  streamcode label yard.mp4 --overlay seen.mp4
  streamcode serve 0
  streamcode train surfaces/ --out surfaces.model
  streamcode tag photos/ --model surfaces.model --out tags.csv`,
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			a.applyQuiet()
			err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
			a.started = err == nil
			return err
		},
	}
	root.PersistentFlags().BoolVarP(&a.console.Quiet, "quiet", "q", false, "print only warnings and errors to standard error")
	root.PersistentFlags().BoolVar(&a.force, "force", false, "let an output replace a file that streamcode did not write, unless it is an input")
	root.AddCommand(
		a.labelCommand(),
		a.tagCommand(),
		a.similarCommand(),
		a.encodeCommand(),
		a.serveCommand(),
		a.trainCommand(),
		a.evalCommand(),
		a.modelCommand(),
		a.pluginCommand(),
	)
	for _, cmd := range root.Commands() {
		cmd.Flags().SortFlags = false // a command's own come first, and the rest by topic
	}
	return root
}

func (a *app) applyQuiet() {
	if a.console.Quiet {
		a.log = a.log.Level(zerolog.WarnLevel)
	}
}

// group returns a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return usagef("%s needs a subcommand", name) },
	}
	cmd.AddCommand(commands...)
	return cmd
}

// fail reports a file that failed. The command goes on, and ends with exitFailed.
func (a *app) fail(path string, err error) {
	a.failed.Store(true)
	a.warn(path, err.Error())
}

func (a *app) warn(source, about string) {
	a.log.Warn().Msgf("%s: %s", quote.Printable(source), about)
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }
