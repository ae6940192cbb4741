// Command demo takes pull requests from simulation to merge, with the real
// service and a stand-in GitHub on loopback. It checks all that it shows, and
// exits with status 1 if something is not so. Run it with `make demo`.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/trueup-iac/trueup/test/rig"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGPIPE)
	err := os.Setenv(rig.BinaryVariable, cmp.Or(os.Getenv(rig.BinaryVariable), "bin/trueup"))
	if err == nil {
		err = run(ctx, os.Stdout, story)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "\nThe demo failed:", err)
		os.Exit(1)
	}
}
