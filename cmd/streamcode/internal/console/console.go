// Package console shares standard error between the commands' log and their progress bars.
package console

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A Console shows one bar after another, and keeps what is written to it off
// their line. It is safe for concurrent use.
type Console struct {
	Quiet bool // shows no bars

	out      io.Writer
	terminal bool // bars would only litter a pipe or a log file

	mu  sync.Mutex
	bar *progressbar.ProgressBar
}

// New returns a Console that writes to out.
func New(out io.Writer) *Console {
	file, ok := out.(*os.File)
	return &Console{out: out, terminal: ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"}
}

// Write clears the bar, which comes back with its next step.
func (c *Console) Write(text []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clear()
	return c.out.Write(text)
}

// Clear takes away a bar that is not finished.
func (c *Console) Clear() { _, _ = c.Write(nil) }

func (c *Console) clear() {
	if c.bar != nil && !c.bar.IsFinished() {
		_ = c.bar.Clear() // a broken standard error is no reason to stop
	}
}

// Start begins a stage of total steps, or −1 if that is not known. It returns the function that counts one.
func (c *Console) Start(stage string, total int) (step func()) {
	if c.Quiet || !c.terminal || total == 0 {
		return func() {}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clear()
	c.bar = progressbar.NewOptions(total,
		progressbar.OptionSetWriter(c.out), progressbar.OptionSetDescription(stage), progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionShowCount(), progressbar.OptionThrottle(200*time.Millisecond), progressbar.OptionClearOnFinish(),
		progressbar.OptionSetSpinnerChangeInterval(0))
	return c.step
}

// Progress is Start for a caller that counts from 0, one step at a time.
func (c *Console) Progress(stage string, done, total int) {
	if done == 0 {
		c.Start(stage, total)
	} else {
		c.step()
	}
}

func (c *Console) step() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar != nil {
		_ = c.bar.Add(1)
	}
}
