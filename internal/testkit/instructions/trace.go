package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// A block is a row of instructions that QEMU translated and runs as one.
type block struct {
	function     string
	instructions []string
	runs         float64
}

// A trace lists the blocks that ran during the guest's last frame.
type trace []block

// record runs the emulator, and reads its log as it comes.
func record(cmd *exec.Cmd) (trace, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	cmd.ExtraFiles = []*os.File{w}
	cmd.Env = append(cmd.Env, "QEMU_LOG=in_asm,exec,nochain", "QEMU_LOG_FILENAME=/dev/fd/3")
	if err := errors.Join(cmd.Start(), w.Close()); err != nil {
		return nil, err
	}
	t, err := parse(r)
	return t, errors.Join(err, cmd.Wait())
}

// An instruction's line has its address, its bytes and its text. Bytes alone continue a long one.
var instructionLine = regexp.MustCompile(`^0x0*([0-9a-f]+): +(?:[0-9a-f]{2,8} )+ +(\S.*)`)

// parse reads a log, which lists each block when it is translated, and then has a line each time that it runs:
//
//	IN: main.afterFrame
//	0x0012c5a0:  d65f03c0  ret
//
//	Trace 0: 0x7faf4c000100 [0000000000000000/000000000012c5a0/1040c0b3/00000200] main.afterFrame
func parse(log io.Reader) (trace, error) {
	var last trace
	var listed *block
	var monitor []byte            // the thread that Go wakes by the clock, and so far too often under emulation
	blocks := map[string]*block{} // by address
	lines := bufio.NewScanner(log)
	lines.Buffer(make([]byte, 1<<16), 1<<16)
	for lines.Scan() {
		line := lines.Bytes()
		if bytes.HasPrefix(line, []byte("Trace")) {
			thread, _, _ := bytes.Cut(line, []byte(":"))
			_, address, _ := bytes.Cut(line, []byte("/"))
			address, _, _ = bytes.Cut(address, []byte("/"))
			b := blocks[string(bytes.TrimLeft(address, "0"))]
			if b == nil || bytes.Equal(thread, monitor) {
				continue
			}
			b.runs++
			switch b.function {
			case "runtime.sysmon":
				monitor = bytes.Clone(thread)
			case "main.beforeFrame":
				takeRuns(blocks)
			case "main.afterFrame":
				last = takeRuns(blocks)
			}
		} else if function, ok := bytes.CutPrefix(line, []byte("IN: ")); ok {
			listed = &block{function: string(function)}
		} else if match := instructionLine.FindSubmatch(line); match != nil {
			if listed.instructions == nil && blocks[string(match[1])] == nil {
				blocks[string(match[1])] = listed
			}
			listed.instructions = append(listed.instructions, string(match[2]))
		}
	}
	if len(last) == 0 {
		return nil, cmp.Or(lines.Err(), errors.New("the log shows no frame"))
	}
	return last, lines.Err()
}

// takeRuns returns the blocks that have run, and starts their counts again.
func takeRuns(blocks map[string]*block) (t trace) {
	for _, b := range blocks {
		if b.runs > 0 {
			t = append(t, *b)
			b.runs = 0
		}
	}
	return t
}

func (b block) total() float64 { return b.runs * float64(len(b.instructions)) }

func (t trace) total() (instructions float64) {
	for _, b := range t {
		instructions += b.total()
	}
	return instructions
}

// profile lists the functions that ran the most instructions.
func (t trace) profile() string {
	totals := map[string]float64{}
	for _, b := range t {
		totals[b.function] += b.total()
	}
	functions := slices.SortedFunc(maps.Keys(totals), func(a, b string) int { return cmp.Compare(totals[b], totals[a]) })
	var list strings.Builder
	for _, function := range functions[:min(25, len(functions))] {
		fmt.Fprintf(&list, "%12.0f %5.1f%% %s\n", totals[function], 100*totals[function]/t.total(), function)
	}
	return list.String()
}
