package graph

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// A kind is a type of message.
type kind int

const (
	model kind = iota
	training
	function
	graph
	node
	attribute
	sparseTensor
	tensor
)

// nested lists every field of onnx.proto that can lead to a node or a tensor.
var nested = map[kind]map[protowire.Number]kind{
	model:    {modelGraph: graph, modelTraining: training, modelFunction: function},
	training: {trainingInitialization: graph, trainingAlgorithm: graph},
	function: {functionNode: node, functionAttribute: attribute},
	graph:    {graphNode: node, graphInitializer: tensor, graphSparseInitializer: sparseTensor},
	node:     {nodeAttribute: attribute},
	attribute: {
		attributeTensor: tensor, attributeTensors: tensor, attributeGraph: graph, attributeGraphs: graph,
		attributeSparseTensor: sparseTensor, attributeSparseTensors: sparseTensor,
	},
	sparseTensor: {sparseValues: tensor, sparseIndices: tensor},
}

var errExternal = errors.New("it refers to other files: export it as one file, without external data")

// check refuses a message that is malformed, or would have ONNX Runtime open a file that it names.
func check(m message, k kind, depth int) error {
	const maxDepth = 100 // as in the runtime's own parser
	fields, err := m.fields()
	if err != nil || depth > maxDepth {
		return errMalformed
	}
	for _, f := range fields {
		switch {
		case k == tensor && f.number == tensorExternalData:
			return errExternal
		case k == node && f.number == nodeOperator && string(f.content) == "EPContext": // compiled code, perhaps in a file
			return errExternal
		}
		if inner, ok := nested[k][f.number]; ok {
			if err := check(f.content, inner, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}
