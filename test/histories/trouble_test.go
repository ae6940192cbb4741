package histories

import (
	"errors"
	"fmt"
	"sync/atomic"
)

// place is a kind of call that a process makes.
type place string

const (
	storeRead   place = "store read"
	storeWrite  place = "store write"
	githubRead  place = "GitHub read"
	githubWrite place = "GitHub write"
	cloudRead   place = "cloud read"
	cloudWrite  place = "cloud write"
)

// usualCalls is about how many calls a step makes, so that trouble can come at any of them.
var usualCalls = map[place]int{storeRead: 120, storeWrite: 30, githubRead: 40, githubWrite: 5, cloudRead: 8, cloudWrite: 2}

type mishap string

const (
	crash   mishap = "crash"
	failure mishap = "failure"
	// pause stops the process while people, or another process, go on.
	pause mishap = "pause"
)

var (
	errDead     = errors.New("the process is dead")
	errInjected = errors.New("the service is out of order")
)

// trouble waits for a call at its place.
type trouble struct {
	mishap mishap
	at     place
	// done has the call take effect first.
	done bool
	// countdown is the number of calls to let pass, and calls the number that it then strikes.
	countdown atomic.Int64
	calls     int64
}

func (t *trouble) String() string {
	return fmt.Sprintf("%s %s a %s", t.mishap, map[bool]string{false: "before", true: "after"}[t.done], t.at)
}

// arm replaces any trouble that has not struck yet.
func (w *world) arm() {
	t := &trouble{
		mishap: oneOf(w, crash, crash, failure, failure, pause), done: w.chance(50), calls: 1,
		at: oneOf(w, storeRead, storeWrite, storeWrite, githubRead, githubWrite, githubWrite, cloudRead, cloudWrite, cloudWrite),
	}
	if t.mishap == failure {
		// More than one outlasts a caller's own tries.
		t.calls = oneOf[int64](w, 1, 1, 3, 6)
	}
	t.countdown.Store(int64(w.random.IntN(usualCalls[t.at])))
	w.armed.Store(t)
}

// call makes one of the process's calls, or lets trouble strike it.
func (p *process) call(at place, do func() error) error {
	p.awake.RLock()
	dead := p.life.Err() != nil
	p.awake.RUnlock()
	if dead {
		return errDead
	}
	t := p.world.armed.Load()
	if t == nil || t.at != at || p.cutsIn {
		return do()
	}
	left := t.countdown.Add(-1)
	if left >= 0 || left < -t.calls {
		return do()
	}
	var err error
	if t.done {
		err = do()
	}
	if left == -1 {
		p.world.note("  ! %s", t)
		p.world.seen.add("faults")
		p.world.seen.add(fmt.Sprintf("faults: %s at a %s", t.mishap, t.at))
	}
	switch t.mishap {
	case crash:
		p.kill()
		return errDead
	case failure:
		return errInjected
	}
	p.pause()
	if !t.done {
		err = do()
	}
	return err
}

// pause holds every call of the process until the world has gone on.
func (p *process) pause() {
	p.awake.Lock()
	defer p.awake.Unlock()
	resume := make(chan struct{})
	select {
	case p.paused <- resume:
		<-resume
	case <-p.life.Done():
	}
}
