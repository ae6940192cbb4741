package fakegithub

import (
	"cmp"
	"time"

	"github.com/google/go-github/v62/github"
)

const (
	maxCheckOutput         = 65535
	maxCheckTitle          = 255
	maxAnnotationBytes     = 64 << 10
	maxAnnotationsARequest = 50
)

// CheckRun is a copy of a check run.
type CheckRun struct {
	ID                     int64
	Name, HeadSHA          string
	Status, Conclusion     string
	ExternalID, DetailsURL string
	Title, Summary, Text   string
	Annotations            []Annotation
}

// Completed reports whether the run has its conclusion.
func (r CheckRun) Completed() bool { return r.Status == "completed" }

// Annotation is a check run's note on some lines of a file.
type Annotation struct {
	Path        string `json:"path"`
	StartLine   int    `json:"start_line"`
	EndLine     int    `json:"end_line"`
	StartColumn int    `json:"start_column,omitempty"`
	EndColumn   int    `json:"end_column,omitempty"`
	Level       string `json:"annotation_level"`
	Title       string `json:"title,omitempty"`
	Message     string `json:"message"`
}

type checkRun struct {
	CheckRun
	repo                   *Repository
	author                 *account
	startedAt, completedAt time.Time
}

func (r *Repository) checkRun(id int64) *checkRun {
	return find(r.checkRuns, func(run *checkRun) bool { return run.ID == id })
}

func (r *Repository) checkRunsOn(sha string) []*checkRun {
	return filter(r.checkRuns, func(run *checkRun) bool { return run.HeadSHA == sha })
}

// checkRunRequest is the body of both a create and an update.
type checkRunRequest struct {
	Name        string            `json:"name"`
	HeadSHA     string            `json:"head_sha"`
	Status      *string           `json:"status"`
	Conclusion  *string           `json:"conclusion"`
	ExternalID  string            `json:"external_id"`
	DetailsURL  string            `json:"details_url"`
	CompletedAt *github.Timestamp `json:"completed_at"`
	Output      *checkOutput      `json:"output"`
}

type checkOutput struct {
	Title, Summary, Text *string
	Annotations          []Annotation
}

func (r checkRunRequest) check() error {
	status := *cmp.Or(r.Status, new("queued"))
	err := checkOneOf("status", status, "queued", "in_progress", "completed")
	if r.Conclusion != nil {
		err = cmp.Or(err, checkOneOf("conclusion", *r.Conclusion,
			"action_required", "cancelled", "failure", "neutral", "success", "skipped", "timed_out"))
	} else if status == "completed" || r.CompletedAt != nil {
		return unprocessable("Invalid request.\n\n\"conclusion\" wasn't supplied.")
	}
	if r.Output != nil {
		err = cmp.Or(err, r.Output.check())
	}
	return err
}

func (o checkOutput) check() error {
	if o.Title == nil || o.Summary == nil {
		return unprocessable("Invalid request.\n\n\"title\", \"summary\" weren't supplied.")
	}
	if len(o.Annotations) > maxAnnotationsARequest {
		return unprocessable("Invalid request.\n\nNo more than %d items are allowed; %d were supplied.", maxAnnotationsARequest, len(o.Annotations))
	}
	err := cmp.Or(
		checkLength("CheckRun", "title", *o.Title, maxCheckTitle),
		checkSize("CheckRun", "summary", *o.Summary, maxCheckOutput),
		checkLength("CheckRun", "text", *cmp.Or(o.Text, new("")), maxCheckOutput))
	for _, annotation := range o.Annotations {
		err = cmp.Or(err, annotation.check())
	}
	return err
}

func (a Annotation) check() error {
	if a.StartLine < 1 || a.EndLine < a.StartLine || a.StartLine != a.EndLine && a.StartColumn+a.EndColumn > 0 {
		return invalid("CheckRun", "annotations", "invalid", "")
	}
	return cmp.Or(
		checkOneOf("annotation_level", a.Level, "notice", "warning", "failure"),
		checkPresent("CheckRun", "annotations.path", a.Path),
		checkPresent("CheckRun", "annotations.message", a.Message),
		checkSize("CheckRun", "annotations.message", a.Message, maxAnnotationBytes),
		checkLength("CheckRun", "annotations.title", a.Title, maxCheckTitle))
}

func (run *checkRun) update(request checkRunRequest) {
	run.repo.queuedSuites = filter(run.repo.queuedSuites, func(sha string) bool { return sha != run.HeadSHA })
	run.Name = cmp.Or(request.Name, run.Name)
	run.ExternalID = cmp.Or(request.ExternalID, run.ExternalID)
	run.DetailsURL = cmp.Or(request.DetailsURL, run.DetailsURL)
	switch {
	case request.Conclusion != nil:
		run.Status, run.Conclusion, run.completedAt = "completed", *request.Conclusion, now()
	case request.Status != nil && !run.Completed():
		// GitHub documents no way back from completed, so starting again takes a new run.
		run.Status = *request.Status
	}
	if output := request.Output; output != nil {
		run.Title, run.Summary, run.Text = *output.Title, *output.Summary, *cmp.Or(output.Text, &run.Text)
		run.Annotations = append(run.Annotations, output.Annotations...)
	}
}
