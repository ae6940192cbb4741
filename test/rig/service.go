package rig

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

// Service is the real `trueup serve`, connected to a stand-in GitHub. Its state,
// files and log outlive a Stop or Kill, so Start brings the same service back.
type Service struct {
	// Args and Env add to the flags and variables of the next Start. For a flag that
	// takes one value, the one here wins.
	Args, Env []string
	// URL is where the service listens, once started.
	URL string
	// StateURL is its --state.
	StateURL string

	host   fakegithub.Host
	github *fakegithub.Server
	served []*fakegithub.Repository
	dir    string

	metricsURL string

	process *exec.Cmd
	// exited is closed when process has ended.
	exited chan struct{}
}

// StartService starts a service for the repositories, which ends with host.
func StartService(host fakegithub.Host, github *fakegithub.Server, repositories ...*fakegithub.Repository) *Service {
	host.Helper()
	s := NewService(host, github, repositories...)
	s.Start()
	return s
}

// NewService prepares a service and leaves starting it to the caller. It sweeps
// at start and then hourly, so that a sweep cannot hide a mishandled webhook. It
// checks for drift only when asked to.
func NewService(host fakegithub.Host, github *fakegithub.Server, repositories ...*fakegithub.Repository) *Service {
	host.Helper()
	s := &Service{host: host, github: github, served: repositories, dir: host.TempDir()}
	s.StateURL = "file://" + filepath.ToSlash(s.path("state"))
	for _, folder := range []string{"home", "state", "files", "work"} {
		s.must(os.Mkdir(s.path(folder), 0o750))
	}
	s.must(os.WriteFile(s.path("app.pem"), github.AppKey(), 0o600))
	s.must(os.WriteFile(s.path("log"), nil, 0o600))
	host.Cleanup(s.Kill)
	return s
}

// Replica prepares another process with the same settings, state and local root. Disk and RequireConverged stay with s.
func (s *Service) Replica() *Service {
	s.host.Helper()
	replica := NewService(s.host, s.github, s.served...)
	replica.StateURL, replica.Env = s.StateURL, slices.Clone(s.Env)
	replica.Args = append([]string{"--local-root", s.path("files")}, s.Args...)
	return replica
}

func (s *Service) path(name string) string { return filepath.Join(s.dir, name) }

func (s *Service) must(err error) {
	s.host.Helper()
	if err != nil {
		s.host.Fatalf("trueup serve: %v", err)
	}
}

func (s *Service) arguments() []string {
	args := []string{
		"serve", "--listen", "127.0.0.1:0",
		"--github-url", s.github.APIURL,
		"--app-id", strconv.FormatInt(fakegithub.AppID, 10),
		"--app-key-file", s.path("app.pem"),
		"--state", s.StateURL,
		"--local-root", s.path("files"),
		"--work-dir", s.path("work"),
		"--sweep-interval", "1h",
		"--drift-interval", "0",
	}
	for _, repository := range s.served {
		args = append(args, "--repository", repository.FullName)
	}
	return append(args, s.Args...)
}

// Start starts the service, waits until it listens, and points the webhooks at it.
func (s *Service) Start() {
	s.host.Helper()
	if s.process != nil {
		s.host.Fatalf("trueup serve is already running")
	}
	env := append([]string{"TRUEUP_WEBHOOK_SECRET=" + fakegithub.WebhookSecret}, s.Env...)
	cmd, err := command(context.Background(), s.dir, s.path("home"), env, s.arguments())
	s.must(err)
	log, err := os.OpenFile(s.path("log"), os.O_WRONLY|os.O_APPEND, 0)
	s.must(err)
	defer log.Close()
	earlier := len(s.Log())
	cmd.Stdout, cmd.Stderr = log, log
	// A group of its own lets Kill end the git and pkl processes that it started.
	cmd.SysProcAttr = ownGroup()
	s.must(cmd.Start())

	exited := make(chan struct{})
	s.process, s.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // Stop reads the outcome from ProcessState.
		close(exited)
	}()
	s.WaitUntil("the service listens", func() bool {
		address, metrics, listening := listeningAddresses(s.Log()[earlier:])
		s.URL, s.metricsURL = "http://"+address, "http://"+metrics
		return listening
	})
	s.github.Webhooks.SetURL(s.URL + "/webhook")
}

func listeningAddresses(log string) (address, metrics string, found bool) {
	for line := range strings.Lines(log) {
		var entry struct{ Msg, Address, Metrics string }
		if json.Unmarshal([]byte(line), &entry) == nil && entry.Msg == "listening" {
			return entry.Address, entry.Metrics, true
		}
	}
	return "", "", false
}

// Stop asks the service to shut down, and requires that it does so cleanly.
func (s *Service) Stop() {
	s.host.Helper()
	s.Terminate()
	s.AwaitStop()
}

// Terminate is the first half of Stop.
func (s *Service) Terminate() {
	s.host.Helper()
	s.github.Webhooks.SetURL("")
	s.must(s.process.Process.Signal(syscall.SIGTERM))
}

// AwaitStop is the second half of Stop.
func (s *Service) AwaitStop() {
	s.host.Helper()
	select {
	case <-s.exited:
	case <-time.After(patience):
		s.fail("the service did not stop within %s", patience)
	}
	outcome := s.process.ProcessState
	s.process = nil
	if !outcome.Success() {
		s.fail("the service stopped with %s", outcome)
	}
}

// CheckDrift asks for a drift check as an operator does, and returns once that is queued.
func (s *Service) CheckDrift() {
	s.host.Helper()
	earlier := len(s.Log())
	s.must(s.process.Process.Signal(syscall.SIGHUP))
	s.WaitUntil("the signal is taken", func() bool { return strings.Contains(s.Log()[earlier:], "a drift check was asked for") })
}

// Kill ends the service and its children at once, as a crash of the machine would.
// It does nothing to a service that is not running.
func (s *Service) Kill() {
	if s.process == nil {
		return
	}
	s.github.Webhooks.SetURL("")
	_ = syscall.Kill(-s.process.Process.Pid, syscall.SIGKILL) // The group may be gone already.
	<-s.exited
	s.process = nil
}

// Log returns all that the service has printed, over all of its starts.
func (s *Service) Log() string {
	s.host.Helper()
	log, err := os.ReadFile(s.path("log"))
	s.must(err)
	return string(log)
}
