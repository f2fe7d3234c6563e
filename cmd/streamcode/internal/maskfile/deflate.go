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
	pending      uint64 // bits, lowest first
	numPending   int
	sum, sumSums uint64 // the halves of Adler-32
}

// The bounds on the length of a copy.
const minCopy, maxCopy = 3, 258

func newRunStream(dst []byte) *runStream {
	s := &runStream{out: append(dst, 0x78, 0x01), sum: 1}
	s.writeBits(0b011, 3) // the last block, of fixed codes
	return s
}

// write adds n bytes of one value: the first as itself, and the rest as copies of
// the byte before.
func (s *runStream) write(value uint8, n int) {
	const modulus = 65521
	count, v := uint64(n), uint64(value)
	s.sumSums = (s.sumSums + count*s.sum + count*(count+1)/2*v) % modulus
	s.sum = (s.sum + count*v) % modulus

	s.writeSymbol(int(value))
	for n--; n >= minCopy; n -= min(n, maxCopy) {
		s.writeCopy(min(n, maxCopy))
	}
	for range n {
		s.writeSymbol(int(value))
	}
}

func (s *runStream) writeCopy(length int) {
	if length == maxCopy {
		s.writeSymbol(285)
	} else { // four symbols for each doubling of the length, and its low bits
		above := length - minCopy
		lowBits := max(bits.Len(uint(above))-3, 0)
		s.writeSymbol(257 + 4*lowBits + above>>lowBits)
		s.writeBits(uint64(above)&(1<<lowBits-1), lowBits)
	}
	s.writeBits(0, 5) // from a distance of 1
}

func (s *runStream) writeSymbol(symbol int) {
	var code, width int
	switch {
	case symbol < 144:
		code, width = 0b0011_0000+symbol, 8
	case symbol < 256:
		code, width = 0b1_1001_0000+symbol-144, 9
	case symbol < 280:
		code, width = symbol-256, 7
	default:
		code, width = 0b1100_0000+symbol-280, 8
	}
	s.writeBits(uint64(bits.Reverse16(uint16(code))>>(16-width)), width)
}

func (s *runStream) writeBits(value uint64, width int) {
	s.pending |= value << s.numPending
	for s.numPending += width; s.numPending >= 8; s.numPending -= 8 {
		s.out = append(s.out, uint8(s.pending))
		s.pending >>= 8
	}
}

// close returns what the stream was appended to.
func (s *runStream) close() []byte {
	const endOfBlock = 256
	s.writeSymbol(endOfBlock)
	s.writeBits(0, 7) // fills the last byte
	return binary.BigEndian.AppendUint32(s.out, uint32(s.sumSums<<16|s.sum))
}
