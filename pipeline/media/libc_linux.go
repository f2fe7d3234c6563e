package media

// #include <malloc.h>
// #include <stdio.h>
import "C"

// silenceLibraries detaches C's standard error stream from its descriptor.
// OpenCV, FFmpeg, libjpeg and libpng all chatter there, some once a frame, and
// most have no switch that GoCV reaches. Go's os.Stderr is unaffected.
func silenceLibraries() {
	stream := C.stderr
	stream._fileno = -1
}

// returnFreedMemory gives the system what the libraries have freed. The C
// library would keep it for the threads that freed it, though they have ended.
func returnFreedMemory() { C.malloc_trim(0) }

// mapLargeBuffers has the C library take each buffer of a frame's size from the system, and give it back when it is freed.
func mapLargeBuffers() { C.mallopt(C.M_MMAP_THRESHOLD, 1<<20) }
