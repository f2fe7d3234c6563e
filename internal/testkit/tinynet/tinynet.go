// Package tinynet writes a small ONNX network with random weights, for tests.
//
// Its layers are "sums" (a convolution of 4×4 pixels at that stride), "fine" (that rectified),
// "coarse" (another, at a stride of 32 in all), "pool" and "logits".
package tinynet

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// The channels of the two feature maps, and the side of a fine cell in pixels.
const (
	FineChannels   = 12
	CoarseChannels = 20
	Cell           = 4
)

// Options change the network. The zero value takes any size, and has all its layers as outputs.
type Options struct {
	Input    []int    // its shape, in which 0 is any size
	Outputs  []string // the layers that are outputs
	Seed     uint64
	External string // a file in which the fine weights are said to lie
	Operator string // in place of the first Relu
}

// FineWeights returns those of the first convolution, as [channel][red, green, blue][y][x].
func FineWeights(seed uint64) []float32 { return weights(FineChannels*3*Cell*Cell, seed) }

func weights(n int, seed uint64) []float32 {
	rng, w := rand.New(rand.NewPCG(seed, uint64(n))), make([]float32, n)
	for i := range w {
		w[i] = float32(0.2 * rng.NormFloat64())
	}
	return w
}

// File returns the content of the network's file. The numbers of the fields are those of onnx.proto.
func File(o Options) []byte {
	if o.Input == nil {
		o.Input = []int{0, 3, 0, 0}
	}
	if o.Outputs == nil {
		o.Outputs = []string{"fine", "coarse", "pool", "logits"}
	}
	if o.Operator == "" {
		o.Operator = "Relu"
	}
	const perBlock = 32 / Cell
	graph := slices.Concat(
		node("Conv", "sums", []string{"input", "w1"}, strides(Cell)),
		node(o.Operator, "fine", []string{"sums"}, nil),
		node("Conv", "coarse", []string{"fine", "w2"}, strides(perBlock)),
		node("GlobalAveragePool", "pool", []string{"coarse"}, nil),
		node("Flatten", "logits", []string{"pool"}, nil),
		field(2, "tiny"),
		tensor("w1", FineWeights(o.Seed), o.External, FineChannels, 3, Cell, Cell),
		tensor("w2", weights(CoarseChannels*FineChannels*perBlock*perBlock, o.Seed), "", CoarseChannels, FineChannels, perBlock, perBlock),
		field(11, value("input", o.Input)),
	)
	shapes := map[string][]int{
		"fine": {0, FineChannels, 0, 0}, "coarse": {0, CoarseChannels, 0, 0},
		"pool":   {0, CoarseChannels, 0, 0}, // which looks like a feature map until it is run
		"logits": {0, CoarseChannels},
	}
	for _, name := range o.Outputs {
		graph = append(graph, field(12, value(name, shapes[name]))...)
	}
	return slices.Concat(integer(1, 8), field(7, graph), field(8, integer(2, 13)))
}

func node(operator, output string, inputs []string, attributes []byte) []byte {
	var n []byte
	for _, input := range inputs {
		n = append(n, field(1, input)...)
	}
	return field(1, slices.Concat(n, field(2, output), field(4, operator), attributes))
}

func strides(n int) []byte {
	const listOfIntegers = 7
	return field(5, slices.Concat(field(1, "strides"), integer(8, n), integer(8, n), integer(20, listOfIntegers)))
}

func tensor(name string, values []float32, external string, shape ...int) []byte {
	t := slices.Concat(integer(2, 1), field(8, name))
	for _, n := range shape {
		t = append(t, integer(1, n)...)
	}
	if external != "" {
		return field(5, slices.Concat(t, field(13, slices.Concat(field(1, "location"), field(2, external))), integer(14, 1)))
	}
	data, _ := binary.Append(nil, binary.LittleEndian, values) // float32 cannot fail
	return field(5, slices.Concat(t, field(9, data)))
}

func value(name string, shape []int) []byte {
	var dims []byte
	for _, n := range shape {
		if n == 0 {
			dims = append(dims, field(1, "")...)
		} else {
			dims = append(dims, field(1, integer(1, n))...)
		}
	}
	return slices.Concat(field(1, name), field(2, field(1, slices.Concat(integer(1, 1), field(2, dims)))))
}

func field[T string | []byte](number protowire.Number, content T) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), []byte(content))
}

func integer(number protowire.Number, n int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), uint64(n))
}
