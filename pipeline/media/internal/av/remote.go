package av

// #include <libavformat/avformat.h>
// extern int avRead(void *, uint8_t *, int);
// extern int avOpen(AVFormatContext *, AVIOContext **, char *, int, AVDictionary **);
// extern int avClose(AVFormatContext *, AVIOContext *);
import "C"

import (
	"cmp"
	"errors"
	"io"
	"runtime/cgo"
	"strconv"
	"unsafe"
)

const bufferBytes = 32 << 10

// A Fetch returns the content of a URL that a playlist names, from an offset.
type Fetch func(url string, offset int64) (io.ReadCloser, error)

// A remote does all of FFmpeg's input for a stream. FFmpeg itself then opens no
// file or connection, and never sees a password.
type remote struct {
	fetch Fetch
	self  unsafe.Pointer // the remote, as FFmpeg holds it
	first *C.AVIOContext
	err   error // of the last transfer
}

// A transfer is the content of one URL.
type transfer struct {
	io.ReadCloser
	remote *remote
}

// OpenStream opens the container or HLS playlist in body, which came from url.
// The caller closes the input, and then body.
func OpenStream(body io.Reader, url string, fetch Fetch) (*Input, error) {
	r := &remote{fetch: fetch}
	r.self = lend(r)
	r.first = r.newTransfer(io.NopCloser(body))
	c := C.avformat_alloc_context()
	c.pb, c.opaque = r.first, r.self
	c.io_open, c.io_close2 = (*[0]byte)(C.avOpen), (*[0]byte)(C.avClose)
	c, err := openContainer(c, url, map[string]string{
		"protocol_whitelist": "none",
		"format_whitelist":   containers + ",hls,aac,ac3,eac3,mp3,webvtt", // a playlist fails whole if its sound does
		"analyzeduration":    "500000",                                    // microseconds
		"live_start_index":   "-2",                                        // one segment in hand bridges the wait for the next
		"http_persistent":    "0",                                         // these two need FFmpeg's own HTTP client
		"http_multiple":      "0",
		"extension_picky":    "0",
	})
	if err != nil {
		r.close()
		return nil, cmp.Or(r.err, err)
	}
	in, err := newInput(c, r)
	if err != nil {
		return nil, cmp.Or(r.err, err)
	}
	return in, nil
}

func (r *remote) newTransfer(body io.ReadCloser) *C.AVIOContext {
	buffer := (*C.uchar)(C.av_malloc(bufferBytes))
	return C.avio_alloc_context(buffer, bufferBytes, 0, lend(transfer{body, r}), (*[0]byte)(C.avRead), nil, nil)
}

func (r *remote) close() {
	avClose(nil, r.first)
	takeBack(r.self)
}

//export avOpen
func avOpen(c *C.AVFormatContext, opened **C.AVIOContext, url *C.char, _ C.int, options **C.AVDictionary) C.int {
	var texts cStrings
	defer texts.free()
	var offset int64
	if options != nil {
		if entry := C.av_dict_get(*options, texts.add("offset"), nil, 0); entry != nil {
			offset, _ = strconv.ParseInt(C.GoString(entry.value), 10, 64)
		}
	}
	r := lent[*remote](c.opaque)
	body, err := r.fetch(C.GoString(url), offset)
	r.err = err
	if err != nil {
		return failed
	}
	*opened = r.newTransfer(body)
	return 0
}

//export avRead
func avRead(opaque unsafe.Pointer, buffer *C.uint8_t, size C.int) C.int {
	t := lent[transfer](opaque)
	n, err := io.ReadAtLeast(t, unsafe.Slice((*byte)(buffer), size), 1)
	switch {
	case err == nil:
		return C.int(n)
	case errors.Is(err, io.EOF):
		return ended
	}
	t.remote.err = err
	return failed
}

//export avClose
func avClose(_ *C.AVFormatContext, opened *C.AVIOContext) C.int {
	lent[transfer](opened.opaque).Close()
	takeBack(opened.opaque)
	C.av_free(unsafe.Pointer(opened.buffer))
	C.avio_context_free(&opened)
	return 0
}

// lend returns a pointer that C may keep, and that stands for value until takeBack.
func lend(value any) unsafe.Pointer {
	p := C.av_malloc(C.sizeof_uintptr_t)
	*(*cgo.Handle)(p) = cgo.NewHandle(value)
	return p
}

func lent[T any](p unsafe.Pointer) T {
	value, _ := (*cgo.Handle)(p).Value().(T)
	return value
}

func takeBack(p unsafe.Pointer) {
	(*cgo.Handle)(p).Delete()
	C.av_free(p)
}
