package forma

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// watchInterval lets a process that allocates at full speed overshoot by some tens of megabytes.
const watchInterval = 20 * time.Millisecond

var errCrowdedOut = errors.New("the evaluations' shared memory ran out")

// Account says whose work an evaluation is, for when the memory that all of them share runs out.
type Account struct {
	// Owner is any comparable value that stands for a repository.
	Owner any
	// Simulation gives way to the same owner's other work.
	Simulation bool
}

type accountKey struct{}

// WithAccount returns a context whose evaluations are the account's.
func WithAccount(ctx context.Context, account Account) context.Context {
	return context.WithValue(ctx, accountKey{}, account)
}

// halfOfMemory leaves the other half to trueup itself and to git.
func halfOfMemory() int64 {
	total, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if err != nil {
		return math.MaxInt64
	}
	return int64(total / 2)
}

// sharedMemory bounds what all pkl processes hold together. Reserving memory ahead would make one repository wait for
// another's runaway, so every evaluation starts at once, and the owner that holds the most loses one when it runs out.
type sharedMemory struct {
	limit int64

	mutex    sync.Mutex
	users    map[*memoryUser]bool
	watching bool
	// turns lets the evaluations of an account that were crowded out try again one at a time.
	turns map[Account]chan struct{}
}

type memoryUser struct {
	Account
	lastTry bool
	size    func() int64
	stop    func()
}

// share runs an evaluation. One that is crowded out may only have had greedy neighbours, so it gets a second try.
func (m *sharedMemory) share(ctx context.Context, evaluate func(*memoryUser) error) error {
	account, _ := ctx.Value(accountKey{}).(Account)
	if err := evaluate(&memoryUser{Account: account}); !errors.Is(err, errCrowdedOut) {
		return err
	}
	turn := m.turnOf(account)
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
		return evaluate(&memoryUser{Account: account, lastTry: true})
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (m *sharedMemory) turnOf(account Account) chan struct{} {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.turns[account] == nil {
		m.turns[account] = make(chan struct{}, 1)
	}
	return m.turns[account]
}

// watch counts a user's memory until leave is called.
func (m *sharedMemory) watch(user *memoryUser) (leave func()) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.users[user] = true; !m.watching {
		m.watching = true
		go func() {
			for more := true; more; more = m.enforce() {
				time.Sleep(watchInterval)
			}
		}()
	}
	return func() {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		delete(m.users, user)
	}
}

// enforce stops users until the rest fit, and reports whether any is left.
func (m *sharedMemory) enforce() bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var total int64
	sizes, byOwner := map[*memoryUser]int64{}, map[any]int64{}
	for user := range m.users {
		if size := user.size(); size > 0 {
			sizes[user] = size
			byOwner[user.Owner] += size
			total += size
		}
	}
	for total > m.limit {
		loser := slices.MaxFunc(slices.Collect(maps.Keys(sizes)), func(a, b *memoryUser) int {
			return cmp.Or(cmp.Compare(byOwner[a.Owner], byOwner[b.Owner]), cmp.Compare(a.rank(), b.rank()), cmp.Compare(sizes[a], sizes[b]))
		})
		loser.stop()
		total -= sizes[loser]
		byOwner[loser.Owner] -= sizes[loser]
		delete(sizes, loser)
		delete(m.users, loser)
	}
	m.watching = len(m.users) > 0
	return m.watching
}

// rank is higher for those of an owner's evaluations that go first.
func (u *memoryUser) rank() (rank int) {
	if u.Simulation {
		rank += 2
	}
	if !u.lastTry {
		rank++
	}
	return rank
}
