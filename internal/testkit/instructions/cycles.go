package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

// LLVM times "cortex-a76" by its model of the far older A57. The Neoverse N1 is the
// A76's core built for servers, and has a model of its own from LLVM 17 on.
const mca, cpu = "llvm-mca-19", "neoverse-n1"

var (
	// A jump or a page's address names a place, which the analyser cannot follow.
	namesPlace  = regexp.MustCompile(`^(b|bl|blr|br|ret|b\.\w+|[ct]bn?z|adrp?|svc)( |$)`)
	totalCycles = regexp.MustCompile(`Total Cycles: +(\d+)`)
)

// estimateCycles has llvm-mca time each arm64 block as if it were a loop, and
// weighs the times by the runs. So it knows of no cache miss or wrong guess at a branch.
func (t trace) estimateCycles() (float64, error) {
	const iterations = 30
	var source strings.Builder
	for _, b := range t {
		source.WriteString("# LLVM-MCA-BEGIN\n")
		for _, instruction := range b.instructions {
			if namesPlace.MatchString(instruction) {
				instruction = "b ."
			}
			fmt.Fprintln(&source, instruction)
		}
		source.WriteString("# LLVM-MCA-END\n")
	}
	cmd := exec.Command(mca, "-mtriple=aarch64", "-mcpu="+cpu, fmt.Sprint("-iterations=", iterations),
		"-instruction-info=false", "-resource-pressure=false")
	cmd.Stdin, cmd.Stderr = strings.NewReader(source.String()), os.Stderr
	report, err := cmd.Output()
	if err != nil {
		return 0, fmt.Errorf("%s: %w", mca, err)
	}
	times := totalCycles.FindAllStringSubmatch(string(report), -1)
	if len(times) != len(t) {
		return 0, fmt.Errorf("%s timed %d of %d blocks", mca, len(times), len(t))
	}
	var sum float64
	for i, time := range times {
		cycles, err := strconv.ParseFloat(time[1], 64)
		if err != nil {
			return 0, err
		}
		sum += t[i].runs * cycles / iterations
	}
	return sum, nil
}
