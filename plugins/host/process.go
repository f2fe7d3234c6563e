package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/netip"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/rs/zerolog"
)

// guardScript leads the plugin's process group. Its standard input ends when
// the host does, by whatever cause. It then removes the socket's folder and
// kills the group, so a plugin need do nothing to be cleaned up after.
const guardScript = `trap '' HUP INT TERM; read -r _; command -p rm -rf -- "$1"; kill -s KILL 0`

// passedOn matches the only variables of the host's environment that a plugin gets.
var passedOn = regexp.MustCompile(`^(PATH|HOME|TMPDIR|TZ|LANG|LC_[A-Z]+|(DY)?LD_LIBRARY_PATH|PYTHONPATH|VIRTUAL_ENV|CONDA_PREFIX|` +
	`GOMAXPROCS|OMP_NUM_THREADS|CUDA_VISIBLE_DEVICES|STREAMCODE_PLUGIN_\w+)=`)

// handshakeLine matches the line in which a plugin gives its address.
var handshakeLine = regexp.MustCompile(`1\|\d+\|(unix|tcp)\|.+`)

// A process is one run of a plugin's program, with whatever that starts.
// It is go-plugin's runner.Runner.
type process struct {
	cmd       *exec.Cmd
	socketDir string
	output    output
	handshake *io.PipeReader // the only output that go-plugin sees
	announced bool           // it gave its address

	kill   func()        // ends the process group
	exited chan struct{} // closed once it has ended, and exit is set
	exit   error
}

func newProcess(path string, inherited []*os.File, log zerolog.Logger) *process {
	cmd := &exec.Cmd{Path: path, Args: []string{path}, ExtraFiles: inherited, WaitDelay: time.Second}
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return !passedOn.MatchString(variable) })
	cmd.Env = append(cmd.Env, "PYTHONUNBUFFERED=1") // or what it prints would die with it
	return &process{cmd: cmd, output: output{log: log}, kill: func() {}, exited: make(chan struct{})}
}

func (p *process) Start(context.Context) error {
	guard := exec.Command("/bin/sh", "-c", guardScript, "streamcode-guard", p.socketDir)
	guard.Env, guard.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	if _, err := guard.StdinPipe(); err != nil { // open until guard.Wait
		return err
	}
	if err := guard.Start(); err != nil {
		return err
	}
	killGroup := sync.OnceFunc(func() {
		_ = syscall.Kill(-guard.Process.Pid, syscall.SIGKILL)
		_ = guard.Wait()
	})

	var announce *io.PipeWriter
	p.handshake, announce = io.Pipe()
	stderr := &lineWriter{emit: p.output.printError}
	stdout := &lineWriter{emit: func(line string) {
		if address := handshakeLine.FindString(line); !p.announced && address != "" {
			_, _ = fmt.Fprintln(announce, address)
			p.announced, line = true, strings.TrimSuffix(line, address)
		}
		p.output.print(line)
	}}
	p.cmd.Stdout, p.cmd.Stderr = stdout, stderr
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}
	if err := p.cmd.Start(); err != nil {
		killGroup()
		return explainStart(p.cmd.Path, err)
	}
	p.kill = func() {
		killGroup()
		_ = p.cmd.Process.Kill() // it may have left the group
	}
	go func() {
		_ = p.cmd.Wait() // ProcessState tells more
		killGroup()
		stdout.flush()
		stderr.flush()
		p.exit = fmt.Errorf("%v%s", p.cmd.ProcessState, p.output.lastError())
		close(p.exited)
		_ = announce.Close()
	}()
	return nil
}

// explainStart says what to do about a program that the system would not run.
func explainStart(path string, err error) error {
	info, statErr := os.Stat(path)
	switch {
	case statErr != nil:
		return errors.Unwrap(statErr)
	case info.IsDir():
		return errors.New("it is a folder: give the path of the plugin's program")
	case errors.Is(err, fs.ErrPermission):
		return errors.New("it may not be run: make it executable with chmod +x")
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("the interpreter that it names is not installed")
	case errors.Is(err, syscall.ENOEXEC):
		return errors.New("it is neither a program for this system nor a script with a #! line")
	}
	return err
}

func (p *process) Wait(context.Context) error {
	<-p.exited
	return p.exit
}

func (p *process) Kill(context.Context) error {
	p.kill()
	return nil
}

// ID is empty until the process has started.
func (p *process) ID() string {
	if p.cmd.Process == nil {
		return ""
	}
	return fmt.Sprint(p.cmd.Process.Pid)
}

func (p *process) Name() string                    { return p.cmd.Path }
func (p *process) Stdout() io.ReadCloser           { return p.handshake }
func (p *process) Stderr() io.ReadCloser           { return io.NopCloser(strings.NewReader("")) }
func (p *process) Diagnose(context.Context) string { return "" }

// PluginToHost keeps frames on this machine.
func (p *process) PluginToHost(network, address string) (string, string, error) {
	if ip, _ := netip.ParseAddrPort(address); network != "unix" && !ip.Addr().IsLoopback() {
		return "", "", fmt.Errorf("its address %s is neither a Unix socket nor a loopback port", address)
	}
	return network, address, nil
}

func (p *process) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
