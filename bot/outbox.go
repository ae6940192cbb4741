package bot

import (
	"context"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/templates"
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
	Number int `json:"number,omitzero"`
	// Needed is set while something there waits for a person. The issue is open just as long.
	Needed bool `json:"needed,omitzero"`
}

const statusMarker = "status"

func isStatusIssue(issue github.Issue) bool {
	return issue.Own && !issue.IsPull && strings.HasPrefix(issue.Body, marker(statusMarker))
}

// deliver posts the outbox and then the check. Each step is harmless a second time.
func (p *pass) deliver(ctx context.Context) error {
	for _, next := range p.Outbox {
		if err := p.unlessRefused(p.send(ctx, next)); err != nil {
			return err
		}
	}
	if err := p.unlessRefused(p.openOrCloseStatusIssue(ctx)); err != nil {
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
func (p *pass) unlessRefused(err error) error {
	if github.Refused(err) {
		p.Log.Error("GitHub refused a report", "error", err)
		return nil
	}
	return err
}

func (p *pass) send(ctx context.Context, next post) (err error) {
	number := next.Thread
	if number == statusThread {
		if number, err = p.findStatusIssue(ctx); err != nil {
			return err
		}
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

// findStatusIssue asks GitHub each time, since a person may have deleted the issue or moved it away.
func (p *pass) findStatusIssue(ctx context.Context) (int, error) {
	issues, err := p.GitHub.OwnIssues(ctx)
	if err != nil {
		return 0, err
	}
	if i := slices.IndexFunc(issues, isStatusIssue); i >= 0 {
		p.Status.Number = issues[i].Number
		return p.Status.Number, nil
	}
	report, err := templates.StatusIssue.Report()
	if err == nil {
		p.Status.Number, err = p.GitHub.OpenIssue(ctx, report.Title, marked(statusMarker, report.Summary))
	}
	return p.Status.Number, err
}

func (p *pass) openOrCloseStatusIssue(ctx context.Context) error {
	if p.Status.Number == 0 {
		return nil
	}
	issue, err := p.GitHub.Issue(ctx, p.Status.Number)
	if err != nil || issue.Open == p.Status.Needed {
		return err
	}
	return p.GitHub.SetIssueOpen(ctx, issue.Number, p.Status.Needed)
}
