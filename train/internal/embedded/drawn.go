package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"streamcode/models"
	"streamcode/plugins"
	"streamcode/train/sample"
)

// A pattern gives the grey level at a place.
type pattern func(x, y float64) float64

// drawnScenes returns scenes of two things that the pictures lack: plain woven cloth
// from so near that its threads show, and the noise of a camera that sees nothing.
func drawnScenes(classes []string) (scenes []sample.Scene) {
	add := func(count int, class string, newPattern func(*rand.Rand) pattern) {
		label := int16(slices.Index(classes, class))
		for i := range count {
			load := func() (sample.Marked, error) {
				return draw(newPattern(rand.New(rand.NewPCG(uint64(i), 0))), label), nil
			}
			scenes = append(scenes, sample.Scene{Name: fmt.Sprintf("drawn %s %d", class, i), Synthetic: true, Load: load})
		}
	}
	add(20, "fabric", weave)
	add(40, models.Unknown, blank)
	return scenes
}

func draw(p pattern, label int16) sample.Marked {
	const side = 384
	m := sample.Marked{Labels: slices.Repeat([]int16{label}, side*side)}
	m.Image.Reset(plugins.Grey, side, side)
	for i := range m.Image.Pix {
		m.Image.Pix[i] = uint8(min(max(p(float64(i%side), float64(i/side)), 0), math.MaxUint8))
	}
	return m
}

// blank returns one level, with faint noise.
func blank(rng *rand.Rand) pattern {
	level, deviation := between(20, 220, rng), between(1, 5, rng)
	return func(_, _ float64) float64 { return level + deviation*rng.NormFloat64() }
}

// weave returns a plain weave or a twill, of threads that wander and vary in shade.
func weave(rng *rand.Rand) pattern {
	pitch := 5 * math.Exp(between(-0.8, 0.8, rng))
	warp, weft := newThreads(pitch, rng), newThreads(pitch, rng)
	repeat := max(rng.IntN(5), 2) // of the threads that go over and under
	depth := between(0.25, 0.85, rng)
	fuzz := smoothNoise(between(0.03, 0.18, rng), 1.3, 1.3, rng)
	sin, cos := math.Sincos(0.04 * rng.NormFloat64())
	return func(x, y float64) float64 {
		const margin = 100 // keeps the turned coordinates positive
		x, y = margin+cos*x+sin*y, margin+cos*y-sin*x
		top, under := warp.at(x, y), weft.at(y, x)
		if (top.number+under.number)%repeat < repeat/2 {
			top, under = under, top
		}
		height := top.height * (0.6 + 0.4*under.height)
		return top.level * (1 - depth + depth*height) * (1 + fuzz(x, y))
	}
}

// threads lie side by side, a pitch apart.
type threads struct {
	pitch, level  float64
	wander, shade pattern
}

func newThreads(pitch float64, rng *rand.Rand) threads {
	pitch *= between(0.8, 1.25, rng)
	return threads{
		pitch: pitch, level: between(110, 200, rng),
		wander: smoothNoise(between(0.05, 0.3, rng), 3*pitch, 12*pitch, rng),
		shade:  smoothNoise(between(0, 0.2, rng), 1, 15*pitch, rng),
	}
}

// A thread is one of them, at one place.
type thread struct {
	number int
	height float64 // from 0 at its edge to 1
	level  float64
}

func (t threads) at(across, along float64) thread {
	number, part := math.Modf(across/t.pitch + t.wander(across, along))
	return thread{int(number), math.Sin(math.Pi * part), t.level * (1 + t.shade(number, along))}
}

// smoothNoise interpolates random numbers of a standard deviation, which lie a width and a height apart.
func smoothNoise(deviation, width, height float64, rng *rand.Rand) pattern {
	const period = 128
	values := make([]float64, period*period)
	for i := range values {
		values[i] = deviation * rng.NormFloat64()
	}
	at := func(column, row float64) float64 { return values[int(row)%period*period+int(column)%period] }
	return func(x, y float64) float64 {
		column, u := math.Modf(x / width)
		row, v := math.Modf(y / height)
		above := (1-u)*at(column, row) + u*at(column+1, row)
		below := (1-u)*at(column, row+1) + u*at(column+1, row+1)
		return (1-v)*above + v*below
	}
}

func between(low, high float64, rng *rand.Rand) float64 { return low + (high-low)*rng.Float64() }
