// Streamcode labels the textures in pictures and videos. See `streamcode --help`.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"streamcode/pipeline/media"
)

func main() {
	media.ConfigureProcess()
	ballast := tuneCollector()
	// A reader that leaves, as head(1) does, must not kill the program amid a file. Plugins would inherit signal.Ignore.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A later signal ends the program at once, but not the twin that timeout(1) sends to the group.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second/2, stop) })
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	runtime.KeepAlive(ballast)
	os.Exit(status)
}

// tuneCollector has garbage collected sooner, unless GOGC is set. The heap is
// mostly pixels and numbers, which cost nothing to scan. The ballast is never
// touched, so it takes no memory, but it spares a small heap a collection after every picture.
func tuneCollector() (ballast []byte) {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	debug.SetGCPercent(15)
	return make([]byte, 16<<20)
}
