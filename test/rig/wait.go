package rig

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

// CheckName is the name of the service's check run.
const CheckName = "trueup"

const (
	// patience only ends a hang. It is long enough for a busy machine.
	patience     = 2 * time.Minute
	pollInterval = 25 * time.Millisecond
)

// WaitUntil waits until done reports true. If that takes too long, or the service
// dies, it ends the host with what was awaited and the service's log.
func (s *Service) WaitUntil(what string, done func() bool) {
	s.host.Helper()
	s.wait(done, func() string { return what })
}

func (s *Service) wait(done func() bool, what func() string) {
	s.host.Helper()
	var died <-chan struct{}
	process := s.process
	if process != nil {
		died = s.exited
	}
	deadline := time.After(patience)
	for !done() {
		select {
		case <-died:
			s.fail("the service ended with %s while waiting until %s", process.ProcessState, what())
		case <-deadline:
			s.fail("gave up after %s of waiting until %s", patience, what())
		case <-time.After(pollInterval):
		}
	}
}

// Settle returns when the events delivered so far, and all that follows from them, have been worked on.
func (s *Service) Settle() {
	s.host.Helper()
	s.WaitUntil("the service is idle", func() bool {
		idle, err := s.idle()
		s.must(err)
		return idle
	})
}

func (s *Service) idle() (bool, error) {
	// The bot's own pushes and pull requests are announced too, so idleness counts only if none came meanwhile.
	delivered := len(s.github.Webhooks.Attempts())
	_, body, err := get(s.URL + "/healthz")
	if err != nil {
		return false, err
	}
	var health struct{ Tasks int }
	err = json.Unmarshal([]byte(body), &health)
	return err == nil && health.Tasks == 0 && len(s.github.Webhooks.Attempts()) == delivered, err
}

func (s *Service) fail(format string, args ...any) {
	s.host.Helper()
	s.host.Fatalf("%s\n--- log of trueup serve\n%s", fmt.Sprintf(format, args...), s.Log())
}

// WaitForCheck waits until the service's newest check run on a commit is completed, and returns it.
func (s *Service) WaitForCheck(repo *fakegithub.Repository, ref string) fakegithub.CheckRun {
	s.host.Helper()
	sha := repo.Head(ref)
	var newest fakegithub.CheckRun
	s.wait(func() bool {
		for _, run := range repo.CheckRuns(sha) {
			if run.Name == CheckName {
				newest = run
			}
		}
		return newest.Completed()
	}, func() string { return fmt.Sprintf("the check on %s is completed; it is %+v", ref, newest) })
	return newest
}

// WaitForComment waits until one of the bot's comments on an issue or pull request
// contains text, and returns the newest that does.
func (s *Service) WaitForComment(repo *fakegithub.Repository, number int, text string) fakegithub.Comment {
	s.host.Helper()
	var comments []fakegithub.Comment
	found := -1
	s.wait(func() bool {
		comments = repo.BotComments(number)
		slices.Reverse(comments)
		found = slices.IndexFunc(comments, func(c fakegithub.Comment) bool { return strings.Contains(c.Body, text) })
		return found >= 0
	}, func() string {
		return fmt.Sprintf("the bot writes %q on #%d; its comments are %+v", text, number, comments)
	})
	return comments[found]
}
