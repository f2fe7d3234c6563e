package media

import (
	"os"

	"gocv.io/x/gocv"
)

// ConfigureProcess changes two settings of the whole process, so it is for a
// program's main function to call, and no package does.
//
// It turns off OpenCV's pool of threads, which only contends with a pipeline's
// workers. And unless OPENCV_LOG_LEVEL is set, it hides what C libraries print to
// standard error; on Linux that is every C library in the process.
func ConfigureProcess() {
	gocv.SetNumThreads(1)
	if os.Getenv("OPENCV_LOG_LEVEL") == "" {
		silenceLibraries()
	}
}

// ConserveMemory keeps the C library from holding on to freed frames, as it does
// for each thread that has decoded or encoded one. It is a setting of the whole
// process, and makes decoding a picture a little slower.
func ConserveMemory() { mapLargeBuffers() }
