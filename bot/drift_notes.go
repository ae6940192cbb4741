package bot

import (
	"context"
	"time"

	"github.com/trueup-iac/trueup/engine/model"
)

// The drift flow writes these.
const (
	driftPulls shelf[int, driftPull] = botFolder + "drift-pulls"
	watchNote  note[watch]           = botFolder + "drift"
)

// driftPull is what a drift pull request proposes. It is kept until the stack's next one opens.
type driftPull struct {
	Stack string `json:"stack"`
	// Absorbs holds the ids of the drift that merging absorbs: what was edited, and what needs no edit.
	Absorbs []string `json:"absorbs,omitempty"`
	// Reverts holds the ids of the drift that an earlier merge, which is yet to be applied, chose to revert.
	Reverts []string `json:"reverts,omitempty"`
	// Secrets holds the ids of the drift in secrets, which a pull request's simulation cannot see.
	Secrets []string `json:"secrets,omitempty"`
	// Shown is the drift that the description lists, without its values.
	Shown []model.Drift `json:"shown,omitempty"`
}

// watch is the drift flow's memory.
type watch struct {
	// Checked is when the last check of every stack began.
	Checked time.Time                `json:"checked,omitzero"`
	Stacks  map[string]*watchedStack `json:"stacks,omitempty"`
}

// watchedStack is what the last check of a stack found, and what came of it.
type watchedStack struct {
	Drifted int    `json:"drifted,omitzero"`
	Failure string `json:"failure,omitzero"`
	// Again is set when the check has to be made again, because the stack was busy or GitHub failed.
	Again bool `json:"again,omitzero"`
	// Seen is what that check started from. While there is drift, a change to it makes another check due.
	Seen circumstances `json:"seen,omitzero"`

	// Pull is the latest drift pull request, and Open says whether it was open at that check.
	Pull int  `json:"pull,omitzero"`
	Open bool `json:"open,omitzero"`
	// Opening is stored before a pull request is opened, whose events can arrive before its number does.
	Opening *opening `json:"opening,omitzero"`
	// Stuck is the head of Pull on which no edit could be made. A push there may mend that.
	Stuck string `json:"stuck,omitzero"`
	// Dismissed is set when a person closed Pull without merging it.
	Dismissed bool `json:"dismissed,omitzero"`
	// Patch is the open pull request whose /patch made all of the drift.
	Patch int `json:"patch,omitzero"`
	// Unsaid is the report of an auto-reconcile, until it is posted.
	Unsaid *post `json:"unsaid,omitzero"`
}

type circumstances struct {
	Commit   string `json:"commit,omitzero"`
	Revision int    `json:"revision,omitzero"`
	// Choice is the id of the latest comment that decided drift on the pull request.
	Choice int64 `json:"choice,omitzero"`
}

type opening struct {
	Branch   string    `json:"branch"`
	Proposal driftPull `json:"proposal"`
}

// driftPullOf returns what a pull request proposes, if it is one of the bot's drift pull requests.
func (r *Repository) driftPullOf(ctx context.Context, number int) (driftPull, bool, error) {
	// This is read first, because an opening is dropped only after the pull request's own note is stored.
	watched, err := watchNote.get(ctx, r.Store)
	if err != nil {
		return driftPull{}, false, err
	}
	proposal, err := driftPulls.get(ctx, r.Store, number)
	if err != nil || proposal.Stack != "" {
		return proposal, err == nil, err
	}
	for _, stack := range watched.Stacks {
		if stack.Opening == nil {
			continue
		}
		pull, err := r.GitHub.Pull(ctx, number)
		if err != nil || pull.Own && pull.HeadBranch == stack.Opening.Branch {
			return stack.Opening.Proposal, err == nil, err
		}
	}
	return driftPull{}, false, nil
}
