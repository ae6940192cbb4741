package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	gh "github.com/google/go-github/v62/github"
)

// CheckName is the name that a branch rule requires.
const CheckName = "trueup"

// Conclusion is how a check ended. It is empty while the check runs.
type Conclusion string

// The conclusions that the bot gives.
const (
	Success        Conclusion = "success"
	Neutral        Conclusion = "neutral"
	Failure        Conclusion = "failure"
	ActionRequired Conclusion = "action_required"
)

// Check is what a check run says.
type Check struct {
	Conclusion  Conclusion   `json:"conclusion,omitzero"`
	Title       string       `json:"title"`
	Summary     string       `json:"summary"`
	Text        string       `json:"text,omitzero"`
	Annotations []Annotation `json:"annotations,omitempty"`
	// Rerun is set on the answer to "Re-run". GitHub shows the commit's checks as queued until something is written.
	Rerun bool `json:"rerun,omitzero"`
}

// Annotation marks a fault on a line of a file.
type Annotation struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Subject says which check run is meant. Several pull requests and a branch can have one commit as their head.
type Subject struct {
	Commit string
	// Pull is zero for the default branch.
	Pull int
}

const (
	maxAnnotations      = 50
	maxAnnotationLength = 4000
)

// SetCheck makes the subject's one check run say this, and writes nothing if it does already.
func (c *Client) SetCheck(ctx context.Context, subject Subject, check Check) error {
	if check.Conclusion == Success && c.InPlaceOfSuccess != nil {
		check = *c.InPlaceOfSuccess
	}
	return c.writeCheck(ctx, subject, check, func(run *gh.CheckRun) bool { return check.isShownBy(run) && !check.Rerun })
}

// OfferCheck is SetCheck, but leaves a run that has a result as it is. It is also the way to start one, because GitHub
// cannot reopen a run.
func (c *Client) OfferCheck(ctx context.Context, subject Subject, check Check) error {
	return c.writeCheck(ctx, subject, check, func(run *gh.CheckRun) bool {
		return run.GetConclusion() != "" || check.isShownBy(run)
	})
}

func (c *Client) writeCheck(ctx context.Context, subject Subject, check Check, leave func(*gh.CheckRun) bool) error {
	if check.Conclusion == "" {
		c.begun.add(subject)
	}
	run, hasAny, err := c.ownCheck(ctx, subject)
	if err != nil {
		return err
	}
	// A branch rule goes by the commit's newest run, and takes neutral for a pass. So a neutral run must neither hide
	// another subject's, nor stand while there is work to do.
	switch {
	case run == nil && hasAny && check.Conclusion == Neutral:
	case run == nil, run.GetConclusion() == string(Neutral) && check.Conclusion == "":
		_, _, err = c.rest.Checks.CreateCheckRun(ctx, c.owner, c.name, gh.CreateCheckRunOptions{
			Name: CheckName, HeadSHA: subject.Commit, ExternalID: new(strconv.Itoa(subject.Pull)),
			Status: check.status(), Conclusion: check.conclusion(), Output: check.output(),
		})
	case !leave(run):
		if check.isShownBy(run) {
			// GitHub would add them to those that the run has.
			check.Annotations = nil
		}
		_, _, err = c.rest.Checks.UpdateCheckRun(ctx, c.owner, c.name, run.GetID(), gh.UpdateCheckRunOptions{
			Name: CheckName, Status: check.status(), Conclusion: check.conclusion(), Output: check.output(),
		})
	}
	if err == nil && check.Conclusion != "" {
		c.begun.remove(subject)
	}
	return during("writing the check", err)
}

// ownCheck returns the subject's run, or nil, and whether the bot has any run on that commit.
func (c *Client) ownCheck(ctx context.Context, subject Subject) (run *gh.CheckRun, hasAny bool, err error) {
	runs, err := c.ownChecks(ctx, subject.Commit)
	if i := slices.IndexFunc(runs, func(run *gh.CheckRun) bool { return run.GetExternalID() == strconv.Itoa(subject.Pull) }); i >= 0 {
		run = runs[i]
	}
	return run, len(runs) > 0, err
}

// ownChecks lists the bot's runs on a commit, newest first.
func (c *Client) ownChecks(ctx context.Context, commit string) ([]*gh.CheckRun, error) {
	runs, err := pages(func(page gh.ListOptions) ([]*gh.CheckRun, *gh.Response, error) {
		options := &gh.ListCheckRunsOptions{CheckName: new(CheckName), Filter: new("all"), ListOptions: page}
		found, response, err := c.rest.Checks.ListCheckRunsForRef(ctx, c.owner, c.name, commit, options)
		if err != nil {
			return nil, nil, err
		}
		return found.CheckRuns, response, nil
	}, func(run *gh.CheckRun) *gh.CheckRun { return run }, nil)
	runs = slices.DeleteFunc(runs, func(run *gh.CheckRun) bool { return run.GetApp().GetSlug()+botSuffix != c.login })
	slices.SortFunc(runs, func(a, b *gh.CheckRun) int { return cmp.Compare(b.GetID(), a.GetID()) })
	return runs, during("listing checks", err)
}

func (c Check) isShownBy(run *gh.CheckRun) bool {
	shown := run.GetOutput()
	return run.GetConclusion() == string(c.Conclusion) &&
		shown.GetTitle() == c.Title && shown.GetSummary() == c.Summary && shown.GetText() == c.Text
}

func (c Check) status() *string {
	if c.Conclusion == "" {
		return new("in_progress")
	}
	return new("completed")
}

func (c Check) conclusion() *string {
	if c.Conclusion == "" {
		return nil
	}
	return new(string(c.Conclusion))
}

func (c Check) output() *gh.CheckRunOutput {
	output := &gh.CheckRunOutput{Title: &c.Title, Summary: &c.Summary, Text: &c.Text}
	for _, note := range c.Annotations[:min(len(c.Annotations), maxAnnotations)] {
		output.Annotations = append(output.Annotations, &gh.CheckRunAnnotation{
			Path: &note.File, StartLine: &note.Line, EndLine: &note.Line, AnnotationLevel: new("failure"),
			Message: new(fmt.Sprintf("%.*s", maxAnnotationLength, note.Message)),
		})
	}
	return output
}
