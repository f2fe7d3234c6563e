package host

import (
	"bytes"
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/fake"
	"streamcode/plugins"
)

// hostVariable makes the test binary a host of the plugin that it names.
const hostVariable = "TEST_HOST_OF"

func TestMain(m *testing.M) {
	fake.ServeIfAsked()
	if path := os.Getenv(hostVariable); path != "" {
		hostUntilKilled(path)
	}
	runtime.GOMAXPROCS(max(2, runtime.GOMAXPROCS(0))) // two calls at once
	os.Exit(m.Run())
}

// hostUntilKilled logs what the plugin says of itself, and then makes it hang.
func hostUntilKilled(path string) {
	log := zerolog.New(os.Stdout)
	p, err := Start(context.Background(), Program{Path: path}, Options{Log: log, Timeout: time.Hour})
	if err != nil {
		log.Fatal().Err(err).Send()
	}
	e := &extractor{plugin: p, spec: p.Spec()}
	_, err = act(e, "tell")
	log.Err(err).Send()
	_, err = act(e, "hang")
	log.Fatal().Err(err).Send()
}

const patient = time.Minute // for what must not time out on a loaded machine

func script(t testing.TB, commands string) Program {
	return Program{Path: fake.Script(t, filepath.Join(t.TempDir(), "fake"), commands)}
}

func open(t testing.TB, program Program, settings plugins.Settings, options Options) (*Plugin, plugins.Extractor) {
	options.Timeout = patient
	p, err := Start(t.Context(), program, options)
	require.NoError(t, err)
	t.Cleanup(p.Close)
	e, err := p.New(settings)
	require.NoError(t, err)
	return p, e
}

func extract(e plugins.Extractor, img *plugins.Image) ([]float32, error) {
	points := make([]float32, img.Grid().Len()*e.Spec().BlockLen())
	return points, e.Extract(points, img)
}

// act extracts a frame of ten blocks that asks the fake plugin to do something.
func act(e plugins.Extractor, what string) ([]float32, error) {
	var img plugins.Image
	img.Reset(plugins.Grey, 160, 64)
	copy(img.Pix, "!"+what+"!")
	return extract(e, &img)
}

func pid(t *testing.T, e plugins.Extractor) int {
	points, err := act(e, "pid")
	require.NoError(t, err)
	return int(points[len(points)-4])
}

type safeBuffer struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (s *safeBuffer) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.Write(text)
}

func (s *safeBuffer) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.String()
}

func (s *safeBuffer) await(t *testing.T, text string) {
	require.Eventually(t, func() bool { return strings.Contains(s.String(), text) }, patient, time.Millisecond, text)
}

func TestPointsEqualThoseInProcess(t *testing.T) {
	for name, route := range map[string]struct {
		commands string
		options  Options
		shared   bool
	}{
		"shared memory":        {shared: runtime.GOOS == "linux"},
		"socket":               {options: Options{NoSharedMemory: true}},
		"files lost in launch": {commands: "exec 3</dev/null"},
	} {
		t.Run(name, func(t *testing.T) {
			settings := plugins.Settings{"pixels": "bgr"}
			p, remote := open(t, script(t, route.commands), settings, route.options)
			local, err := fake.New(settings)
			require.NoError(t, err)
			assert.Equal(t, local.Spec(), remote.Spec())
			assert.Equal(t, route.shared, p.SharesMemory())
			for _, size := range [][2]int{{32, 32}, {33, 47}, {7680, 4320}, {100, 70}, {640, 480}} {
				var img plugins.Image
				img.Reset(plugins.BGR, size[0], size[1])
				_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix)
				want, _ := extract(local, &img)
				got, err := extract(remote, &img)
				require.NoError(t, err)
				require.Equal(t, want, got)
			}
		})
	}
}

func TestMisbehaviourFailsOneFrameAndRestarts(t *testing.T) {
	for what, cause := range map[string]string{
		"panic":      "it crashed (exit status 2: panic: out of ideas)",
		"exit":       "it crashed (exit status 3)",
		"NaN":        "it gave NaN for block 9",
		"infinite":   "it gave +Inf for block 9",
		"indefinite": "it gave a matrix that is not positive definite for block 9",
		"singular":   "it gave a matrix that is not positive definite for block 9",
		"asymmetric": "it gave a matrix that is not symmetric for block 9",
	} {
		t.Run(what, func(t *testing.T) {
			program := script(t, "")
			_, e := open(t, program, nil, Options{})
			before := pid(t, e)
			_, err := act(e, what)
			require.EqualError(t, err, "plugin "+program.Path+": "+cause)
			assert.NotEqual(t, before, pid(t, e))
		})
	}
}

func TestAVectorOffTheSphereFails(t *testing.T) {
	_, e := open(t, script(t, ""), plugins.Settings{"manifold": "sphere"}, Options{})
	_, err := act(e, "")
	assert.ErrorContains(t, err, "a vector of length 34, which is off the unit sphere, for block 0")
}

func TestTheWrongCountFails(t *testing.T) {
	p, e := open(t, script(t, ""), nil, Options{})
	if p.SharesMemory() {
		for range cap(p.slots) {
			pid(t, e) // leaves valid points in every slot
		}
		_, err := act(e, "too few")
		require.ErrorContains(t, err, "it gave too few numbers for block 9")
	}

	p, _ = open(t, script(t, ""), nil, Options{NoSharedMemory: true})
	expected := p.Spec()
	expected.Points = 2
	_, err := act(&extractor{plugin: p, spec: expected}, "")
	assert.ErrorContains(t, err, "it gave 160 bytes of points, and 10 blocks of 8 float32 numbers take 320")
}

func TestAHangTimesOut(t *testing.T) {
	p, e := open(t, script(t, ""), nil, Options{})
	before := pid(t, e)
	p.conn.timeout = 50 * time.Millisecond // for this run alone
	_, err := act(e, "hang")
	require.ErrorContains(t, err, "it gave no answer within 50ms")
	assert.NotEqual(t, before, pid(t, e))
}

func TestARefusalKeepsTheProcess(t *testing.T) {
	_, e := open(t, script(t, ""), nil, Options{})
	before := pid(t, e)
	_, err := act(e, "refuse")
	require.ErrorContains(t, err, "fake: not this one")
	assert.Equal(t, before, pid(t, e))
}

func TestPrintingOnlyReachesTheLog(t *testing.T) {
	var log safeBuffer
	p, e := open(t, script(t, "echo before the handshake; printf unfinished"), nil, Options{Log: zerolog.New(&log)})
	_, err := act(e, "print")
	require.NoError(t, err)
	for _, text := range []string{"before the handshake", "unfinished", "to standard output", "flood"} {
		log.await(t, `"text":"`+text+`"`)
	}
	p.Close()
	assert.Less(t, len(log.String()), 100_000)
}

func TestACrashSparesOtherFrames(t *testing.T) {
	mark := filepath.Join(t.TempDir(), "mark")
	_, e := open(t, script(t, "export MARK="+mark), nil, Options{})
	bystander := make(chan error)
	go func() {
		_, err := act(e, "linger")
		bystander <- err
	}()
	require.Eventually(t, func() bool { _, err := os.Stat(mark); return err == nil }, patient, time.Millisecond)
	_, err := act(e, "panic")
	require.ErrorContains(t, err, "out of ideas")
	assert.NoError(t, <-bystander)
}

func TestInvalidAnswersInARowDoNotFailTheNextFrame(t *testing.T) {
	_, e := open(t, script(t, ""), nil, Options{})
	for range 5 * maxWaitedDeaths {
		_, err := act(e, "NaN")
		require.ErrorContains(t, err, "NaN")
	}
	_, err := act(e, "")
	assert.NoError(t, err)
}

func TestAHopelessPluginIsPausedAndThenTriedAgain(t *testing.T) {
	p, e := open(t, script(t, ""), nil, Options{})
	_, err := act(e, "exit")
	require.Error(t, err)
	p.died(err)
	p.deaths.failures.Store(101)
	p.deaths.until = time.Now().Add(time.Hour)
	_, err = act(e, "")
	require.ErrorContains(t, err, "it is paused after 101 failures in a row; the last time, plugin")

	p.deaths.until = time.Now()
	pid(t, e)
	assert.Zero(t, p.deaths.failures.Load())

	// Now that it has managed a frame, others wait for it however often it has crashed.
	_, _ = act(e, "exit")
	p.deaths.failures.Store(100)
	pid(t, e)
}

func TestThePauseDoubles(t *testing.T) {
	var b backoff
	for _, milliseconds := range []int{10, 20, 40, 80, 160, 320, 640, 1000, 1000} {
		pause, before := time.Duration(milliseconds)*time.Millisecond, time.Now()
		b.fail()
		assert.WithinRange(t, b.until, before.Add(pause), time.Now().Add(pause))
	}
}

func TestAFailedStartIsExplained(t *testing.T) {
	file := func(text string, mode os.FileMode) Program {
		path := filepath.Join(t.TempDir(), "plugin")
		require.NoError(t, os.WriteFile(path, []byte(text), mode))
		return Program{Path: path}
	}
	for cause, program := range map[string]Program{
		"no such file":      {Path: "sh"}, // never looked up on PATH
		"it is a folder":    {Path: t.TempDir()},
		"chmod +x":          file("#!/bin/sh\n", 0o666),
		"interpreter":       file("#!/no/such/python\n", 0o777),
		"neither a program": file("text\n", 0o777),
		"before it answered as a plugin (exit status 1: No module named grpc)": script(t, "echo No module named grpc >&2; exit 1"),
		"version 1 of the protocol": script(t, "echo '1|2|unix|socket|grpc'; sleep 600"),
	} {
		_, err := Start(t.Context(), program, Options{Timeout: patient})
		require.ErrorContains(t, err, cause)
		assert.Equal(t, strings.Contains(cause, "protocol"), strings.Contains(err.Error(), "handshake"), err)
	}
	_, err := Start(t.Context(), script(t, "sleep 600"), Options{Timeout: 10 * time.Millisecond})
	assert.ErrorContains(t, err, "it did not start within 30ms")
}

func TestOnlyLocalAddressesAreAccepted(t *testing.T) {
	for address, local := range map[string]bool{"127.0.0.1:1234": true, "[::1]:1234": true, "192.0.2.1:1234": false, "example.invalid:1": false} {
		_, _, err := new(process).PluginToHost("tcp", address)
		assert.Equal(t, local, err == nil, address)
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	p, _ := open(t, script(t, ""), nil, Options{})
	_, err := p.New(plugins.Settings{"colour": "red"})
	require.ErrorContains(t, err, `there is no setting "colour"`)
	_, err = p.New(plugins.Settings{"manifold": "torus"})
	assert.ErrorContains(t, err, `its manifold "torus"`)
}

func TestAReplacedProgramIsRefusedAtRestart(t *testing.T) {
	for cause, pinned := range map[string]bool{"it changed while in use": false, "not the pinned": true} {
		program := script(t, "")
		if pinned {
			sum, err := program.Checksum()
			require.NoError(t, err)
			program, err = ParseProgram(program.Path + "@sha256:" + sum)
			require.NoError(t, err)
		}
		_, e := open(t, program, nil, Options{})
		_, _ = act(e, "exit")
		pid(t, e)
		fake.Script(t, program.Path, "export VERSION=2")
		_, _ = act(e, "exit")
		_, err := act(e, "")
		assert.ErrorContains(t, err, cause)
	}
	_, err := ParseProgram("plugin@sha256:")
	assert.ErrorContains(t, err, "64 hexadecimal digits")
}

func TestClosingEndsACallThatHangs(t *testing.T) {
	var log safeBuffer
	p, e := open(t, script(t, ""), nil, Options{Log: zerolog.New(&log)})
	done := make(chan error)
	go func() {
		_, err := act(e, "hang")
		done <- err
	}()
	log.await(t, "hanging")
	p.Close()
	assert.ErrorContains(t, <-done, "it was closed")
}

func TestALongTemporaryFolderWorks(t *testing.T) {
	program, folder := script(t, ""), filepath.Join(t.TempDir(), strings.Repeat("long", 30))
	require.NoError(t, os.Mkdir(folder, 0o777))
	t.Setenv("TMPDIR", folder)
	_, e := open(t, program, nil, Options{})
	assert.Positive(t, pid(t, e))
}

// BenchmarkExtract times the crossing for a 1080p frame: the fake plugin does next to nothing.
func BenchmarkExtract(b *testing.B) {
	for name, options := range map[string]Options{"shared": {}, "socket": {NoSharedMemory: true}} {
		b.Run(name, func(b *testing.B) {
			_, e := open(b, script(b, ""), nil, options)
			var img plugins.Image
			img.Reset(plugins.Grey, 1920, 1080)
			points, _ := extract(e, &img)
			for b.Loop() {
				require.NoError(b, e.Extract(points, &img))
			}
		})
	}
}
