// Command instructions counts the instructions with which a model labels one
// frame, on each processor, and prints them as cells of a table for scripts/bench.
//
//	instructions [-masks] [-profile] MODEL PICTURE.png
//
// Time means nothing under an emulator, but its log of what it ran is exact.
package main

import (
	"bytes"
	"encoding/gob"
	"flag"
	"fmt"
	"image/png"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"streamcode/pipeline"
	"streamcode/plugins"
)

// A processor is a build of the guest, and the emulator that runs it.
type processor struct{ name, arch, tags, emulator string }

var (
	plainARM = processor{"plain", "arm64", "purego", "qemu-aarch64"}
	neon     = processor{"NEON", "arm64", "", "qemu-aarch64"}
	avx2     = processor{"AVX2", "amd64", "", "qemu-x86_64"}
)

// command builds the guest in dir, and returns the command that gives it a frame.
func (p processor) command(dir string, frame plugins.Image, args ...string) (*exec.Cmd, error) {
	program := filepath.Join(dir, p.name)
	build := exec.Command("go", "build", "-tags="+p.tags, "-o", program, "streamcode/internal/testkit/instructions/guest")
	build.Env = append(os.Environ(), "GOARCH="+p.arch, "CGO_ENABLED=0")
	if messages, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", build, err, messages)
	}
	var input bytes.Buffer
	if err := gob.NewEncoder(&input).Encode(frame); err != nil {
		return nil, err
	}
	cmd := exec.Command(p.emulator, append([]string{program}, args...)...)
	cmd.Env = []string{"QEMU_CPU=max", "GOMAXPROCS=1", "GOGC=off", "GODEBUG=asyncpreemptoff=1"}
	cmd.Stdin, cmd.Stderr = &input, os.Stderr
	return cmd, nil
}

var (
	masks   = flag.Bool("masks", false, "ask for the mask")
	profile = flag.Bool("profile", false, "list the functions that ran most")
)

func main() {
	flag.Parse()
	if err := run(flag.Arg(0), flag.Arg(1)); err != nil {
		log.Fatal(err)
	}
}

func run(model, picture string) error {
	dir, err := os.MkdirTemp("", "instructions")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	frame, err := readFrame(picture)
	if err != nil {
		return err
	}
	traces := map[processor]trace{}
	for _, p := range []processor{avx2, neon, plainARM} {
		cmd, err := p.command(dir, frame, fmt.Sprint("-masks=", *masks), model)
		if err != nil {
			return err
		}
		traces[p], err = record(cmd)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		if *profile {
			fmt.Fprintf(os.Stderr, "%s:\n%s\n", p.name, traces[p].profile())
		}
	}
	cycles, err := traces[neon].estimateCycles()
	if err != nil {
		return err
	}
	perBlock := func(n float64) float64 { return n / float64(frame.Grid().Len()) }
	onPlain, onNEON, onAVX2 := traces[plainARM].total(), traces[neon].total(), traces[avx2].total()
	fmt.Printf("%.0f | %.0f | %.0f | %.1f | %.2f | %.0f\n",
		perBlock(onPlain), perBlock(onNEON), perBlock(onAVX2), onPlain/onNEON, onNEON/onAVX2, perBlock(cycles))
	return nil
}

func readFrame(path string) (plugins.Image, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return plugins.Image{}, err
	}
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return plugins.Image{}, err
	}
	var f pipeline.Frame
	f.SetImage(picture)
	return f.Image, nil
}
