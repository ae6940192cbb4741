package main

import (
	"time"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
)

type runReport struct {
	ID           string             `json:"id"`
	Stack        string             `json:"stack"`
	Mode         model.Mode         `json:"mode"`
	Result       model.Result       `json:"result"`
	Started      time.Time          `json:"started"`
	Finished     time.Time          `json:"finished,omitzero"`
	Actor        string             `json:"actor,omitzero"`
	Commit       string             `json:"commit,omitzero"`
	Checkout     string             `json:"checkout,omitzero"`
	PullRequests []int              `json:"pullRequests"`
	Planned      model.Counts       `json:"planned"`
	Recorded     int                `json:"recorded"`
	Changes      []pastChangeReport `json:"changes,omitzero"`
	Failures     []model.Failure    `json:"failures"`
}

type pastChangeReport struct {
	Address    model.Address    `json:"address"`
	Action     model.Action     `json:"action"`
	NativeID   string           `json:"nativeId,omitzero"`
	From       model.Address    `json:"from,omitzero"`
	Properties []propertyReport `json:"properties"`
	Options    []propertyReport `json:"options"`
	Restored   []string         `json:"restored"`
	Unsettled  bool             `json:"unsettled,omitzero"`
}

type recordReport struct {
	Address    model.Address   `json:"address"`
	NativeID   string          `json:"nativeId"`
	Target     *targetReport   `json:"target,omitzero"`
	Former     model.Address   `json:"former,omitzero"`
	Options    optionsReport   `json:"options"`
	Declared   model.Value     `json:"declared"`
	Observed   model.Value     `json:"observed,omitzero"`
	Patched    model.Value     `json:"patched,omitzero"`
	Uses       []model.Address `json:"uses"`
	UsedBy     []model.Address `json:"usedBy"`
	Incomplete bool            `json:"incomplete,omitzero"`
	Leftover   bool            `json:"leftover,omitzero"`
	Gone       bool            `json:"gone,omitzero"`
	Intent     *intentReport   `json:"intent,omitzero"`
}

type targetReport struct {
	Label  string      `json:"label"`
	Plugin string      `json:"plugin"`
	Config model.Value `json:"config"`
}

type optionsReport struct {
	Protect             bool            `json:"protect"`
	Ignore              []string        `json:"ignore"`
	DependsOn           []model.Address `json:"dependsOn"`
	CreateBeforeDestroy bool            `json:"createBeforeDestroy"`
}

type intentReport struct {
	Action  model.Action `json:"action"`
	Started time.Time    `json:"started"`
	Unknown bool         `json:"unknown"`
}

type backupReport struct {
	File       string            `json:"file"`
	KeyFile    string            `json:"keyFile,omitzero"`
	Taken      time.Time         `json:"taken"`
	Repository string            `json:"repository,omitzero"`
	Stacks     map[string]uint64 `json:"stacks"`
	Notes      int               `json:"notes"`
	Secrets    bool              `json:"secrets"`
}

func reportRun(run *model.PastRun) runReport {
	report := runReport{
		ID: run.ID.String(), Stack: run.ID.Stack, Mode: run.Mode, Result: run.Result, Started: run.Started, Finished: run.Finished,
		Actor: run.Origin.Actor, Commit: run.Origin.Commit, Checkout: run.Origin.Checkout, PullRequests: run.Origin.PullRequests,
		Planned: run.Planned, Recorded: run.Recorded, Failures: run.Failures,
	}
	if run.Changes != nil {
		report.Changes = mapped(run.Changes, func(c *model.PastChange) pastChangeReport {
			return pastChangeReport{
				Address: c.Address, Action: c.Action, NativeID: c.NativeID, From: c.From, Unsettled: c.Unsettled,
				Properties: mapped(c.Properties, reportProperty), Options: mapped(c.Options, reportProperty),
				Restored: mapped(c.Restored, model.Path.String),
			}
		})
	}
	return report
}

func reportRecord(r engine.Recorded) recordReport {
	record := r.Newest()
	options := record.Options
	report := recordReport{
		Address: r.Address, NativeID: record.NativeID, Former: record.Former, Declared: masked(record.Declared),
		Options: optionsReport{options.Protect, mapped(options.Ignore, model.Path.String), options.DependsOn, options.CreateBeforeDestroy},
		Uses:    r.Uses, UsedBy: r.UsedBy, Incomplete: record.Incomplete, Leftover: record.Leftover, Gone: record.Gone(),
	}
	if r.Record != nil {
		report.Observed = masked(record.Observed)
	}
	if r.Record != nil && record.Patch != nil {
		report.Patched = masked(record.Patch.Observed)
	}
	if r.Target != nil {
		report.Target = &targetReport{r.Target.Label, r.Target.Plugin, masked(r.Target.Config)}
	}
	if r.Intent != nil {
		report.Intent = &intentReport{r.Intent.Action, r.Intent.Started, r.Intent.Unknown}
	}
	return report
}
