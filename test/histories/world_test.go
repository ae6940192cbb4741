package histories

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"gocloud.dev/blob"
	"gocloud.dev/blob/memblob"

	"github.com/trueup-iac/trueup/bot"
	"github.com/trueup-iac/trueup/engine/forma"
	"github.com/trueup-iac/trueup/test/fakegithub"
)

const (
	repository = "acme/infra"
	main       = fakegithub.DefaultBranch
	secret     = "correct-horse-battery"
)

// world is one history: a repository, its cloud and state, the bot's processes, and what people have seen and done.
type world struct {
	t         *testing.T
	random    *rand.Rand
	seen      *tally
	evaluator *forma.Evaluator
	// clock orders what people do and what the bot does.
	clock atomic.Int64

	github          *fakegithub.Server
	repo            *fakegithub.Repository
	admin, stranger *fakegithub.Person
	cloud           *cloud
	bucket          *blob.Bucket
	// stored is all that was ever written to the bucket.
	stored lines

	// processes has room for one that works and one that cuts in.
	processes [2]*process
	mirrors   string
	tasks     []bot.Task
	// calm is set while nothing may go wrong, and queueing while the default branch may not move.
	calm, queueing bool
	armed          atomic.Pointer[trouble]
	botLog         lines

	steps  lines
	values int
	// commits holds each that could have a check.
	commits   map[string]bool
	heads     []head
	commands  []*command
	approvals []*approval
	// restored holds the changes that a policy has made, which it has to report.
	restored []mutation
}

func newWorld(t *testing.T, seed int, evaluator *forma.Evaluator, seen *tally) *world {
	w := &world{
		t: t, random: rand.New(rand.NewPCG(uint64(seed), 0)), seen: seen, evaluator: evaluator,
		github: fakegithub.Start(host{t}), cloud: newCloud(), bucket: memblob.OpenBucket(nil),
		mirrors: t.TempDir(), commits: map[string]bool{},
	}
	w.repo = w.github.CreateRepository(repository, fakegithub.Files{"README.md": "infra\n"})
	w.admin, w.stranger = w.repo.AddUser("admin", fakegithub.Admin), w.repo.AddUser("stranger", fakegithub.Read)
	w.github.Webhooks.Hold()
	w.noteHead()
	t.Cleanup(func() {
		for _, p := range w.processes {
			p.stop()
		}
	})
	return w
}

// host lets a person try what GitHub may refuse, such as merging a pull request that conflicts.
type host struct{ *testing.T }

type refusal string

func (host) Fatalf(format string, args ...any) { panic(refusal(fmt.Sprintf(format, args...))) }

// try reports whether GitHub allowed an action.
func (w *world) try(action func()) (allowed bool) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case refusal:
			w.note("  GitHub refuses: %.60q", cause)
		default:
			panic(cause)
		}
	}()
	action()
	return true
}

func (w *world) tick() int64 { return w.clock.Add(1) }

func (w *world) chance(percent int) bool { return w.random.IntN(100) < percent }

func oneOf[T any](w *world, items ...T) T { return items[w.random.IntN(len(items))] }

// fresh returns a value that has never been used, so that wherever it turns up its origin is known.
func (w *world) fresh(prefix string) string {
	w.values++
	return fmt.Sprint(prefix, w.values)
}

func (w *world) note(format string, args ...any) { _, _ = fmt.Fprintf(&w.steps, format+"\n", args...) }

func (w *world) broken(promise int, format string, args ...any) {
	w.t.Helper()
	w.t.Fatalf("promise %d is broken: %s", promise, fmt.Sprintf(format, args...))
}

// story tells the steps, and then what people can see at the end.
func (w *world) story() string {
	var told strings.Builder
	told.WriteString(w.steps.String())
	for _, thread := range w.threads() {
		fmt.Fprintf(&told, "\n======== #%d, open: %t\n%s\n", thread.Number, thread.Open, thread.Body)
		for _, comment := range w.repo.Comments(thread.Number) {
			fmt.Fprintf(&told, "-------- %s\n%s\n", comment.Author, comment.Body)
		}
	}
	fmt.Fprintf(&told, "\n======== the code\n%s\n======== the cloud\n%v\n", w.repo.Files(main)[codeFile], w.cloud.things())
	return told.String()
}

func (w *world) threads() []fakegithub.Issue {
	threads := w.repo.Issues()
	for _, pull := range w.repo.Pulls() {
		threads = append(threads, pull.Issue)
	}
	return threads
}

// lines is text that several goroutines write.
type lines struct {
	mutex sync.Mutex
	text  strings.Builder
}

func (l *lines) Write(text []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text.Write(text)
}

func (l *lines) String() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text.String()
}
