package host

import (
	"os"

	"golang.org/x/sys/unix"
)

// newSharedFile returns memory that has no name, and so ends with its last user.
// It cannot shrink: a plugin could otherwise make the host fault.
func newSharedFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("streamcode-frame", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "shared memory")
	if _, err := unix.FcntlInt(file.Fd(), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK|unix.F_SEAL_SEAL); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}
