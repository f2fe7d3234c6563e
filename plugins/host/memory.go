package host

import (
	"math"
	"os"

	"streamcode/plugins/protocol"
)

const (
	firstFD   = 3                  // the number that a child has for the first inherited file
	probeText = "streamcode frame" // protocol.ProbeLen bytes
	alignment = 64                 // of the points: a cache line
)

// memory is the shared memory of one process: a file for each call that may be under way.
type memory struct {
	files    []*os.File
	mappings []protocol.Mapping
}

// newMemory returns n files that begin with probeText, or none if the system will not give them.
func newMemory(n int) *memory {
	m := &memory{mappings: make([]protocol.Mapping, n)}
	for range n {
		file, err := newSharedFile()
		if err == nil {
			m.files = append(m.files, file)
			_, err = file.WriteString(probeText)
		}
		if err != nil {
			m.close()
			return &memory{}
		}
	}
	return m
}

// load puts pixels in a slot's file, with room for count numbers after them. These
// start as NaN, so that none that the plugin leaves out can pass for an answer.
func (m *memory) load(slot int, pixels []byte, count int) (*protocol.SharedMemory, []float32, error) {
	offset := (len(pixels) + alignment - 1) / alignment * alignment
	file, length := m.files[slot], offset+4*count
	info, err := file.Stat()
	if err == nil && info.Size() < int64(length) {
		err = file.Truncate(int64(length))
	}
	if err != nil {
		return nil, nil, err
	}
	bytes, err := m.mappings[slot].Map(int(file.Fd()), length)
	if err != nil {
		return nil, nil, err
	}
	copy(bytes, pixels)
	points := protocol.Floats(bytes[offset:])
	points[0] = math.Float32frombits(unwritten)
	for n := 1; n < count; n *= 2 {
		copy(points[n:], points[:n])
	}
	return &protocol.SharedMemory{Fd: int32(firstFD + slot), Length: int64(length), PointsOffset: int64(offset)}, points, nil
}

func (m *memory) close() {
	for i, file := range m.files {
		_ = m.mappings[i].Close()
		_ = file.Close()
	}
}
