package bot

import (
	"slices"

	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

// statusThread stands for the status issue where a pull request's number would be. The issue is opened only when
// something is first posted there.
const statusThread = 0

// ledger is the merge flow's memory: what people have approved, what they were shown, and what is still to post.
type ledger struct {
	// Commit is the head that was last looked at. Settled is set when looking at it again would do nothing.
	Commit  string `json:"commit"`
	Settled bool   `json:"settled"`
	// Direct is set when Commit came through no pull request, until that has been reported.
	Direct bool `json:"direct,omitzero"`
	// Broken is set when Commit, or one of its stacks, could not be simulated, and that has been reported.
	Broken bool `json:"broken,omitzero"`

	// Collected keeps a merge from arriving twice.
	Collected window `json:"collected"`
	// Arrivals holds merges, oldest first, until there is a plan to say which stacks they concern.
	Arrivals []arrival `json:"arrivals,omitempty"`
	// Stacks holds those that are pending. An approval lives only here, so it is used up when its stack leaves.
	Stacks map[string]*pendingStack `json:"stacks,omitempty"`
	Waves  waves                    `json:"waves,omitzero"`
	// Freeze is that of the last rules that were sound, for the status issue.
	Freeze *templates.Freeze `json:"freeze,omitzero"`

	Outbox []post `json:"outbox,omitempty"`
	// Check is Commit's, until it is posted.
	Check  *github.Check `json:"check,omitzero"`
	Status statusIssue   `json:"status,omitzero"`
}

// pendingStack is a stack that the default branch is ahead of.
type pendingStack struct {
	// Reviews holds what merged pull requests showed, oldest first, and Origin names them.
	Reviews []model.Review `json:"reviews,omitempty"`
	Origin  model.Origin   `json:"origin,omitzero"`
	// Choices holds those pull requests' decisions on drift. Unlike an approval, a decision outlasts a failed apply.
	Choices []choice `json:"choices,omitempty"`
	// Objections holds the ids of the drift that the plan keeps, though people had asked to revert it.
	Objections []string `json:"objections,omitempty"`
	// Confirmed is what an /apply approved. It lasts for one apply, through any number of interruptions
	// and any wait for other stacks, as long as its Order counts.
	Confirmed *showing `json:"confirmed,omitzero"`
	Order     order    `json:"order,omitzero"`
	// Unseen is why nobody has seen the operations that Reviews lack.
	Unseen templates.HoldReason `json:"unseen,omitzero"`
	// Applying is the commit of an apply whose outcome is not known yet.
	Applying string `json:"applying,omitzero"`
	Failed   bool   `json:"failed,omitzero"`
	// Unplanned is set while the stack cannot be simulated.
	Unplanned bool `json:"unplanned,omitzero"`
	// Alone is set once an apply of several stacks was refused, to find out which of them is the cause.
	Alone bool `json:"alone,omitzero"`
	// Threads holds those that follow the stack, the latest to join last.
	Threads []*thread `json:"threads,omitempty"`
}

type thread struct {
	Number int `json:"number"`
	// Owed is set while the thread waits for a report.
	Owed  bool     `json:"owed,omitzero"`
	Shown *showing `json:"shown,omitzero"`
}

// showing is a plan that a report put before people, for /apply to confirm.
type showing struct {
	// Comment is the report's id, and zero until it is posted. Reports are never edited, so the id dates the plan.
	Comment int64                `json:"comment,omitzero"`
	Reason  templates.HoldReason `json:"reason"`
	Review  model.Review         `json:"review"`
}

func (l *ledger) stack(name string) *pendingStack {
	if l.Stacks == nil {
		l.Stacks = map[string]*pendingStack{}
	}
	if l.Stacks[name] == nil {
		l.Stacks[name] = &pendingStack{Unseen: templates.PlanDiffers}
	}
	return l.Stacks[name]
}

// ruling gathers the decisions of the merges that are yet to be applied, oldest first.
func (l *ledger) ruling() ruling {
	var all ruling
	for name, stack := range l.Stacks {
		if len(stack.Choices) > 0 {
			all.add(ruling{Stacks: []string{name}, Choices: stack.Choices})
		}
	}
	for _, arrived := range l.Arrivals {
		all.add(arrived.Ruling)
	}
	return all
}

// thread returns nil for a thread that does not follow the stack.
func (s *pendingStack) thread(number int) *thread {
	if i := slices.IndexFunc(s.Threads, func(t *thread) bool { return t.Number == number }); i >= 0 {
		return s.Threads[i]
	}
	return nil
}

// owe promises a thread the next report on the stack.
func (s *pendingStack) owe(number int) {
	if s.thread(number) == nil {
		s.Threads = append(s.Threads, &thread{Number: number})
	}
	s.thread(number).Owed = true
}

func (s *pendingStack) isUnderWay() bool { return s.Applying != "" && !s.Unplanned }

func (s *pendingStack) isOwed() bool {
	return slices.ContainsFunc(s.Threads, func(t *thread) bool { return t.Owed })
}

// accountsFor reports whether the reviews, or a report on some thread, have shown all of a plan.
func (s *pendingStack) accountsFor(plan model.Review) bool {
	return len(model.Unreviewed(plan, s.Reviews)) == 0 ||
		slices.ContainsFunc(s.Threads, func(t *thread) bool { return t.Shown != nil && t.Shown.covers(plan) })
}

// wasShown reports whether a thread has been told of this plan, for this reason.
func (s *pendingStack) wasShown(plan model.Review, reason templates.HoldReason) bool {
	return slices.ContainsFunc(s.Threads, func(t *thread) bool {
		return t.Shown != nil && t.Shown.Reason == reason && t.Shown.covers(plan)
	})
}

func (s *showing) covers(plan model.Review) bool {
	return len(model.Unreviewed(plan, []model.Review{s.Review})) == 0
}
