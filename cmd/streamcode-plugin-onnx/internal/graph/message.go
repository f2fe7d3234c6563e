package graph

import (
	"errors"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// The numbers of the fields that we use, from onnx.proto.
const (
	modelGraph, modelTraining, modelFunction protowire.Number = 7, 20, 25

	graphNode, graphInitializer, graphSparseInitializer protowire.Number = 1, 5, 15
	graphInput, graphOutput, graphValueInfo             protowire.Number = 11, 12, 13

	nodeInput, nodeOutput, nodeOperator, nodeAttribute protowire.Number = 1, 2, 4, 5

	attributeTensor, attributeTensors             protowire.Number = 5, 10
	attributeGraph, attributeGraphs               protowire.Number = 6, 11
	attributeSparseTensor, attributeSparseTensors protowire.Number = 22, 23

	tensorName, tensorExternalData protowire.Number = 8, 13
	sparseValues, sparseIndices    protowire.Number = 1, 2

	functionNode, functionAttribute           protowire.Number = 7, 11
	trainingInitialization, trainingAlgorithm protowire.Number = 1, 2

	valueName, valueType   protowire.Number = 1, 2
	typeTensor             protowire.Number = 1
	typeElement, typeShape protowire.Number = 1, 2
	shapeDim               protowire.Number = 1
	dimValue, dimParameter protowire.Number = 1, 2
)

// float32Element is the number of the element type FLOAT.
const float32Element = 1

var errMalformed = errors.New("it is not an ONNX file, or is damaged or cut short")

// A message is an encoded protocol buffer. Working on the encoding keeps all
// that we do not know of, and copies no weights.
type message []byte

// A field is one of a message's. It holds either a number or content.
type field struct {
	number  protowire.Number
	integer uint64
	content message
	encoded message // the whole field
}

// fields returns those of m, as far as it is well formed.
func (m message) fields() (all []field, err error) {
	for len(m) > 0 {
		number, kind, length := protowire.ConsumeField(m)
		if length < 0 {
			return all, errMalformed
		}
		f := field{number: number, encoded: m[:length]}
		_, _, tagLength := protowire.ConsumeTag(m)
		switch kind {
		case protowire.BytesType:
			f.content, _ = protowire.ConsumeBytes(m[tagLength:])
		case protowire.VarintType:
			f.integer, _ = protowire.ConsumeVarint(m[tagLength:])
		}
		all, m = append(all, f), m[length:]
	}
	return all, nil
}

// each returns the fields of m that have a number.
func (m message) each(number protowire.Number) (found []field) {
	all, _ := m.fields() // check has seen all that matters
	for _, f := range all {
		if f.number == number {
			found = append(found, f)
		}
	}
	return found
}

// get returns the last field that has a number, or the zero field.
func (m message) get(number protowire.Number) field {
	found := m.each(number)
	if len(found) == 0 {
		return field{}
	}
	return found[len(found)-1]
}

func (m message) text(number protowire.Number) string { return string(m.get(number).content) }

// with appends a field to m.
func (m message) with(number protowire.Number, content message) message {
	return protowire.AppendBytes(protowire.AppendTag(m, number, protowire.BytesType), content)
}

func (m message) withInteger(number protowire.Number, n uint64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, number, protowire.VarintType), n)
}

// without returns a copy of m, less the fields that have one of some numbers.
func (m message) without(numbers ...protowire.Number) (rest message) {
	all, _ := m.fields()
	for _, f := range all {
		if !slices.Contains(numbers, f.number) {
			rest = append(rest, f.encoded...)
		}
	}
	return rest
}
