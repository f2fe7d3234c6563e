package tag

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc64"
	"math"
	"slices"

	"streamcode/pipeline"
)

// An entry is the journal's account of one row. It repeats the result, so that
// sidecars and reports need neither the picture nor a parser for each format.
type entry struct {
	name       string
	stamp, sum uint64 // of the file, and of the row
	scores     []score
	span       // in the output
}

// A score is first the picture's label with its confidence, and then each share that may be a keyword.
type score struct {
	label pipeline.Label
	value float32
}

type span struct{ offset, length int64 }

// newEntry returns the entry of a result, or of a failure if r is nil.
func newEntry(name string, stamp, sum uint64, r *pipeline.Result) *entry {
	e := &entry{name: name, stamp: stamp, sum: sum}
	if r != nil {
		e.scores = append(make([]score, 0, 1+len(r.Shares)), score{r.Label, float32(r.Confidence)})
		for _, s := range r.Shares {
			if !slices.Contains(r.Tentative, s.Label) {
				e.scores = append(e.scores, score{s.Label, float32(s.Fraction)})
			}
		}
	}
	return e
}

func (e *entry) failed() bool    { return len(e.scores) == 0 }
func (e *entry) verdict() score  { return e.scores[0] }
func (e *entry) shares() []score { return e.scores[1:] }

var crcTable = crc64.MakeTable(crc64.ECMA)

func checksum(data []byte) uint64 { return crc64.Checksum(data, crcTable) }

var order = binary.LittleEndian

// appendLine appends e as a line of base64: 8-byte words for the stamp, the
// row's checksum, the number of scores and each score; the name; and a checksum.
func (e *entry) appendLine(dst []byte) []byte {
	data := make([]byte, 0, 256)
	for _, word := range [...]uint64{e.stamp, e.sum, uint64(len(e.scores))} {
		data = order.AppendUint64(data, word)
	}
	for _, s := range e.scores {
		data = order.AppendUint32(order.AppendUint32(data, uint32(s.label)), math.Float32bits(s.value))
	}
	data = append(data, e.name...)
	return append(base64.StdEncoding.AppendEncode(dst, order.AppendUint64(data, checksum(data))), '\n')
}

// parseEntry returns nil for a damaged line.
func parseEntry(line []byte) *entry {
	data, err := base64.StdEncoding.AppendDecode(nil, line)
	end := len(data) - 8
	if err != nil || end < 24 || order.Uint64(data[end:]) != checksum(data[:end]) {
		return nil
	}
	count, rest := order.Uint64(data[16:]), data[24:end]
	if count > uint64(len(rest)/8) {
		return nil
	}
	e := &entry{name: string(rest[8*count:]), stamp: order.Uint64(data), sum: order.Uint64(data[8:]), scores: make([]score, count)}
	for i := range e.scores {
		e.scores[i] = score{pipeline.Label(order.Uint32(rest[8*i:])), math.Float32frombits(order.Uint32(rest[8*i+4:]))}
	}
	return e
}
