//go:build !linux

package media

import "os"

// silenceLibraries quietens FFmpeg, the only library that can still be told.
func silenceLibraries() { _ = os.Setenv("OPENCV_FFMPEG_LOGLEVEL", "-8") }

func returnFreedMemory() {}

func mapLargeBuffers() {}
