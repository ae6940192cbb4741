package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/trueup-iac/trueup/engine/connect"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/plan"
)

// reader takes the fresh reads of one simulation, each stack once.
type reader struct {
	draft *plan.Draft
	pool  *connect.Pool
	// trusts says whether a target may be contacted.
	trusts func(*model.Target) bool

	done map[string]bool
	live map[*plan.Unit]plan.Live
}

func newReader(draft *plan.Draft, pool *connect.Pool, request Request, w world) *reader {
	r := &reader{draft: draft, pool: pool, done: map[string]bool{}, live: map[*plan.Unit]plan.Live{}}
	r.trusts = func(*model.Target) bool { return true }
	if request.Base != nil {
		r.trusts = trustedTargets(w)
	}
	return r
}

// trustedTargets accepts only settings that have been merged, so that a pull request cannot point credentials at a
// place of its own choosing.
func trustedTargets(w world) func(*model.Target) bool {
	var merged []*model.Target
	if w.base != nil {
		merged = slices.Clone(w.base.Targets)
	}
	for _, stack := range w.contents.Stacks {
		merged = slices.AppendSeq(merged, maps.Values(stack.Targets))
	}
	verdicts := map[*model.Target]bool{nil: true}
	return func(target *model.Target) bool {
		if _, known := verdicts[target]; !known {
			verdicts[target] = slices.ContainsFunc(merged, func(other *model.Target) bool { return plan.SameTarget(target, other) })
		}
		return verdicts[target]
	}
}

// offline returns the labels of a stack's targets that no read could reach.
func (r *reader) offline(stack string) []string {
	var labels []string
	for label, target := range r.draft.Targets(stack) {
		if !r.trusts(target) && r.draft.State(stack).Targets[label] == nil {
			labels = append(labels, label)
		}
	}
	slices.Sort(labels)
	return labels
}

// read reads every resource of the stacks, all targets at once. A read that fails is an error, never a deletion.
func (r *reader) read(ctx context.Context, stacks []string) error {
	byTarget := map[*model.Target][]*plan.Unit{}
	for _, stack := range stacks {
		if r.done[stack] {
			continue
		}
		r.done[stack] = true
		for _, u := range r.draft.Readable(stack) {
			if r.trusts(u.Home) {
				byTarget[u.Home] = append(byTarget[u.Home], u)
			} else if u.Stored != nil {
				recorded := r.draft.State(u.Stored.Address.Stack).Targets[u.Stored.Target]
				byTarget[recorded] = append(byTarget[recorded], u)
			}
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	results := make(map[*model.Target][]plan.Live, len(byTarget))
	for target, units := range byTarget {
		live := make([]plan.Live, len(units))
		results[target] = live
		group.Go(func() error { return r.readTarget(ctx, target, units, live) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for target, units := range byTarget {
		for i, u := range units {
			r.live[u] = results[target][i]
		}
	}
	return nil
}

func (r *reader) readTarget(ctx context.Context, target *model.Target, units []*plan.Unit, live []plan.Live) error {
	conn, err := r.pool.Get(ctx, target)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(conn.Parallelism(), len(units)) {
		group.Go(func() (err error) {
			for i := taken.Add(1) - 1; i < int64(len(units)) && err == nil; i = taken.Add(1) - 1 {
				live[i], err = readUnit(ctx, conn, units[i])
			}
			return err
		})
	}
	return group.Wait()
}

func readUnit(ctx context.Context, conn *connect.Conn, u *plan.Unit) (plan.Live, error) {
	release, err := conn.Reserve(ctx)
	if err != nil {
		return plan.Live{}, err
	}
	defer release()
	result, err := conn.Read(ctx, u.Schema, u.NativeID(), u.Stored)
	switch {
	case err != nil:
		return plan.Live{}, fmt.Errorf("reading %s: %w", u.Address, err)
	case result == nil:
		return plan.Live{}, nil
	}
	return plan.Live{Properties: result.Properties}, nil
}
