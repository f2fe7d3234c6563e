package network

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"streamcode/cmd/streamcode-plugin-onnx/internal/library"
)

// LoadRuntime loads ONNX Runtime, once. Its error says how to install that.
var LoadRuntime = sync.OnceValue(func() error {
	path := library.Find()
	ort.SetSharedLibraryPath(path)
	err := ort.InitializeEnvironment(ort.WithLogLevelFatal()) // errors are returned too
	if err == nil {
		return ort.DisableTelemetry()
	}
	remedy := fmt.Sprintf("run %s install", os.Args[0])
	switch {
	case os.Getenv(library.Variable) != "":
		remedy = "correct or unset " + library.Variable
	case !filepath.IsAbs(path):
		return fmt.Errorf("a network needs ONNX Runtime %s or later, which is not installed: %s", library.Version, remedy)
	}
	return fmt.Errorf("%s does not load as ONNX Runtime %s or later (%w): %s", path, library.Version, err, remedy)
})

// newSession prepares to run an ONNX file. A run takes one thread, as streamcode
// keeps the cores busy with whole frames, and results must not depend on their number.
func newSession(file []byte, input string, outputs []string) (*ort.DynamicAdvancedSession, error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }()
	err = errors.Join(
		options.SetIntraOpNumThreads(1),
		options.SetLogSeverityLevel(ort.LoggingLevelFatal),
		options.AddSessionConfigEntry("session.load_model_format", "ONNX"), // package graph has checked no other
	)
	if err != nil {
		return nil, err
	}
	return ort.NewDynamicAdvancedSessionWithONNXData(file, []string{input}, outputs, options)
}
