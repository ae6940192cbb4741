package rig

import "syscall"

// ownGroup puts a child in a process group of its own, and ends it if a test's process dies before cleaning up.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
