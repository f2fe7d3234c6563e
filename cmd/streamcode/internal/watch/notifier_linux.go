package watch

import (
	"encoding/binary"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"streamcode/internal/scan"
)

const interests = unix.IN_CREATE | unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_MOVED_FROM | unix.IN_MOVED_TO

// A notifier passes on what inotify says. Whatever it misses, for want of the
// kernel's resources too, is left to the walks.
type notifier struct {
	notices chan notice
	closed  chan struct{}
	fd      int
	file    *os.File // nil without inotify

	mu       sync.Mutex
	prefixes map[int32]string // of the paths in each watched folder
}

func newNotifier() *notifier {
	n := &notifier{notices: make(chan notice, 1024), closed: make(chan struct{}), prefixes: map[int32]string{}}
	var err error
	if n.fd, err = unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK); err == nil {
		n.file = os.NewFile(uintptr(n.fd), "inotify")
		go n.relay()
	}
	return n
}

// watchTree watches a folder, whose name ends in a slash, and the folders in it.
func (n *notifier) watchTree(prefix string) {
	n.mu.Lock()
	watch, err := unix.InotifyAddWatch(n.fd, prefix, interests)
	if err == nil {
		n.prefixes[int32(watch)] = prefix
	}
	n.mu.Unlock()
	if err != nil {
		return
	}
	entries, _ := os.ReadDir(prefix)
	for _, entry := range entries {
		if entry.IsDir() && !scan.Hidden(entry.Name()) {
			n.watchTree(prefix + entry.Name() + "/")
		}
	}
}

func (n *notifier) relay() {
	buffer := make([]byte, 64<<10)
	var moved struct { // the first half of a rename
		cookie uint32
		path   string
	}
	for {
		size, err := n.file.Read(buffer)
		if err != nil {
			return
		}
		for data := buffer[:size]; len(data) > 0; {
			var e unix.InotifyEvent
			header, _ := binary.Decode(data, binary.NativeEndian, &e) // the kernel gives whole events
			path := n.pathOf(&e, unix.ByteSliceToString(data[header:][:e.Len]))
			data = data[header+int(e.Len):]

			var next notice
			switch {
			case e.Mask&(unix.IN_ISDIR|unix.IN_Q_OVERFLOW) != 0:
				next.folder = true
			case e.Mask&unix.IN_MOVED_FROM != 0:
				moved.cookie, moved.path = e.Cookie, path
				continue
			case e.Mask&unix.IN_MOVED_TO != 0 && e.Cookie == moved.cookie:
				next = notice{path: path, from: moved.path, whole: true}
			case e.Mask&(unix.IN_MOVED_TO|unix.IN_CLOSE_WRITE) != 0:
				next = notice{path: path, whole: true}
			case e.Mask&unix.IN_MODIFY != 0:
				next = notice{path: path}
			default: // a new file may be a link, which no one writes or closes
				continue
			}
			select {
			case n.notices <- next:
			case <-n.closed:
				return
			}
		}
	}
}

// pathOf returns the path of an event's file, and forgets a watch that has ended.
func (n *notifier) pathOf(e *unix.InotifyEvent, name string) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	if e.Mask&unix.IN_IGNORED != 0 {
		delete(n.prefixes, e.Wd)
	}
	return n.prefixes[e.Wd] + name
}

func (n *notifier) close() {
	close(n.closed)
	n.file.Close()
}
