package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"streamcode/internal/address"
	"streamcode/pipeline/record"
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
	stdout, stderr io.Writer
	log            zerolog.Logger
	quiet          bool
	started        bool // the command line was understood
	failures       atomic.Int64
	lastFailure    atomic.Value // its text
}

// A usageError is a fault in the command line that only the command itself can see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// run runs a command line and returns its exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{stdout: stdout, stderr: zerolog.SyncWriter(stderr)}
	a.log = zerolog.New(zerolog.ConsoleWriter{Out: a.stderr, NoColor: true, TimeFormat: time.TimeOnly}).
		Level(zerolog.InfoLevel).With().Timestamp().Logger()
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(a.stderr)

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err != nil && (!a.started || errors.As(err, new(usageError))):
		fmt.Fprintf(a.stderr, "streamcode: %v\nSee '%s --help'.\n", address.Hide(err.Error(), args), cmd.CommandPath())
		return exitUsage
	case err != nil && ctx.Err() != nil:
		a.log.Error().Msg("interrupted")
	case err != nil:
		a.log.Error().Msg(address.Hide(err.Error(), args))
	case a.failures.Load() == 0:
		return exitOK
	}
	return exitFailed
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "streamcode",
		Short: "Label the textures in pictures and videos, block by block",
		Example: `  streamcode label yard.mp4 --overlay seen.mp4
  streamcode train surfaces/ --out surfaces.model
  streamcode label photos/ --model surfaces.model --format csv`,
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if a.quiet {
				a.log = a.log.Level(zerolog.WarnLevel)
			}
			err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
			a.started = err == nil
			return err
		},
	}
	root.PersistentFlags().BoolVarP(&a.quiet, "quiet", "q", false, "print only warnings and errors to standard error")
	root.AddCommand(
		a.labelCommand(),
		a.tagCommand(),
		a.encodeCommand(),
		a.serveCommand(),
		a.trainCommand(),
		a.evalCommand(),
		a.modelCommand(),
		a.pluginCommand(),
	)
	return root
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
	a.failures.Add(1)
	a.log.Warn().Msgf("%s: %v", record.Printable(path), err)
}

// progress returns a bar on standard error. A total of −1 is not known.
func (a *app) progress(description string, total int) *progressbar.ProgressBar {
	return progressbar.NewOptions(total,
		progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription(description),
		progressbar.OptionSetVisibility(!a.quiet), progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionShowCount(), progressbar.OptionThrottle(200*time.Millisecond), progressbar.OptionClearOnFinish())
}
