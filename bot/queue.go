package bot

import (
	"context"
	"fmt"
	"slices"

	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

// lookAtQueue checks the commits that a merge queue has made for a pull request. A queued commit never changes, so
// its check says whether it is done. Nothing here counts as a review, since nobody reads it first.
func (r *Repository) lookAtQueue(ctx context.Context, task Task, branch string) (next []Task, err error) {
	entries, err := r.GitHub.QueueEntries(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.endDequeuedCheck(ctx, task.Pull, entries); err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.Pull != task.Pull {
			continue
		}
		subject := github.Subject{Commit: entry.Commit, Pull: entry.Pull}
		if done, err := r.GitHub.HasResult(ctx, subject); err != nil {
			return nil, err
		} else if done && !task.Force {
			continue
		}
		// From here a check may be pending, and this note is what leads the sweep back to it.
		if err := queuedCommits.put(ctx, r.Store, entry.Pull, entry.Commit); err != nil {
			return nil, err
		}
		found, err := r.checkQueued(ctx, groupOf(entry, entries), branch)
		if err != nil {
			return nil, err
		}
		r.observe(found)
		r.Log.Info("checked the merge queue", "pull", entry.Pull, "commit", entry.Commit, "conclusion", found.Check.Conclusion)
		if err := r.GitHub.SetCheck(ctx, subject, found.Check); err != nil {
			return nil, err
		}
		if found.Check.Conclusion == github.Failure || found.Check.Conclusion == github.ActionRequired {
			// It leaves the queue, and would fail there again unless its own simulation catches up.
			next = []Task{{Flow: PullRequest, Pull: entry.Pull, Force: true}}
		}
	}
	return next, queuedCommits.delete(ctx, r.Store, task.Pull)
}

// endDequeuedCheck gives a result to the check of a commit that left the queue while nobody was checking it.
func (r *Repository) endDequeuedCheck(ctx context.Context, pull int, entries []github.QueueEntry) error {
	commit, err := queuedCommits.get(ctx, r.Store, pull)
	if err != nil || commit == "" || slices.ContainsFunc(entries, func(entry github.QueueEntry) bool { return entry.Commit == commit }) {
		return err
	}
	return r.endLeftCheck(ctx, github.Subject{Commit: commit, Pull: pull}, github.Cancelled, templates.Dequeued)
}

// groupOf returns an entry with those ahead of it, in the order in which they land.
func groupOf(last github.QueueEntry, entries []github.QueueEntry) []github.QueueEntry {
	byCommit := map[string]github.QueueEntry{}
	for _, entry := range entries {
		byCommit[entry.Commit] = entry
	}
	var group []github.QueueEntry
	for entry, found := last, true; found; entry, found = byCommit[entry.Parent] {
		delete(byCommit, entry.Commit)
		group = append(group, entry)
	}
	slices.Reverse(group)
	return group
}

func (r *Repository) checkQueued(ctx context.Context, group []github.QueueEntry, branch string) (Finding, error) {
	entry := group[len(group)-1]
	found := Finding{Flow: Queue, Pull: entry.Pull, Commit: entry.Commit}
	if entry.Base != branch {
		said, err := noticeResult(github.Neutral, templates.OtherBase)
		found.Check = said.Check
		return found, err
	}
	if err := r.offerNotice(ctx, github.Subject{Commit: entry.Commit, Pull: entry.Pull}, "", templates.Simulating); err != nil {
		return found, err
	}
	batch, err := r.gatherBatch(ctx, group)
	if err != nil {
		return found, err
	}
	view, fault := batch.simulate(ctx)
	if ctx.Err() != nil {
		return found, ctx.Err()
	}
	if fault != nil {
		failure, err := failureResult(github.Failure, templates.FailureView{Commit: entry.Commit, Err: fault})
		found.Check = failure.Check
		return found, err
	}
	conclusion := github.Success
	if view.Plan.Blocked() {
		conclusion = github.ActionRequired
	} else if len(view.Unreviewed) > 0 {
		conclusion = github.Failure
	}
	report, err := templates.Queue(view)
	found.Plan, found.Check = view.Plan, newResult(conclusion, report).Check
	return found, err
}

// batch is a queued commit, with what its pull requests have shown and decided.
type batch struct {
	*Repository
	tried   trial
	members []int
	reviews []review
	ruled   ruling
}

func (r *Repository) gatherBatch(ctx context.Context, group []github.QueueEntry) (*batch, error) {
	b := &batch{Repository: r}
	for _, entry := range group {
		pull, err := r.GitHub.Pull(ctx, entry.Pull)
		if err != nil {
			return nil, err
		}
		shown, err := reviews.get(ctx, r.Store, pull.Number)
		if err != nil {
			return nil, err
		}
		if shown.Head == pull.Head {
			b.reviews = append(b.reviews, shown)
		}
		ruled, err := r.rulingOf(ctx, pull)
		if err != nil {
			return nil, err
		}
		b.members = append(b.members, pull.Number)
		b.ruled.add(ruled)
	}
	entry := group[len(group)-1]
	var err error
	if b.tried.merged, err = r.Mirror.FetchBranch(ctx, entry.Branch); err != nil {
		return nil, err
	} else if b.tried.merged != entry.Commit {
		return nil, fmt.Errorf("the queue is at %s, but git has it at %s", entry.Commit, b.tried.merged)
	}
	// The base comes last, so that it has any member whose review has been used up.
	b.tried.base, err = r.Mirror.FetchBranch(ctx, entry.Base)
	return b, err
}

func (b *batch) simulate(ctx context.Context) (templates.QueueView, error) {
	view, err := b.compare(ctx)
	if err != nil || len(view.Unreviewed) == 0 {
		return view, err
	}
	// What has merged and is not applied yet is in the plan too, and is not the queue's to answer for. That is
	// simulated first, so that an apply which is under way can only take operations out of the second plan.
	pending, err := b.pendingOnBase(ctx, view.Plan)
	if err != nil || len(pending.Stacks) == 0 {
		// A base that has no plan explains nothing. The queued commit may be what mends it.
		return view, ctx.Err()
	}
	b.reviews = slices.Insert(b.reviews, 0, pending)
	return b.compare(ctx)
}

func (b *batch) compare(ctx context.Context) (templates.QueueView, error) {
	simulated, err := b.simulateUnder(ctx, b.requestFor(b.tried), b.ruled)
	if err != nil {
		return templates.QueueView{}, err
	}
	view := templates.QueueView{Plan: simulated.Plan, Commit: b.tried.merged, Members: b.members}
	for _, stack := range simulated.Stacks {
		shown := make([]model.Review, len(b.reviews))
		for i, member := range b.reviews {
			shown[i] = member.Stacks[stack.Name]
		}
		view.Unreviewed = append(view.Unreviewed, model.Unreviewed(simulated.Review(stack.Name), shown)...)
	}
	return view, nil
}

func (b *batch) pendingOnBase(ctx context.Context, queued *model.Plan) (review, error) {
	request := engine.Request{Source: b.source(b.tried.base), Base: b.source(b.tried.base)}
	for _, stack := range queued.Stacks {
		request.Stacks = append(request.Stacks, stack.Name)
	}
	pending := review{Stacks: map[string]model.Review{}}
	simulated, err := b.Engine.Simulate(ctx, request)
	if err != nil {
		return pending, err
	}
	for _, stack := range simulated.Stacks {
		if plan := simulated.Review(stack.Name); len(plan.Operations) > 0 {
			pending.Stacks[stack.Name] = plan
		}
	}
	return pending, nil
}
