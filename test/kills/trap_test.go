package kills

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
)

// moment is the nth request of a kind since an apply began, before or after it takes effect.
type moment struct {
	kind kind
	// holding is text that its body must have.
	holding string
	nth     int
	done    bool
	// jitter lets the process run on, to reach the instants between requests.
	jitter time.Duration
}

func (m moment) String() string {
	return fmt.Sprintf("%s after %s %d %s", m.jitter, m.kind, m.nth, map[bool]string{false: "arrives", true: "takes effect"}[m.done])
}

// trap signals a process at a moment.
type trap struct {
	moment
	signal os.Signal
	// victim takes the process, which may reach the moment before its starter has returned.
	victim chan *os.Process
	// sprung is closed once the signal is sent.
	sprung chan struct{}

	mu            sync.Mutex
	begun, called bool
	seen          int
}

func (w *world) setTrap(at moment, signal os.Signal) *trap {
	t := &trap{moment: at, signal: signal, victim: make(chan *os.Process, 1), sprung: make(chan struct{})}
	w.gates.post(t.guard)
	return t
}

func (t *trap) guard(p passage) (pass bool) {
	if t.reached(p) {
		if t.jitter > 0 {
			time.AfterFunc(t.jitter, t.spring)
		} else {
			t.spring()
		}
	}
	select {
	case <-t.sprung:
		return t.signal != os.Kill
	default:
		return true
	}
}

func (t *trap) reached(p passage) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.begun = t.begun || p.kind.changesAStack()
	if t.called || !t.begun || p.done != t.done || t.kind != anyRequest && t.kind != p.kind || !strings.Contains(p.body, t.holding) {
		return false
	}
	t.seen++
	t.called = t.seen == t.nth
	return t.called
}

func (t *trap) spring() {
	_ = (<-t.victim).Signal(t.signal) // With jitter, it may have ended by itself.
	close(t.sprung)
}

// disarm reports whether the signal was sent. If not, it never will be.
func (t *trap) disarm() bool {
	t.mu.Lock()
	called := t.called
	t.called = true
	t.mu.Unlock()
	if called {
		<-t.sprung
	}
	return called
}
