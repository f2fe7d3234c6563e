package similar

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"hash/fnv"
)

// A key stands for one state of one file: it is a hash of its name and its stamp.
type key uint64

func newKey(name string, stamp uint64) key {
	hash := fnv.New64a()
	hash.Write(order.AppendUint64([]byte(name), stamp))
	return key(hash.Sum64())
}

// An entry has no signature if its file is no picture.
type entry struct {
	key       key
	signature Signature
}

// A segment's file is segmentMagic, its entries, and a CRC-32 of all that. An
// entry is its key, the length of its signature in four bytes, and the signature.
const (
	segmentMagic = "streamcode index\n"
	entryHead    = 8 + 4
)

var order = binary.LittleEndian

func marshalSegment(entries []entry) []byte {
	data := []byte(segmentMagic)
	for _, e := range entries {
		data = order.AppendUint64(data, uint64(e.key))
		data = order.AppendUint32(data, uint32(len(e.signature)))
		data, _ = binary.Append(data, order, []float32(e.signature)) // float32 cannot fail
	}
	return order.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// parseSegment returns nil for a damaged file.
func parseSegment(data []byte) (entries []entry) {
	end := len(data) - crc32.Size
	if end < 0 || order.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return nil
	}
	data, ok := bytes.CutPrefix(data[:end], []byte(segmentMagic))
	if !ok {
		return nil
	}
	numbers := make([]float32, len(data)/4) // for all the signatures
	for len(data) >= entryHead {
		length := min(int(order.Uint32(data[8:])), len(numbers))
		size, err := binary.Decode(data[entryHead:], order, numbers[:length])
		if err != nil {
			return nil
		}
		entries = append(entries, entry{key(order.Uint64(data)), numbers[:length:length]})
		data, numbers = data[entryHead+size:], numbers[length:]
	}
	return entries
}
