package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/texture"
	"streamcode/pipeline"
	"streamcode/plugins"
	"streamcode/train"
	"streamcode/train/sample"
)

// scene shows up to three tinted surfaces, each in a band.
func scene(classes int, specimen uint64) sample.Marked {
	const side = 192
	marked := sample.Marked{Labels: make([]int16, side*side)}
	marked.Image.Reset(plugins.BGR, side, side)
	for class := range classes {
		surface, top := texture.Tint(texture.Draw(class, side, side, specimen), 0.8, 1, 1+0.1*float64(class)), class*70
		copy(marked.Image.Pix[3*top*side:], surface.Pix)
		for i := top * side; i < side*side; i++ {
			marked.Labels[i] = int16(class)
		}
	}
	return marked
}

func dataset(classes int) (data train.Dataset) {
	marked := scene(classes, 0)
	data.Scenes = []sample.Scene{{Load: func() (sample.Marked, error) { return marked, nil }}}
	for class := range classes {
		data.Classes = append(data.Classes, fmt.Sprint("class", class))
		data.Items = append(data.Items, train.Item{Class: class, Load: func() ([]train.Picture, error) {
			return []train.Picture{marked.Picture(class)}, nil
		}})
	}
	return data
}

type labels struct {
	Blocks []pipeline.Block
	Mask   []int16
	Score  float64
}

func TestAModelGivesTheSameLabelsOnBothProcessors(t *testing.T) {
	for _, p := range []processor{avx2, neon} {
		if _, err := exec.LookPath(p.emulator); err != nil {
			t.Skip("needs qemu-user, which make arm64 installs")
		}
	}
	dir, frame := t.TempDir(), scene(3, 1).Image
	for name, c := range map[string]struct {
		preset  train.Preset
		classes int
	}{"fast": {train.Fast, 3}, "masks": {train.Accurate, 3}, "detector": {train.Accurate, 1}} {
		t.Run(name, func(t *testing.T) {
			c.preset.Blocks = 600
			model, err := train.Train(t.Context(), dataset(c.classes), train.Options{Preset: c.preset})
			require.NoError(t, err)
			path := filepath.Join(dir, name+".model")
			require.NoError(t, model.Save(path))
			on := func(p processor) (l labels) {
				cmd, err := p.command(dir, frame, "-masks", path)
				require.NoError(t, err)
				output, err := cmd.Output()
				require.NoError(t, err)
				require.NoError(t, json.Unmarshal(output, &l))
				return l
			}

			want, got := on(avx2), on(neon)
			require.NotEmpty(t, want.Blocks)
			require.NotEmpty(t, want.Mask)
			for i, block := range want.Blocks {
				assert.InDelta(t, block.Novelty, got.Blocks[i].Novelty, 1e-3*float64(1+block.Novelty))
				if block.Margin > 1e-3 || c.classes == 1 {
					assert.Equal(t, block.Label, got.Blocks[i].Label, "block %d", i)
				}
			}
			differing := 0
			for i, label := range want.Mask {
				if got.Mask[i] != label {
					differing++
				}
			}
			assert.LessOrEqual(t, differing, len(want.Mask)/1000, "cells of the mask")
			assert.InDelta(t, want.Score, got.Score, 1e-3*want.Score)
		})
	}
}

func TestOnlyTheLastFrameCounts(t *testing.T) {
	run := func(address string) string { return "Trace 0: 0x7f00 [00/" + address + "/00/00] name\n" }
	const before, after, loop = "0010", "0020", "0030"
	log := "IN: main.beforeFrame\n0x10:  c3    retq\n\nIN: main.afterFrame\n0x20:  c3    retq\n\n" +
		"IN: loop\n0x0030:  48 c7 84 24 80 00 00 00  movq $1, 0x80(%rsp)\n0x0038:  01 00 00 00\n0x003c:  75 f2    jne 0x30\n\n" +
		run(before) + run(loop) + run(after) + run(loop) +
		run(before) + strings.Repeat(run(loop), 5) + run(after) + run(loop)
	last, err := parse(strings.NewReader(log))
	require.NoError(t, err)
	assert.Equal(t, 5*2.0+1, last.total())
}
