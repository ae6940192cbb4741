package bot

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/templates"
)

const (
	statusMarker = "status"
	// statusNote is the issue's number. Whichever flow opens the issue writes it, in statusTurn.
	statusNote note[int] = botFolder + "status"
	statusTurn           = botFolder + "turns/status"
)

func isStatusIssue(issue github.Issue) bool {
	return issue.Own && !issue.IsPull && strings.HasPrefix(issue.Body, marker(statusMarker))
}

// findStatusIssue returns the status issue, and opens one if there is none: a person may have deleted it or moved it away.
func (r *Repository) findStatusIssue(ctx context.Context) (issue github.Issue, err error) {
	if issue, err = r.notedStatusIssue(ctx); issue.Number != 0 || err != nil {
		return issue, err
	}
	err = r.Store.InTurn(ctx, segments(statusTurn), func(ctx context.Context) (err error) {
		if issue, err = r.notedStatusIssue(ctx); issue.Number == 0 && err == nil {
			issue, err = r.openStatusIssue(ctx)
		}
		return err
	})
	return issue, err
}

// notedStatusIssue returns no issue when the noted one is not there.
func (r *Repository) notedStatusIssue(ctx context.Context) (github.Issue, error) {
	number, err := statusNote.get(ctx, r.Store)
	if err != nil {
		return github.Issue{}, err
	}
	if number != 0 {
		if issue, err := r.GitHub.Issue(ctx, number); isStatusIssue(issue) || err != nil && !github.Refused(err) {
			return issue, err
		}
	}
	return github.Issue{}, nil
}

func (r *Repository) openStatusIssue(ctx context.Context) (github.Issue, error) {
	issues, err := r.GitHub.OwnIssues(ctx)
	if err != nil {
		return github.Issue{}, err
	}
	if i := slices.IndexFunc(issues, isStatusIssue); i >= 0 {
		return issues[i], statusNote.put(ctx, r.Store, issues[i].Number)
	}
	title, body, err := r.wordStatus(ctx)
	if err != nil {
		return github.Issue{}, err
	}
	number, err := r.GitHub.OpenIssue(ctx, title, body)
	if err != nil {
		return github.Issue{}, err
	}
	return github.Issue{Number: number, Body: body, Open: true, Own: true}, statusNote.put(ctx, r.Store, number)
}

// updateStatus rewrites the status issue if it is out of date. There is none until there is something to tell.
func (r *Repository) updateStatus(ctx context.Context, watched watch) error {
	if number, err := statusNote.get(ctx, r.Store); err != nil || number == 0 && len(watched.Stacks) == 0 {
		return err
	}
	issue, err := r.findStatusIssue(ctx)
	if err != nil {
		return err
	}
	_, body, err := r.wordStatus(ctx)
	if err != nil || body == issue.Body {
		return err
	}
	return r.GitHub.EditIssue(ctx, issue.Number, body)
}

func (r *Repository) wordStatus(ctx context.Context) (title, body string, err error) {
	watched, err := watchNote.get(ctx, r.Store)
	if err != nil {
		return "", "", err
	}
	merges, err := ledgerNote.get(ctx, r.Store)
	if err != nil {
		return "", "", err
	}
	contents, err := r.Store.Load(ctx)
	if err != nil {
		return "", "", err
	}
	view := templates.StatusView{Checked: watched.Checked, Freeze: merges.Freeze}
	if merges.Broken {
		view.Broken = merges.Commit
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(contents.Stacks)), maps.Keys(merges.Stacks))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		row := templates.StackStatus{Name: name}
		if recorded := contents.Stacks[name]; recorded != nil {
			row.Applied = recorded.Applied
		}
		if pending := merges.Stacks[name]; pending != nil && !pending.isUnderWay() {
			row.Held, row.Failed = true, pending.Failed
			if last := len(pending.Threads) - 1; last >= 0 {
				row.Thread = pending.Threads[last].Number
			}
		}
		if stack := watched.Stacks[name]; stack != nil {
			stack.describe(&row)
		}
		view.Stacks = append(view.Stacks, row)
	}
	title, body, err = templates.Status(view)
	return title, marked(statusMarker, body), err
}

func (s *watchedStack) describe(row *templates.StackStatus) {
	row.Checked, row.Drifted, row.Failure, row.Pull = !s.Again, s.Drifted, s.Failure, s.Patch
	if s.Patch == 0 && (s.Open || s.Dismissed) {
		row.Pull, row.Dismissed = s.Pull, s.Dismissed
	}
}
