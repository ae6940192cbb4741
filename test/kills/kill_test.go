package kills

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/minio"
)

// killsInARow is how often one change is killed at most. Each kill but the first hits a run that recovers.
const killsInARow = 5

func TestTheNextRunRecoversFromAKill(t *testing.T) {
	t.Parallel()
	server, seed, counts := minio.Run(t), number(t, seedVariable, 1), &tally{counts: map[string]int{}}
	t.Cleanup(func() { t.Logf("with seed %d:\n%s", seed, counts) })
	var drills []drill
	for _, in := range everySetting {
		kinds := []kind{create, remove, update, anyRequest, poll, read}
		if in.store == bucket {
			kinds = append(kinds, logWrite, logWrite)
		}
		if in.door != command {
			kinds = append(kinds, githubWrite)
		}
		drills = append(drills, drill{name: in.String(), in: in, estate: nodes(everyChange), kinds: kinds, unrecorded: moment{kind: create, nth: 1, done: true}})
	}
	// The local plugin sends no requests, so only a bucket can give its moments.
	drills = append(drills, drill{
		name: "local", in: setting{command, bucket}, estate: disk{}, kinds: []kind{logWrite}, unrecorded: moment{kind: logWrite, holding: `"put"`, nth: 1},
	})
	each := (number(t, killsVariable, 3*len(drills)) + len(drills) - 1) / len(drills)
	for i, d := range drills {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			d.world, d.random, d.tally = newWorld(t, d.in, server), rand.New(rand.NewPCG(uint64(seed), uint64(i))), counts
			d.run(each)
		})
	}
}

// drill kills the applies of one world.
type drill struct {
	*world
	name   string
	in     setting
	estate estate
	kinds  []kind
	// unrecorded is a moment at which something has been made, and its result is not in the log.
	unrecorded moment
	random     *rand.Rand
	tally      *tally
	// landed counts the kills that hit an apply between its first and its last log entry.
	landed int
}

func (d *drill) run(kills int) {
	d.begin(d.estate.code(0))
	for generation := 1; d.landed < kills; generation++ {
		require.Less(d.t, generation, 10+3*kills, "the kills keep missing")
		// Some requests end at once, and others are still running when the next process asks.
		d.cloud.SetPolls(d.random.IntN(3))
		d.change(d.estate.code(generation))
		killed := true
		for left := 2 + d.random.IntN(killsInARow-1); killed && left > 0 && d.landed < kills; left-- {
			killed = d.kill()
		}
		if killed && d.in.door == command && d.landed < kills && d.random.IntN(4) == 0 {
			// The bot would rightly hold a plan that was reviewed against half an apply.
			d.tally.add("recoveries left to newer code", 1)
			continue
		}
		if killed {
			d.recover()
		}
		d.audit(generation)
	}
}

// requestsOf is about how many requests of each kind an apply makes.
var requestsOf = map[kind]int{create: 4, remove: 4, update: 2, poll: 8, read: 8, logWrite: 8, githubWrite: 2, anyRequest: 30}

func (d *drill) nextMoment() moment {
	at := moment{kind: d.kinds[d.random.IntN(len(d.kinds))], done: d.random.IntN(3) > 0}
	at.nth = 1 + d.random.IntN(requestsOf[at.kind])
	if d.random.IntN(2) == 0 {
		at.jitter = time.Duration(1+d.random.IntN(4000)) * time.Microsecond
	}
	if d.landed < 2 {
		// However few the kills, the first leaves a resource that has no record, and the second hits its recovery.
		return d.unrecorded
	}
	return at
}

func (d *drill) kill() (killed bool) {
	at := d.nextMoment()
	before := d.recorded()
	known := len(d.log)
	if !d.killAt(at) {
		return false
	}
	after := d.recorded()
	if len(d.log) == known || after.LastRun.Result != "" {
		d.t.Logf("killed outside an apply, %s", at)
		d.tally.add("kills outside an apply", 1)
		return true
	}
	d.landed++
	inFlight := map[string]bool{}
	for address, intent := range after.Intents {
		inFlight[workOf(intent)] = true
		if earlier := before.Intents[address]; earlier != nil && earlier.Token == intent.Token {
			inFlight["recovery"] = true
		}
	}
	works := slices.Sorted(maps.Keys(inFlight))
	d.t.Logf("killed %s, during %q", at, works)
	d.tally.add("kills mid-apply", 1)
	d.tally.add("kills mid-apply: "+d.name, 1)
	for _, work := range works {
		d.tally.add("kills with this in flight: "+work, 1)
	}
	return true
}

func (d *drill) audit(generation int) {
	// What the cloud was still working on must not change the picture later.
	d.cloud.Settle()
	found, manual := d.damage(d.estate, generation), d.leftToAPerson()
	d.tally.add("audits", 1)
	d.tally.add("orphans", len(found.orphans))
	d.tally.add("duplicates", len(found.duplicates))
	d.tally.add("manual steps", len(manual))
	require.Equal(d.t, damage{}, found, "generation %d; %s", generation, manual)
	require.Empty(d.t, manual, "generation %d", generation)
	d.requireSettled()
}

type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(what string, n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[what] += n
}

func (t *tally) String() string {
	var lines strings.Builder
	for _, what := range slices.Sorted(maps.Keys(t.counts)) {
		fmt.Fprintf(&lines, "%5d %s\n", t.counts[what], what)
	}
	return lines.String()
}
