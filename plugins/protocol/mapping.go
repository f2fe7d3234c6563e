package protocol

import (
	"errors"
	"os"
	"syscall"
)

// A Mapping is one side's view of a [SharedMemory] file. The zero value maps nothing.
type Mapping struct{ bytes []byte }

// Map returns the first length bytes of the file fd, which must be the same in
// every call. They are valid until the next call.
func (m *Mapping) Map(fd, length int) ([]byte, error) {
	if len(m.bytes) < length {
		closeErr := m.Close()
		var err error
		m.bytes, err = syscall.Mmap(fd, 0, length, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
		if err := errors.Join(closeErr, os.NewSyscallError("mmap", err)); err != nil {
			return nil, err
		}
	}
	return m.bytes[:length:length], nil
}

// Close unmaps the file.
func (m *Mapping) Close() error {
	if m.bytes == nil {
		return nil
	}
	err := syscall.Munmap(m.bytes)
	m.bytes = nil
	return os.NewSyscallError("munmap", err)
}
