package action

import (
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/trueup-iac/trueup/test/rig"
)

const isolatedVariable = "TRUEUP_TEST_ISOLATED"

// TestMain runs the tests again in a network that has only loopback. At each start act points a UDP socket at a public
// address to learn its own. That sends nothing, but no flag turns it off.
func TestMain(m *testing.M) {
	if os.Getenv(isolatedVariable) != "" {
		if err := raiseLoopback(); err != nil {
			log.Fatalf("raising loopback: %v", err)
		}
		os.Exit(m.Run())
	}
	// The first build may have modules to download.
	if _, err := rig.Binary(); err != nil {
		log.Fatal(err)
	}
	if err := isolated("-test.list=^$").Run(); err != nil {
		log.Printf("this machine allows no private network, so only a proxy guards the tests: %v", err)
		os.Exit(m.Run())
	}
	tests := isolated(os.Args[1:]...)
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	if err := tests.Run(); err != nil {
		log.Fatal(err)
	}
}

func isolated(args ...string) *exec.Cmd {
	command := exec.CommandContext(context.Background(), os.Args[0], args...)
	command.Env = append(os.Environ(), isolatedVariable+"=1")
	command.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	return command
}

func raiseLoopback() error {
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	return errors.Join(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request), unix.Close(socket))
}
