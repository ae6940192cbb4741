package replicas

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/minio"
	"github.com/trueup-iac/trueup/test/rabbitmq"
	"github.com/trueup-iac/trueup/test/rig"
)

const stacks, filesPerStack = 5, 4

// change is a pull request that rewrites one file.
type change struct {
	stack, file, content, head string
	pull                       int
}

// storm is a fleet whose webhooks go wrong in every way.
type storm struct {
	*fleet
	*rand.Rand
	// late holds duplicates for a later delivery.
	late []fakegithub.Delivery
}

func disorderedEventsLeaveOneCommentAndOneApply(t *testing.T, broker *rabbitmq.Server) {
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("TRUEUP_TEST_SEED"), "1"), 10, 64)
	require.NoError(t, err)
	t.Log("TRUEUP_TEST_SEED:", seed)
	bucket := minio.Start(t)
	f, first := newFleet(t, broker.URL("disorder"))
	first.StateURL, first.Env = "s3://"+bucket.Bucket+"/fleet", append(first.Env, bucket.Env()...)
	first.Args = append(first.Args, "--sweep-interval", "5s")
	f.start(3)
	s := &storm{fleet: f, Rand: rand.New(rand.NewPCG(seed, 0))}
	s.deployStacks()

	changes := s.propose()
	s.crashOneThatSays(`"msg":"simulated"`, s.deliver)
	for _, c := range changes {
		require.Contains(t, first.WaitForComment(f.repo, c.pull, c.content).Body, "1 to update")
		require.Len(t, f.repo.BotComments(c.pull), 1)
		require.Equal(t, "success", first.WaitForCheck(f.repo, c.head).Conclusion)
	}

	s.Shuffle(len(changes), func(i, j int) { changes[i], changes[j] = changes[j], changes[i] })
	for i, wave := range slices.Collect(slices.Chunk(changes, 5)) {
		if i%2 == 1 {
			// These land on top of applies and simulations that are under way.
			s.merge(wave)
			continue
		}
		s.crashOneThatSays(`"msg":"applying"`, func() {
			s.merge(wave)
			s.awaitFirstWrite(wave)
		})
	}
	require.Equal(t, "success", first.WaitForCheck(f.repo, main).Conclusion)
	for _, replica := range f.replicas {
		for _, duplicate := range s.late {
			replica.Deliver(duplicate)
		}
		replica.WaitUntil("it says that main is applied", func() bool {
			unapplied, known := replica.Metrics()[`trueup_main_unapplied{repository="acme/infra"}`]
			return known && unapplied == 0
		})
		require.Contains(t, replica.Log(), `"msg":"task ended"`, "every replica takes from the queue")
	}
	for _, replica := range f.replicas {
		replica.Settle()
		replica.Stop()
	}

	want, byStack := fakegithub.Files{}, map[string][]change{}
	for _, c := range changes {
		want[c.file], byStack[c.stack] = c.content, append(byStack[c.stack], c)
		s.requireToldOnce(c)
	}
	require.Equal(t, want, first.Disk(f.repo))
	for name, own := range byStack {
		requireAppliedOnce(t, bucket, name, own)
	}
	first.RequireConverged(f.repo)
	require.NotContains(t, f.logs(), `"level":"ERROR"`)
}

func initial() []string { return slices.Repeat([]string{"initial"}, filesPerStack) }

// deployStacks also confirms the first apply to an empty bucket.
func (s *storm) deployStacks() {
	for i := range stacks {
		s.writer.Commit("stacks", "Add a stack", stack(fmt.Sprint("s", i), initial()...))
	}
	pull := s.writer.OpenPull("stacks", "Add the stacks")
	s.writer.Merge(pull, fakegithub.Squash)
	s.deliverTo(s.replicas[0])
	s.replicas[0].WaitForComment(s.repo, pull, "/apply")
	s.writer.Comment(pull, "/apply")
	s.deliverTo(s.replicas[1])
	s.replicas[0].WaitForComment(s.repo, pull, "Applied")
}

func (s *storm) deliverTo(replica *rig.Service) {
	for _, event := range s.github.Webhooks.Take() {
		replica.Deliver(event)
	}
}

// propose opens a pull request for each file. Some are pushed to again while their first commit is being simulated.
func (s *storm) propose() (changes []change) {
	for i := range stacks * filesPerStack {
		name, index := fmt.Sprint("s", i%stacks), i/stacks
		c := change{stack: name, file: fmt.Sprint(name, "-", index), content: fmt.Sprintf("final-%02d", i)}
		commit := func(content string) string {
			contents := initial()
			contents[index] = content
			return s.writer.Commit(c.file, "Change", stack(name, contents...))
		}
		if s.IntN(3) == 0 {
			commit("draft")
			c.pull = s.writer.OpenPull(c.file, "Change")
			s.deliver()
			c.head = commit(c.content)
		} else {
			c.head = commit(c.content)
			c.pull = s.writer.OpenPull(c.file, "Change")
		}
		changes = append(changes, c)
	}
	return changes
}

// deliver drops a quarter of the events so far. It sends the rest up to three times, in any order and to any replica.
func (s *storm) deliver() {
	events := s.late
	s.late = nil
	for _, event := range s.github.Webhooks.Take() {
		copies := s.IntN(4)
		events = append(events, slices.Repeat([]fakegithub.Delivery{event}, copies)...)
		if copies > 1 {
			s.late = append(s.late, event)
		}
	}
	s.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	for _, event := range events {
		require.Contains(s.t, []int{http.StatusOK, http.StatusAccepted}, s.replicas[s.IntN(len(s.replicas))].Deliver(event))
	}
}

func (s *storm) merge(changes []change) {
	methods := []fakegithub.MergeMethod{fakegithub.Squash, fakegithub.Rebase, fakegithub.MergeCommit}
	for _, c := range changes {
		s.writer.Merge(c.pull, methods[s.IntN(len(methods))])
		s.deliver()
	}
}

// awaitFirstWrite looks often, so that a kill that follows most likely falls within the apply.
func (s *storm) awaitFirstWrite(changes []change) {
	root := s.replicas[0].LocalRoot(s.repo)
	require.Eventually(s.t, func() bool {
		return slices.ContainsFunc(changes, func(c change) bool {
			content, _ := os.ReadFile(filepath.Join(root, c.file))
			return string(content) == c.content
		})
	}, 3*time.Minute, time.Millisecond)
}

// crashOneThatSays kills the replica that is first found to have logged the words since steps began, and starts it again.
func (s *storm) crashOneThatSays(words string, steps func()) {
	earlier := map[*rig.Service]int{}
	for _, replica := range s.replicas {
		earlier[replica] = len(replica.Log())
	}
	steps()
	victim := -1
	s.replicas[0].WaitUntil("a replica says "+words, func() bool {
		victim = slices.IndexFunc(s.replicas, func(r *rig.Service) bool { return strings.Contains(r.Log()[earlier[r]:], words) })
		return victim >= 0
	})
	s.replicas[victim].Kill()
	s.replicas[victim].Start()
}

// requireToldOnce requires one comment with the final head's plan, one with the merge's result, and one check.
func (s *storm) requireToldOnce(c change) {
	comments := s.repo.BotComments(c.pull)
	require.Len(s.t, comments, 2, "#%d", c.pull)
	// The plan may also show an earlier merge that was yet to be applied.
	for _, word := range []string{c.file, c.content, c.head[:7]} {
		require.Contains(s.t, comments[0].Body, word)
	}
	require.Contains(s.t, comments[1].Body, "Applied")
	runs := s.repo.CheckRuns(c.head)
	require.Len(s.t, runs, 1, "#%d", c.pull)
	require.Equal(s.t, "success", runs[0].Conclusion, "#%d", c.pull)
}
