package rig

import (
	"os"
	"syscall"
	"time"
)

// Killed reports whether a process was ended by SIGKILL.
func Killed(state *os.ProcessState) bool {
	status, ok := state.Sys().(syscall.WaitStatus)
	return ok && status.Signaled() && status.Signal() == syscall.SIGKILL
}

// Process returns the job's process, for a test to signal from any goroutine.
func (j *Job) Process() *os.Process { return j.process.Process }

// WaitUnlessKilled is Wait for a job that a test may kill, and reports whether it was.
func (j *Job) WaitUnlessKilled() (killed bool) {
	j.actions.host.Helper()
	if j.reap(); Killed(j.process.ProcessState) {
		return true
	}
	j.Wait()
	return false
}

func (j *Job) reap() {
	if j.process.ProcessState == nil {
		_ = j.process.Wait() // ProcessState has the outcome.
	}
}

// Process returns the running service's process, for a test to signal from any goroutine. It is nil if there is none.
func (s *Service) Process() *os.Process {
	if s.process == nil {
		return nil
	}
	return s.process.Process
}

// SettleUnlessKilled is Settle for a service that a test may kill, and reports whether it was. It can then be started again.
func (s *Service) SettleUnlessKilled() (killed bool) {
	s.host.Helper()
	for began := time.Now(); time.Since(began) < patience; time.Sleep(pollInterval) {
		select {
		case <-s.exited:
			if !Killed(s.process.ProcessState) {
				s.fail("the service ended with %s", s.process.ProcessState)
			}
			s.Kill()
			return true
		default:
		}
		// One that does not answer is about to exit.
		if idle, _ := s.idle(); idle {
			return false
		}
	}
	s.fail("gave up after %s of waiting until the service is idle or killed", patience)
	return false
}
