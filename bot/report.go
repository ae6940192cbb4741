package bot

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"

	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

// bulletin is what one thread is to be told.
type bulletin struct {
	outcomes []*model.StackOutcome
	held     []templates.Hold
	// confirmable names the stacks whose plan an /apply below it confirms.
	confirmable []string
}

type bulletins map[int]*bulletin

func (b bulletins) to(thread int) *bulletin {
	if b[thread] == nil {
		b[thread] = &bulletin{}
	}
	return b[thread]
}

// reportPlan ends a pass that had a plan: it tells each thread what became of its stacks, and the check of them all.
func (p *pass) reportPlan(ctx context.Context, held []templates.Hold, settled bool) error {
	p.Settled, p.Freeze = settled, nil
	if freeze := p.court.book.Freeze; freeze != nil {
		p.Freeze = &templates.Freeze{Reason: freeze.Reason, Stacks: freeze.Stacks}
	}
	news := bulletins{}
	latest := p.outcomes.Stacks
	p.recallWaves(news)
	for _, outcome := range latest {
		p.noteOutcome(news, outcome)
	}
	var changed []string
	for _, hold := range held {
		if p.noteHold(news, hold) {
			changed = append(changed, hold.Stack)
		}
	}
	if err := p.announce(news); err != nil {
		return err
	}
	report, err := p.word(p.outcomes.Stacks, held)
	if err != nil {
		return err
	}
	conclusion := github.Success
	p.Status.Needed = false
	for _, stack := range p.Stacks {
		if stack.Failed || stack.Unplanned || stack.Applying != "" {
			conclusion = github.Failure
		} else if conclusion == github.Success {
			conclusion = github.ActionRequired
		}
		p.Status.Needed = p.Status.Needed || stack.thread(statusThread) != nil
	}
	check := newResult(conclusion, report).Check
	for _, hold := range held {
		if hold.Fault != nil {
			p.Log.Error("a stack could not be simulated", "commit", p.Commit, "stack", hold.Stack, "error", hold.Fault)
			p.Broken, p.Settled = true, p.Settled && isInCode(hold.Fault)
			check.Annotations = append(check.Annotations, annotationsOf(hold.Fault)...)
		}
	}
	return p.conclude(ctx, check, changed)
}

func (p *pass) announce(news bulletins) error {
	for _, thread := range slices.Sorted(maps.Keys(news)) {
		told := news[thread]
		report, err := p.word(told.outcomes, told.held)
		if err != nil {
			return err
		}
		p.Outbox = append(p.Outbox, newPost(thread, report.Comment, told.confirmable))
	}
	return nil
}

func (p *pass) word(outcomes []*model.StackOutcome, held []templates.Hold) (templates.Report, error) {
	view := templates.MergeView{Plan: &model.Plan{}, Commit: p.Commit, Held: held}
	if p.simulated != nil {
		view.Plan = p.simulated.Plan
	}
	if len(outcomes) > 0 {
		view.Outcome = &model.Outcome{Stacks: outcomes, Warnings: p.outcomes.Warnings}
	}
	return templates.Merge(view)
}

func (p *pass) noteOutcome(news bulletins, outcome *model.StackOutcome) {
	stack := p.Stacks[outcome.Name]
	switch outcome.Result {
	case model.Interrupted:
		// It lost its lease. The approvals stand, and the next sweep goes on with it.
		p.Settled = false
		return
	case model.Succeeded:
		delete(p.Stacks, outcome.Name)
	default:
		// The approvals are spent, so that only a person starts it again.
		*stack = pendingStack{
			Failed: true, Unseen: templates.ApplyFailed, Origin: stack.Origin, Threads: stack.Threads, Choices: stack.Choices,
		}
		if len(stack.Threads) == 0 {
			stack.owe(statusThread)
		}
	}
	for _, thread := range stack.Threads {
		told := news.to(thread.Number)
		told.outcomes = append(told.outcomes, outcome)
		if outcome.Result != model.Succeeded {
			thread.Owed, thread.Shown = false, &showing{Reason: stack.Unseen, Review: p.reviews[outcome.Name]}
			told.confirmable = append(told.confirmable, outcome.Name)
		}
	}
}

// noteHold reports whether there is anything new to tell.
func (p *pass) noteHold(news bulletins, hold templates.Hold) bool {
	stack, plan := p.Stacks[hold.Stack], p.reviews[hold.Stack]
	if stack.Unplanned {
		// No plan is shown, so none can be confirmed. What was approved, or begun, goes on once there is one.
		plan = model.Review{Stack: hold.Stack}
	} else if stack.Applying = ""; !hold.Reason.WaitsForStacks() {
		stack.Confirmed, stack.Order = nil, order{}
	}
	switch {
	case stack.isOwed():
	case stack.wasShown(plan, hold.Reason):
		return false
	case len(stack.Threads) > 0:
		stack.owe(stack.Threads[len(stack.Threads)-1].Number)
	default:
		stack.owe(statusThread)
	}
	for _, thread := range stack.Threads {
		if thread.Owed {
			thread.Owed, thread.Shown = false, &showing{Reason: hold.Reason, Review: plan}
			told := news.to(thread.Number)
			told.held, told.confirmable = append(told.held, hold), append(told.confirmable, hold.Stack)
		}
	}
	return true
}

// reportFault ends a pass that has no plan. The merges keep their reviews, for the commit that mends it.
func (p *pass) reportFault(ctx context.Context, fault error) error {
	failure, err := failureResult(github.Failure, templates.FailureView{Commit: p.Commit, Err: fault, Merged: true})
	if err != nil {
		return err
	}
	p.Log.Error("the default branch could not be simulated", "commit", p.Commit, "error", fault)
	news, threads := bulletins{}, map[int]bool{}
	p.recallWaves(news)
	if err := p.announce(news); err != nil {
		return err
	}
	for thread := range news {
		threads[thread] = true
	}
	for _, arrived := range p.arrived {
		threads[arrived.Pull] = true
	}
	for _, given := range p.orders {
		threads[given.Thread] = true
	}
	if len(threads) == 0 && !p.Broken {
		threads[statusThread], p.Status.Needed = true, true
	}
	for _, thread := range slices.Sorted(maps.Keys(threads)) {
		p.Outbox = append(p.Outbox, newPost(thread, failure.Comment, nil))
	}
	// A fault in the code stays until the next commit. Any other may pass, so each sweep tries again, silently.
	p.Settled, p.Broken = isInCode(fault), true
	return p.conclude(ctx, failure.Check, nil)
}

func newPost(thread int, body string, confirmable []string) post {
	return post{Thread: thread, Marker: "report " + rand.Text(), Body: body, Confirmable: confirmable}
}

// conclude stores the pass's results and then posts them. Beside what it applied, changed names what it held anew.
func (p *pass) conclude(ctx context.Context, check github.Check, changed []string) error {
	p.Log.Info("concluded", "commit", p.Commit, "conclusion", check.Conclusion, "title", check.Title)
	found := Finding{Flow: Merge, Commit: p.Commit, Check: check}
	if p.simulated != nil {
		found.Plan = p.simulated.Plan
	}
	if len(p.outcomes.Stacks) > 0 {
		found.Outcome = &p.outcomes
	}
	p.observe(found)
	for _, outcome := range p.outcomes.Stacks {
		changed = append(changed, outcome.Name)
	}
	if err := p.revise(ctx, changed, func(now *revisions) { now.Commit, now.Rules = p.Commit, p.court.book.digest() }); err != nil {
		return err
	}
	check.Rerun = p.rerun
	p.Check = &check
	if err := p.save(ctx); err != nil {
		return err
	}
	return p.deliver(ctx)
}
