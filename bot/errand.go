package bot

import (
	"context"
	"errors"
	"slices"

	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/templates"
)

// errand is an /absorb or a /patch on its way to the pull-request flow, which runs one thing at a time.
type errand struct {
	Verb    verb   `json:"verb"`
	Comment int64  `json:"comment"`
	Author  string `json:"author"`
}

// logbook is what became of a pull request's errands. It outlives a close, so that none runs twice.
type logbook struct {
	// Done holds the comment of each errand that has been answered.
	Done []int64 `json:"done,omitempty"`
	// Answers holds an errand's result, by its comment, until that is posted.
	Answers map[int64]string `json:"answers,omitempty"`
	// Patched names the stacks that a /patch has begun to change.
	Patched []string `json:"patched,omitempty"`
}

// errTryAgain means that state moved under an errand, which is then run afresh.
var errTryAgain = errors.New("the errand has to start again")

func (r *Repository) addErrand(ctx context.Context, s summons) error {
	given, err := errands.get(ctx, r.Store, s.pull.Number)
	added := errand{s.verb, s.comment.ID, s.comment.Author}
	if err != nil || slices.Contains(given, added) {
		return err
	}
	return errands.put(ctx, r.Store, s.pull.Number, append(given, added))
}

// trip is one run of an errand. Its methods return the answer, or an error that makes the errand run again.
type trip struct {
	*Repository
	errand
	pull github.Pull
	book logbook
}

// runErrand carries out and answers the oldest errand. One that is killed is not done, and so starts again.
func (r *Repository) runErrand(ctx context.Context, now occasion, last simulation) (next []Task, err error) {
	t := &trip{Repository: r, errand: now.errands[0], pull: now.pull}
	if t.book, err = logbooks.get(ctx, r.Store, t.pull.Number); err != nil {
		return nil, err
	}
	if t.book.Answers[t.Comment] == "" {
		answer, err := t.run(ctx, now, last)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case errors.Is(err, errTryAgain):
			return nil, nil
		case err != nil:
			return nil, err
		}
		t.book.Answers = map[int64]string{t.Comment: answer}
		if err := t.save(ctx); err != nil {
			return nil, err
		}
	}
	if t.Verb == patchVerb && len(t.book.Patched) > 0 {
		if next, err = r.outdatePulls(ctx, t.book.Patched...); err != nil {
			return nil, err
		}
	}
	if _, err := r.postOnce(ctx, t.pull.Number, replyMarker(t.Comment), t.book.Answers[t.Comment]); github.Refused(err) {
		r.Log.Error("GitHub refused the answer to a command", "comment", t.Comment, "error", err)
	} else if err != nil {
		return nil, err
	}
	t.book.Done, t.book.Answers = append(t.book.Done, t.Comment), nil
	return next, t.save(ctx)
}

func (t *trip) run(ctx context.Context, now occasion, last simulation) (string, error) {
	switch {
	case !t.pull.Open || !now.deploys:
		return wordNotice(templates.Closed)
	case t.pull.Fork && !now.request.allows(t.pull.Head, last):
		// Not even an errand evaluates a fork's commit that no writer has allowed.
		return wordFailure(templates.FailureView{Commit: t.pull.Head, Fork: true})
	}
	tried, err := t.tryMerge(ctx, t.pull)
	switch {
	case err != nil:
		return "", err
	case tried.conflicts != nil:
		return wordFailure(templates.FailureView{Commit: t.pull.Head, Conflict: true, Files: tried.conflicts})
	case t.Verb == patchVerb:
		return t.patch(ctx, tried)
	}
	return t.absorb(ctx, tried)
}

func (t *trip) save(ctx context.Context) error {
	return logbooks.put(ctx, t.Store, t.pull.Number, t.book)
}

func (t *trip) fail(cause error) (string, error) {
	return wordFailure(templates.FailureView{Commit: t.pull.Head, Err: cause, Command: string(t.Verb)})
}

func wordNotice(notice templates.Notice) (string, error) {
	report, err := notice.Report()
	return report.Comment, err
}

func wordFailure(view templates.FailureView) (string, error) {
	report, err := templates.Failure(view)
	return report.Comment, err
}
