package output

import (
	"errors"
	"os"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

const descriptors = "/proc/self/fd/"

// hasProc is false in a bare chroot, where a nameless file could not be given a name.
var hasProc = sync.OnceValue(func() bool {
	_, err := os.Stat(descriptors)
	return err == nil
})

// nameless opens a file in a folder that vanishes when it is closed, unless it has been linked.
func nameless(folder string) (fd int, err error) {
	if !hasProc() {
		return -1, errors.ErrUnsupported
	}
	return unix.Open(folder, unix.O_TMPFILE|unix.O_RDWR|unix.O_CLOEXEC, 0o666)
}

func descriptorPath(fd uintptr) string { return descriptors + strconv.Itoa(int(fd)) }
