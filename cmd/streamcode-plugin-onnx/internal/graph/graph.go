// Package graph reads an ONNX file, and cuts its network down to some layers.
// It needs no runtime.
package graph

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// A Graph is a self-contained network whose one input is a batch of RGB pictures.
type Graph struct {
	Input string // its name

	model, graph message
}

// Parse reads the content of an ONNX file. Its errors say why the network is unsuitable.
func Parse(file []byte) (*Graph, error) {
	if err := check(file, model, 0); err != nil {
		return nil, err
	}
	g := &Graph{model: file, graph: message(file).get(modelGraph).content}
	if len(g.graph.each(graphOutput)) == 0 {
		return nil, errMalformed
	}
	weights := map[string]bool{} // which old files list among the inputs
	for _, f := range g.graph.each(graphInitializer) {
		weights[f.content.text(tensorName)] = true
	}
	inputs := slices.DeleteFunc(g.values(graphInput), func(v value) bool { return weights[v.name] })
	if len(inputs) != 1 {
		return nil, fmt.Errorf("it has %d inputs, and must take one picture and nothing else", len(inputs))
	}
	g.Input = inputs[0].name
	return g, inputs[0].checkPicture()
}

// A value is an input or an output, as the graph declares it.
type value struct {
	name    string
	element uint64
	shape   []uint64 // 0 stands for any size; nil if it is not declared
}

func (g *Graph) values(number protowire.Number) (all []value) {
	for _, f := range g.graph.each(number) {
		tensorType := f.content.get(valueType).content.get(typeTensor).content
		v := value{name: f.content.text(valueName), element: tensorType.get(typeElement).integer}
		for _, dim := range tensorType.get(typeShape).content.each(shapeDim) {
			v.shape = append(v.shape, uint64(max(int64(dim.content.get(dimValue).integer), 0)))
		}
		all = append(all, v)
	}
	return all
}

func (v value) checkPicture() error {
	switch {
	case v.element != float32Element:
		return errors.New("its input is not of float32 numbers")
	case v.shape == nil, len(v.shape) == 4 && (v.shape[1] == 3 || v.shape[1] == 0 && v.shape[3] != 3):
		return nil
	}
	shape := strings.ReplaceAll(fmt.Sprint(v.shape), "[0", "[any")
	shape = strings.ReplaceAll(shape, " 0", " any")
	return fmt.Errorf("its input has the shape %s, and must be [batch 3 height width]: RGB, with the channels first", shape)
}

// MapOutputs returns the names of the outputs that, by what they declare, may be feature maps.
func (g *Graph) MapOutputs() (names []string) {
	for _, v := range g.values(graphOutput) {
		if v.shape == nil || len(v.shape) == 4 && v.shape[2] != 1 && v.shape[3] != 1 {
			names = append(names, v.name)
		}
	}
	return names
}

// Suggestion returns a layer that is likely to be the last feature map, or "".
func (g *Graph) Suggestion() (layer string) {
	for _, f := range g.graph.each(graphNode) {
		switch f.content.text(nodeOperator) {
		case "Conv":
			layer = f.content.text(nodeOutput)
		case "GlobalAveragePool":
			layer = f.content.text(nodeInput)
		}
	}
	return layer
}

// Cut returns the file of a network that takes a picture of any size, computes
// some layers and no more, and has those as its outputs. A layer is any node's output.
func (g *Graph) Cut(layers []string) ([]byte, error) {
	nodes, err := g.nodesFor(layers)
	if err != nil {
		return nil, err
	}
	// The shapes of inner values are dropped, as they hold for one size of picture.
	cut := g.graph.without(graphNode, graphInput, graphOutput, graphValueInfo)
	for _, n := range nodes {
		cut = cut.with(graphNode, n)
	}
	for _, f := range g.graph.each(graphInput) {
		if f.content.text(valueName) == g.Input {
			f.content = anyPicture(g.Input)
		}
		cut = cut.with(graphInput, f.content)
	}
	for _, layer := range layers {
		cut = cut.with(graphOutput, message{}.with(valueName, message(layer)))
	}
	return g.model.without(modelGraph).with(modelGraph, cut), nil
}

// nodesFor returns the nodes on which some layers depend. ONNX lists a node after those that it needs.
func (g *Graph) nodesFor(layers []string) (kept []message, _ error) {
	needed, computed := map[string]bool{}, map[string]bool{}
	for _, layer := range layers {
		needed[layer] = true
	}
	keepAll := false
	for _, f := range slices.Backward(g.graph.each(graphNode)) {
		n, keep := f.content, keepAll
		for _, output := range n.each(nodeOutput) {
			computed[string(output.content)] = true
			keep = keep || needed[string(output.content)]
		}
		if !keep {
			continue
		}
		kept = append(kept, n)
		for _, input := range n.each(nodeInput) {
			needed[string(input.content)] = len(input.content) > 0 // an optional one may have no name
		}
		for _, a := range n.each(nodeAttribute) { // a branch or a loop may use any earlier value
			keepAll = keepAll || a.content.each(attributeGraph) != nil
		}
	}
	for _, layer := range layers {
		if !computed[layer] {
			return nil, fmt.Errorf("it has no layer named %q", layer)
		}
	}
	slices.Reverse(kept)
	return kept, nil
}

// anyPicture declares an input of the shape [1 3 height width].
func anyPicture(name string) message {
	shape := message{}.
		with(shapeDim, message{}.withInteger(dimValue, 1)).
		with(shapeDim, message{}.withInteger(dimValue, 3)).
		with(shapeDim, message{}.with(dimParameter, message("height"))).
		with(shapeDim, message{}.with(dimParameter, message("width")))
	tensorType := message{}.withInteger(typeElement, float32Element).with(typeShape, shape)
	return message{}.with(valueName, message(name)).with(valueType, message{}.with(typeTensor, tensorType))
}
