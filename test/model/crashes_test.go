package model_test

import (
	"math"
	"testing"
)

// crashes visits every way to crash at each write of a run, until visit says that the run has no such write.
func crashes(visit func(plannedFault) (reached bool)) {
	for _, at := range writes {
		for _, crash := range []*fault{crashBefore, crashAfter, crashDuring} {
			for nth := 1; visit(plannedFault{crash, at, nth}); {
				nth++
			}
		}
	}
}

// TestACrashAtEveryWriteLosesNothing leaves nothing to chance for a few commits: their apply crashes at each store
// write and cloud call in turn. In the long mode so does the run that recovers, for each of those.
func TestACrashAtEveryWriteLosesNothing(t *testing.T) {
	prepare(t)
	first, long := setting(t, "TRUEUP_MODEL_SEED", 1), setting(t, "TRUEUP_MODEL_SWEEPS", 0)
	played := 0
	// play reports whether the last of the crashes happened.
	play := func(seed uint64, planned ...plannedFault) (reached bool) {
		h := playOut(t, seed, func(h *history) []func() {
			steps := []func(){func() {
				h.runAlone(&command{code: h.head()})
				code, said := h.author.edit(h.head())
				h.push(code, said...)
			}}
			for _, crash := range planned {
				steps = append(steps, func() {
					p := h.issue(&command{code: h.head(), faults: []plannedFault{crash}})
					h.run()
					reached = p.dead
				})
			}
			return steps
		})
		if played++; h.broken != "" {
			t.Fatal(h.report())
		}
		return reached
	}
	for seed := first; seed < first+max(long, 1); seed++ {
		crashes(func(applying plannedFault) bool {
			reached := play(seed, applying)
			if reached && long > 0 {
				crashes(func(recovering plannedFault) bool { return play(seed, applying, recovering) })
			}
			return reached
		})
	}
	t.Logf("%d histories", played)
}

// TestAWriterThatWakesLateChangesNothing pauses the first apply at each of its writes in turn, until a newer commit
// has been applied over it.
func TestAWriterThatWakesLateChangesNothing(t *testing.T) {
	prepare(t)
	for _, at := range writes {
		for nth, reached := 1, true; reached; nth++ {
			reached = false
			sleep := &fault{name: "pause before", strike: func(h *history, r *request) {
				reached, r.from.paused = true, true
				h.later = append(h.later, &meanwhile{after: math.MaxInt, then: func() { r.from.paused = false }})
			}}
			h := playOut(t, setting(t, "TRUEUP_MODEL_SEED", 1), func(h *history) []func() {
				return []func(){
					func() { h.runAlone(&command{code: h.head(), faults: []plannedFault{{sleep, at, nth}}}) },
					func() {
						code, said := h.author.edit(h.head())
						h.runAlone(&command{code: h.push(code, said...)})
					},
				}
			})
			if h.broken != "" {
				t.Fatal(h.report())
			}
		}
	}
}
