package media

// #include <stdio.h>
import "C"

// silenceLibraries detaches C's standard error stream from its descriptor.
// OpenCV, FFmpeg, libjpeg and libpng all chatter there, some once a frame, and
// most have no switch that GoCV reaches. Go's os.Stderr is unaffected.
func silenceLibraries() {
	stream := C.stderr
	stream._fileno = -1
}
