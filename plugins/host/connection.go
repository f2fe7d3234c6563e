package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"streamcode/plugins"
	"streamcode/plugins/protocol"
)

// Besides an error that the plugin itself reports, a call can fail in these ways.
type (
	interrupted struct{ error } // the process ended, perhaps because of another call
	invalid     struct{ error } // the answer broke the contract
)

// A connection makes calls to one process.
type connection struct {
	ctx     context.Context // done once the process is of no more use
	end     context.CancelCauseFunc
	process *process
	client  *plugin.Client
	service protocol.ExtractorClient
	memory  *memory
	shared  bool         // the plugin accepted the memory
	spec    plugins.Spec // under the default settings
	timeout time.Duration

	suspects atomic.Int32 // interrupted calls that are not yet cleared
	blamed   atomic.Bool  // the call that ended the process is known
}

// connect starts the program at an absolute path, for up to slots calls at once.
func connect(ctx context.Context, path string, slots int, options Options) (*connection, error) {
	if options.NoSharedMemory {
		slots = 0
	}
	c := &connection{memory: newMemory(slots), timeout: options.Timeout}
	c.ctx, c.end = context.WithCancelCause(ctx)
	c.process = newProcess(path, c.memory.files, options.Log)
	c.client = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  protocol.Handshake,
		Plugins:          protocol.Set(nil),
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		SkipHostEnv:      true,
		StartTimeout:     24 * time.Hour, // the watchdog comes first
		Logger:           hclog.NewNullLogger(),
		SyncStdout:       &lineWriter{emit: c.process.output.print},
		SyncStderr:       &lineWriter{emit: c.process.output.printError},
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: socketParent()},
		GRPCDialOptions:  []grpc.DialOption{grpc.WithIdleTimeout(0)}, // there is no socket to dial twice
		RunnerFunc: func(_ hclog.Logger, cmd *exec.Cmd, socketDir string) (runner.Runner, error) {
			c.process.cmd.Env = append(c.process.cmd.Env, cmd.Env...)
			c.process.socketDir = socketDir
			return supervised{c.process, c}, nil
		},
	})
	err := c.open()
	_ = os.RemoveAll(c.process.socketDir)
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// supervised is a process that ends with its connection, and its connection with it.
type supervised struct {
	*process
	c *connection
}

func (s supervised) Start(ctx context.Context) error {
	if err := s.process.Start(ctx); err != nil {
		return err
	}
	go func() {
		select {
		case <-s.exited:
			s.c.end(fmt.Errorf("it crashed (%w)", s.exit))
		case <-s.c.ctx.Done():
			s.kill()
		}
	}()
	return nil
}

// socketParent returns a temporary folder that leaves room in a socket's path of about 100 bytes.
func socketParent() string {
	if folder := os.TempDir(); len(folder) <= 55 {
		return folder
	}
	return "/tmp"
}

func (c *connection) open() error {
	if err := c.watch(startFactor*c.timeout, "it did not start within %v", c.dial); err != nil {
		return err
	}
	request := new(protocol.DescribeRequest)
	if len(c.memory.files) > 0 {
		request.ProbeFd = firstFD // by reading it, the plugin shows that it inherited the files
	}
	response, err := c.ask(request)
	c.spec = response.GetSpec().Decode()
	c.shared = len(c.memory.files) > 0 && string(response.GetProbe()) == probeText
	return err
}

func (c *connection) dial() error {
	client, err := c.client.Client()
	if err != nil {
		if c.process.cmd.Process == nil {
			return err // it never ran
		}
		select {
		case <-c.process.exited:
			if !c.process.announced {
				return fmt.Errorf("it ended before it answered as a plugin (%w)", c.process.exit)
			}
		default:
		}
		return fmt.Errorf("its handshake failed: %w; build it for version %d of the protocol", err, protocol.Handshake.ProtocolVersion)
	}
	service, err := client.Dispense(protocol.Service)
	c.service, _ = service.(protocol.ExtractorClient)
	return err
}

// watch runs f, and ends the process if that takes longer than limit. It counts
// ticks, so that time for which the host was suspended is not held against the plugin.
func (c *connection) watch(limit time.Duration, complaint string, f func() error) error {
	const ticks = 10
	ctx, finish := context.WithCancelCause(context.Background())
	go func() {
		ticker := time.NewTicker(max(limit/ticks, 1))
		defer ticker.Stop()
		for range ticks {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
		}
		hang := fmt.Errorf(complaint+"; if it is only slow, raise --plugin-timeout", limit)
		finish(hang)
		c.blamed.Store(true)
		c.end(hang)
	}()
	err := f()
	finish(nil)
	if hang := context.Cause(ctx); !errors.Is(hang, context.Canceled) {
		c.end(hang)
		return hang
	}
	return err
}

// call makes one remote call within limit, and says why it failed.
func (c *connection) call(limit time.Duration, rpc func() error) error {
	err := c.watch(limit, "it gave no answer within %v", rpc)
	s, fromRPC := status.FromError(err)
	switch {
	case err == nil || !fromRPC:
		return err
	case s.Code() != codes.Unavailable && c.ctx.Err() == nil:
		return errors.New(s.Message())
	}
	select { // the exit status says more than a broken socket
	case <-c.ctx.Done():
	case <-time.After(2 * c.process.cmd.WaitDelay):
		c.end(fmt.Errorf("it broke the connection (%s)", s.Message()))
	}
	return interrupted{context.Cause(c.ctx)}
}

func (c *connection) ask(request *protocol.DescribeRequest) (response *protocol.DescribeResponse, err error) {
	err = c.call(startFactor*c.timeout, func() (err error) {
		response, err = c.service.Describe(c.ctx, request)
		return err
	})
	if err != nil {
		return nil, err
	}
	return response, response.GetSpec().Decode().Validate()
}

func (c *connection) describe(network []byte, settings plugins.Settings) (plugins.Spec, error) {
	response, err := c.ask(&protocol.DescribeRequest{Settings: settings, Network: network})
	return response.GetSpec().Decode(), err
}

// extract fills dst with valid points, or fails. No other call may be using slot.
func (c *connection) extract(dst []float32, img *plugins.Image, spec plugins.Spec, slot int) error {
	request := &protocol.ExtractRequest{Settings: spec.Settings, Width: int32(img.Width), Height: int32(img.Height)}
	var answer []byte
	if c.shared {
		shared, points, err := c.memory.load(slot, img.Pix, len(dst))
		if err != nil {
			return err
		}
		request.Frame, answer = &protocol.ExtractRequest_Shared{Shared: shared}, protocol.Bytes(points)
	} else {
		request.Frame = &protocol.ExtractRequest_Pixels{Pixels: img.Pix}
	}
	frames := (img.Width*img.Height + timedPixels - 1) / timedPixels
	err := c.call(c.timeout*time.Duration(frames), func() error {
		response, err := c.service.Extract(c.ctx, request)
		if points := response.GetPoints(); len(points) > 0 {
			answer = points
		}
		return err
	})
	if err != nil {
		return err
	}
	if len(answer) != 4*len(dst) {
		return invalid{fmt.Errorf("it gave %d bytes of points, and %d blocks of %d float32 numbers take %d",
			len(answer), img.Grid().Len(), spec.BlockLen(), 4*len(dst))}
	}
	copy(protocol.Bytes(dst), answer) // first, so that the plugin cannot change what was checked
	if err := validate(spec, dst); err != nil {
		return invalid{err}
	}
	return nil
}

// close kills the process and waits for it. No call may be under way.
func (c *connection) close() {
	c.end(errClosed)
	c.process.kill()
	c.client.Kill()
	c.memory.close()
}
