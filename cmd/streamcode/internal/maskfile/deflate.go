package maskfile

import (
	"encoding/binary"
	"math/bits"
)

// A runStream writes runs of equal bytes as a zlib stream (RFC 1950 and 1951) with
// the fixed Huffman codes. Its time goes with the number of runs, where that of
// compress/zlib goes with the number of bytes: see BenchmarkEncode1080p.
type runStream struct {
	out          []byte
	pending      code
	sum, sumSums uint64 // the halves of Adler-32
}

// A code is a string of bits, lowest first.
type code struct {
	bits  uint64
	width int
}

func (c code) then(next code) code { return code{c.bits | next.bits<<c.width, c.width + next.width} }

// The bounds on the length of a copy.
const minCopy, maxCopy = 3, 258

// literals holds the code of each byte, and copies that of each number of repeats of the byte before.
var literals, copies = func() (literals [256]code, copies [maxCopy + 1]code) {
	for value := range literals {
		literals[value] = symbolCode(value)
	}
	distanceOfOne := code{bits: 0, width: 5}
	for length := minCopy; length <= maxCopy; length++ {
		copies[length] = lengthCode(length).then(distanceOfOne)
	}
	return literals, copies
}()

// lengthCode has four symbols for each doubling of the length, and then its low bits.
func lengthCode(length int) code {
	if length == maxCopy {
		return symbolCode(285)
	}
	above := length - minCopy
	lowBits := max(bits.Len(uint(above))-3, 0)
	return symbolCode(257 + 4*lowBits + above>>lowBits).then(code{uint64(above) & (1<<lowBits - 1), lowBits})
}

func symbolCode(symbol int) code {
	var huffman, width int
	switch {
	case symbol < 144:
		huffman, width = 0b0011_0000+symbol, 8
	case symbol < 256:
		huffman, width = 0b1_1001_0000+symbol-144, 9
	case symbol < 280:
		huffman, width = symbol-256, 7
	default:
		huffman, width = 0b1100_0000+symbol-280, 8
	}
	return code{uint64(bits.Reverse16(uint16(huffman)) >> (16 - width)), width}
}

func newRunStream(dst []byte) *runStream {
	lastBlockOfFixedCodes := code{bits: 0b011, width: 3}
	return &runStream{out: append(dst, 0x78, 0x01), pending: lastBlockOfFixedCodes, sum: 1}
}

// write adds n bytes of one value: the first as itself, and the rest as copies of
// the byte before.
func (s *runStream) write(value uint8, n int) {
	const modulus = 65521
	count, v := uint64(n), uint64(value)
	s.sumSums = (s.sumSums + count*s.sum + count*(count+1)/2*v) % modulus
	s.sum = (s.sum + count*v) % modulus

	s.writeCode(literals[value])
	for n--; n >= minCopy; n -= min(n, maxCopy) {
		s.writeCode(copies[min(n, maxCopy)])
	}
	for range n {
		s.writeCode(literals[value])
	}
}

// writeCode appends all eight bytes that may be pending, and keeps those that are complete.
func (s *runStream) writeCode(c code) {
	all := s.pending.then(c)
	complete := all.width / 8
	end := len(s.out) + complete
	s.out = binary.LittleEndian.AppendUint64(s.out, all.bits)[:end]
	s.pending = code{all.bits >> (8 * complete), all.width % 8}
}

// close returns what the stream was appended to.
func (s *runStream) close() []byte {
	const endOfBlock = 256
	s.writeCode(symbolCode(endOfBlock))
	s.writeCode(code{width: 7}) // fills the last byte
	return binary.BigEndian.AppendUint32(s.out, uint32(s.sumSums<<16|s.sum))
}
