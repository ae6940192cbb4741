package github

import (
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
	return c.writeCheck(ctx, subject, check, check.isShownBy)
}

// OfferCheck is SetCheck, but leaves a run that has ended as it is. It is also the way to start one, because GitHub
// cannot reopen a run.
func (c *Client) OfferCheck(ctx context.Context, subject Subject, check Check) error {
	return c.writeCheck(ctx, subject, check, func(run *gh.CheckRun) bool {
		return run.GetConclusion() != "" || check.isShownBy(run)
	})
}

func (c *Client) writeCheck(ctx context.Context, subject Subject, check Check, leave func(*gh.CheckRun) bool) error {
	run, err := c.findCheck(ctx, subject)
	switch {
	case err != nil:
		return err
	case run == nil:
		_, _, err = c.rest.Checks.CreateCheckRun(ctx, c.owner, c.name, gh.CreateCheckRunOptions{
			Name: CheckName, HeadSHA: subject.Commit, ExternalID: new(strconv.Itoa(subject.Pull)),
			Status: check.status(), Conclusion: check.conclusion(), Output: check.output(),
		})
	case !leave(run):
		_, _, err = c.rest.Checks.UpdateCheckRun(ctx, c.owner, c.name, run.GetID(), gh.UpdateCheckRunOptions{
			Name: CheckName, Status: check.status(), Conclusion: check.conclusion(), Output: check.output(),
		})
	}
	return during("writing the check", err)
}

func (c *Client) findCheck(ctx context.Context, subject Subject) (*gh.CheckRun, error) {
	runs, err := pages(func(page gh.ListOptions) ([]*gh.CheckRun, *gh.Response, error) {
		options := &gh.ListCheckRunsOptions{CheckName: new(CheckName), Filter: new("all"), ListOptions: page}
		found, response, err := c.rest.Checks.ListCheckRunsForRef(ctx, c.owner, c.name, subject.Commit, options)
		if err != nil {
			return nil, nil, err
		}
		return found.CheckRuns, response, nil
	}, func(run *gh.CheckRun) *gh.CheckRun { return run }, nil)
	if i := slices.IndexFunc(runs, func(run *gh.CheckRun) bool {
		return run.GetApp().GetID() == c.appID && run.GetExternalID() == strconv.Itoa(subject.Pull)
	}); i >= 0 {
		return runs[i], nil
	}
	return nil, during("listing checks", err)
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
