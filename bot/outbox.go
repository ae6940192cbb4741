package bot

import (
	"context"

	"github.com/trueup-iac/trueup/bot/github"
)

// post is a comment that is stored and not yet on GitHub.
type post struct {
	Thread int    `json:"thread"`
	Marker string `json:"marker"`
	Body   string `json:"body"`
	// Confirmable names the stacks whose plan it shows.
	Confirmable []string `json:"confirmable,omitempty"`
}

// statusIssue is the thread for what has no pull request.
type statusIssue struct {
	// Needed is set while something there waits for a person. The issue is then reopened, if it was closed.
	Needed bool `json:"needed,omitzero"`
}

// deliver posts the outbox and then the check. Each step is harmless a second time.
func (p *pass) deliver(ctx context.Context) error {
	for _, next := range p.Outbox {
		if err := p.unlessRefused(p.send(ctx, next)); err != nil {
			return err
		}
	}
	if err := p.unlessRefused(p.reopenStatusIssue(ctx)); err != nil {
		return err
	}
	if err := p.unlessRefused(p.GitHub.SetCheck(ctx, github.Subject{Commit: p.Commit}, *p.Check)); err != nil {
		return err
	}
	p.Outbox, p.Check = nil, nil
	return p.save(ctx)
}

// unlessRefused keeps a locked thread, or a repository with issues turned off, from stopping every later merge. The
// check says all that the comment would have.
func (r *Repository) unlessRefused(err error) error {
	if github.Refused(err) {
		r.Log.Error("GitHub refused a report", "error", err)
		return nil
	}
	return err
}

func (p *pass) send(ctx context.Context, next post) error {
	number := next.Thread
	if number == statusThread {
		issue, err := p.findStatusIssue(ctx)
		if err != nil {
			return err
		}
		number = issue.Number
	}
	id, err := p.postOnce(ctx, number, next.Marker, next.Body)
	if err != nil {
		return err
	}
	for _, name := range next.Confirmable {
		p.Stacks[name].thread(next.Thread).Shown.Comment = id
	}
	return nil
}

func (p *pass) reopenStatusIssue(ctx context.Context) error {
	if !p.Status.Needed {
		return nil
	}
	issue, err := p.findStatusIssue(ctx)
	if err != nil || issue.Open {
		return err
	}
	return p.GitHub.ReopenIssue(ctx, issue.Number)
}
