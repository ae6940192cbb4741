// Trueup keeps infrastructure and the Pkl code that declares it in agreement.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// version is set by the linker.
var version = "dev"

func main() {
	ctx, restoreSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal only cancels, so that what is in flight gets recorded. A second one ends the process.
	context.AfterFunc(ctx, restoreSignals)
	os.Exit(int(run(ctx, os.Args[1:])))
}
