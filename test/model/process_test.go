package model_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gocloud.dev/blob"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
	"github.com/trueup-iac/trueup/state"
)

// confirming names the moment between a simulation and its apply.
const confirming = "confirming"

// process is one run of trueup, with its own store and engine.
type process struct {
	history *history
	number  int
	ctx     context.Context
	stop    context.CancelFunc
	store   *state.Store
	engine  *engine.Engine

	faults              []plannedFault
	requests            map[class]int
	outageEnds          time.Time
	paused, dead, ended bool
	// recovering is set when it applies a stack whose last run is unfinished.
	recovering bool

	// code is what it applies, and seen what people had been shown when they let it.
	code               commit
	seen               sights
	patch, pullRequest bool
	// lastLook holds, by native id, the author's serial when its apply last read the resource.
	lastLook map[string]int
}

func (p *process) String() string { return fmt.Sprint("p", p.number) }

// start runs work as a new process. Nothing of it happens before the history's next run.
func (h *history) start(planned []plannedFault, work func(*process)) *process {
	p := &process{history: h, number: len(h.processes), faults: planned, requests: map[class]int{}, lastLook: map[string]int{}}
	h.processes = append(h.processes, p)
	p.ctx, p.stop = context.WithCancel(context.Background())
	var err error
	if p.store, err = state.OpenIn(p.ctx, blob.NewBucket(bucket{process: p}), state.Options{}); err != nil {
		panic(err)
	}
	secret := h.secret
	p.engine = engine.New(engine.Config{
		Store: p.store, Plugins: resource.NewRegistry(plugin{h.cloud, p}),
		Secrets: func(model.SecretName) (string, bool) {
			if p.pullRequest {
				p.do(func() { h.requirePrivilege(p, "read a secret") })
			}
			return secret, true
		},
	})
	go func() {
		p.do(func() {})
		work(p)
		p.stop()
		_ = p.store.Close()
		p.do(func() { p.ended = true })
	}()
	return p
}

// do runs a function on the history's goroutine.
func (p *process) do(f func()) { p.doAs("think", f) }

func (p *process) doAs(name string, f func()) {
	_ = p.ask(&request{class: asking, name: name, effect: func() error { f(); return nil }})
}

// job is what a process is to apply.
type job struct {
	simulate func() (*engine.Simulation, error)
	// approve runs on the history's goroutine, and returns the test of each stack.
	approve func(*engine.Simulation) func(*model.StackPlan) bool
}

// carryOut simulates and applies, and starts over when it is overtaken. It returns the stacks that succeeded.
func (p *process) carryOut(j job) (applied []string, err error) {
	h := p.history
	for range 3 {
		var outcome *model.Outcome
		outcome, err = p.attempt(j)
		p.do(func() { h.judgeOutcome(p, outcome, err) })
		if held, isHeld := errors.AsType[*state.HeldError](err); isHeld {
			time.Sleep(time.Until(held.Expires) + time.Second)
		} else if !errors.Is(err, engine.ErrStale) {
			for i := 0; outcome != nil && i < len(outcome.Stacks); i++ {
				if outcome.Stacks[i].Result == model.Succeeded {
					applied = append(applied, outcome.Stacks[i].Name)
				}
			}
			break
		}
	}
	return applied, err
}

func (p *process) attempt(j job) (*model.Outcome, error) {
	simulation, err := j.simulate()
	if err != nil {
		return nil, err
	}
	options := engine.ApplyOptions{Origin: p.code.origin()}
	p.doAs(confirming, func() {
		approve := j.approve(simulation)
		// The engine says which commit a stack has, and leaves it to its caller to know which is newer.
		options.Stacks = simulation.Applicable(func(stack *model.StackPlan) bool {
			return (p.patch || stack.LastCommit <= options.Origin.Commit) && approve(stack)
		})
		p.recovering = slices.ContainsFunc(options.Stacks, func(name string) bool { return simulation.Stack(name).Unfinished != nil })
		p.history.approved(p, simulation.Plan, options.Stacks)
	})
	if len(options.Stacks) == 0 {
		return &model.Outcome{}, nil
	}
	return p.engine.Apply(p.ctx, simulation, options)
}
