// Streamcode labels the textures in pictures and videos. See `streamcode --help`.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"streamcode/pipeline/media"
)

func main() {
	media.ConfigureProcess()
	tuneCollector()
	// A reader that leaves, as head(1) does, must not kill the program amid a file. Plugins would inherit signal.Ignore.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A later signal ends the program at once, but not the twin that timeout(1) sends to the group.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second/2, stop) })
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// ballast is never touched, so it takes no memory. It counts as heap, and so keeps
// the collector from running after every small picture.
var ballast []byte

// tuneCollector trades time for memory, unless GOGC is set. The heap is mostly
// pixels and numbers, which cost the collector nothing to scan.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(15)
		ballast = make([]byte, 16<<20)
	}
}
