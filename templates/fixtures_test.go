package templates_test

import (
	"errors"
	"fmt"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

const head = "9f3c2ab41d0e5f6a7b8c9d0e1f2a3b4c5d6e7f80"

func at(stack, kind, label string) model.Address {
	return model.Address{Stack: stack, Type: "Local::FS::" + kind, Label: label}
}

func property(name string, before, after model.Value) model.PropertyChange {
	return model.PropertyChange{Path: model.PathTo(name), Before: before, After: after}
}

func forcing(name string, before, after model.Value) model.PropertyChange {
	change := property(name, before, after)
	change.Forces = true
	return change
}

func variable(key string) model.Path {
	return model.Path{{Field: "Variables"}, {Key: model.Object{"Key": model.String(key)}}, {Field: "Value"}}
}

func takenBy(via, address model.Address, directory string) *model.Change {
	return &model.Change{
		Address: address, Action: model.Replace,
		Properties: []model.PropertyChange{forcing("Directory", model.String(directory), model.Unknown{})},
		Cause:      model.Cause{Reason: model.DependencyReplaced, Paths: []model.Path{model.PathTo("Directory")}, Via: via},
	}
}

func planOf(changes ...*model.Change) *model.Plan {
	return &model.Plan{Stacks: []*model.StackPlan{{Name: "site", Pending: true, Changes: changes}}}
}

// sitePlan is the plan in docs/images/comment.png.
func sitePlan() *model.Plan {
	public, images, env := at("site", "Directory", "public"), at("site", "Directory", "images"), at("app", "EnvFile", "settings")
	index, logo := at("site", "File", "index"), at("site", "File", "logo")
	const server = "server {\n  listen 80;\n  server_name example.com;\n  gzip %s;\n}\n"
	return &model.Plan{Stacks: []*model.StackPlan{
		{Name: "app", Pending: true, Unchanged: 6, Changes: []*model.Change{
			{Address: env, Action: model.Update, Properties: []model.PropertyChange{
				{Path: variable("STATIC_ROOT"), Before: model.String("/srv/public"), After: model.String("/srv/www")},
			}},
			{Address: at("app", "File", "nginx"), Action: model.Update, Properties: []model.PropertyChange{
				property("Content", model.String(fmt.Sprintf(server, "off")), model.String(fmt.Sprintf(server, "on"))),
			}},
		}},
		{Name: "site", Pending: true, Unchanged: 11, Changes: []*model.Change{
			takenBy(public, images, "/srv/public"),
			{
				Address: public, Action: model.Replace, Takes: []model.Address{images, index}, Updates: []model.Address{env},
				Properties: []model.PropertyChange{forcing("Name", model.String("public"), model.String("www"))},
				Cause:      model.Cause{Reason: model.CreateOnlyChanged, Paths: []model.Path{model.PathTo("Name")}},
			},
			takenBy(public, index, "/srv/public"),
			{
				Address: at("site", "File", "legacy"), Action: model.Delete, Cause: model.Cause{Reason: model.Undeclared},
				Properties: []model.PropertyChange{property("Name", model.String("legacy.html"), nil)},
			},
			takenBy(images, logo, "/srv/public/images"),
			{Address: at("site", "File", "robots"), Action: model.Create, Properties: []model.PropertyChange{
				property("Content", nil, model.String("User-agent: *\nDisallow: /admin\n")),
				property("Mode", nil, model.String("0644")), property("Name", nil, model.String("robots.txt")),
			}},
		}},
	}}
}

// remarksPlan has one of everything that a report remarks on. Each text from outside passes through text.
func remarksPlan(text func(string) string) *model.Plan {
	address := func(label string) model.Address {
		return model.Address{Stack: text("data"), Type: text("AWS::RDS::DBInstance"), Label: text(label)}
	}
	value := func(s string) model.Value { return model.String(text(s)) }
	primary, replica := address("primary"), address("replica")
	return &model.Plan{
		NoStateAt: text("s3://acme-state/prod"),
		Warnings: []model.Warning{
			{Address: address("old"), Message: text("If this is a rename, set `alias = \"old\"` on the new resource.")},
			{Stack: text("legacy"), Message: text("The stack is no longer declared, and is left alone.")},
			{Message: text("An override matches nothing (main.pkl:12).")},
		},
		Stacks: []*model.StackPlan{
			{Name: text("books"), Pending: true, Unchanged: 2},
			{
				Name: primary.Stack, Pending: true, Blocked: true, Offline: []string{text("eu-west")}, LastCommit: text(head),
				Unfinished: &model.Run{Result: model.Failed, Failures: []model.Failure{{Address: primary, Message: text("Rate exceeded")}}},
				Drift: []model.Drift{
					{ID: text("3fa9c1"), Address: primary, Kind: model.Changed, Path: variable(text("LOG")), Recorded: value("info"), Live: value("debug")},
					{ID: "77b0e2", Address: address("gone"), Kind: model.Vanished},
					{ID: "c41d09", Address: address("hotfix"), Kind: model.Appeared, Patched: true},
					{ID: "0be511", Address: replica, Kind: model.Changed, Path: model.PathTo("Port"), Recorded: model.Int(1), Live: model.Int(2), InCode: true},
					{ID: "9a27f4", Address: replica, Kind: model.Changed, Path: model.PathTo("Zone"), Live: value("b"), Decision: model.Revert},
				},
				Changes: []*model.Change{
					{Address: address("found"), Action: model.Adopt, NativeID: text("db-0123")},
					{Address: address("named"), Action: model.Rename, From: address("former")},
					{Address: address("old"), Action: model.Delete, Cause: model.Cause{Reason: model.Undeclared}},
					{
						Address: primary, Action: model.Replace, CreateFirst: true, Cause: model.Cause{Reason: model.CreateOnlyChanged},
						Properties: []model.PropertyChange{forcing(text("Engine"), value("mysql"), value("postgres"))},
					},
					{Address: replica, Action: model.Replace, Cause: model.Cause{Reason: model.DependencyReplaced, Via: primary}},
					{Address: address("moved"), Action: model.Replace, Target: text("eu-west"), Cause: model.Cause{Reason: model.TargetChanged}},
					{
						Address: address("tuned"), Action: model.Update, Resent: []model.Path{model.PathTo(text("Password"))},
						Options: []model.PropertyChange{property("protect", model.Bool(true), model.Bool(false))},
						Properties: []model.PropertyChange{
							{Path: model.PathTo(text("Version")), Before: value("15"), After: value("16"), MayReplace: true},
							{Path: model.PathTo("Groups"), Added: model.List{value("sg-2")}, Removed: model.List{value("sg-1")}},
							property("Script", value("set -e\nstart\n"), value("set -e\nmigrate\nstart\n")),
							property("Token", model.Secret{Name: "A"}.Holding(model.String("hunter2")), model.Secret{Name: "B"}),
						},
					},
				},
			},
			{Name: text("quiet"), Unchanged: 4},
		},
	}
}

func asIs(text string) string { return text }

// scenes builds every kind of report. Each text from outside passes through text.
var scenes = map[string]func(text func(string) string) (templates.Report, error){
	"simulation": func(func(string) string) (templates.Report, error) {
		return templates.Simulation(templates.SimulationView{Plan: sitePlan(), Commit: head})
	},
	"simulation-empty": func(text func(string) string) (templates.Report, error) {
		return templates.Simulation(templates.SimulationView{Plan: &model.Plan{}, Commit: text(head)})
	},
	"simulation-remarks": func(text func(string) string) (templates.Report, error) {
		return templates.Simulation(templates.SimulationView{Plan: remarksPlan(text), Commit: head})
	},
	"simulation-rules": func(text func(string) string) (templates.Report, error) {
		plan := &model.Plan{Stacks: []*model.StackPlan{{Name: text("prod"), Pending: true}}}
		return templates.Simulation(templates.SimulationView{Plan: plan, Commit: head, Terms: templates.Terms{
			Stacks: []templates.Term{
				{Stack: text("prod"), Frozen: text("Release week"), WaitsForApply: true, Follows: []string{text("staging")}},
				{Stack: text("app"), Tied: []string{text("network")}},
			},
			Edited: true, ChangesFiles: true, Thaws: text("Audit"), Loosened: []string{text("db")},
		}})
	},
	"merge-rules": func(text func(string) string) (templates.Report, error) {
		return templates.Merge(templates.MergeView{Plan: &model.Plan{}, Commit: head, Held: []templates.Hold{
			{Stack: text("db"), Reason: templates.Frozen, Freeze: text("Release week")},
			{Stack: text("staging"), Reason: templates.InLine, Behind: []string{text("db")}},
			{Stack: text("prod"), Reason: templates.AlwaysWaits, Behind: []string{text("db"), text("staging")}},
			{Stack: text("app"), Reason: templates.OutOfOrder, Tied: []string{text("network")}},
		}})
	},
	"refused": func(text func(string) string) (templates.Report, error) {
		teams := []string{text("platform")}
		comment, err := templates.Refused(templates.Verdict{Command: "/patch", Refusals: []templates.Refusal{
			{Stack: text("db"), Frozen: text("Release week")},
			{Stack: text("staging"), Permission: "admin"},
			{Stack: text("prod"), Teams: teams, Unreadable: teams, Users: []string{text("octocat")}},
		}})
		return templates.Report{Comment: comment}, err
	},
	"failure-problems": func(text func(string) string) (templates.Report, error) {
		return templates.Failure(templates.FailureView{Commit: head, Err: fmt.Errorf("evaluating: %w", model.Problems{
			{
				Position: model.Position{File: text("infra/main.pkl"), Line: 12, Column: 3},
				Message:  text("Cannot find property `nome`."), Excerpt: text("12 | nome = \"www\"\n     ^^^^"), Advice: text("Did you mean `name`?"),
			},
			{Address: at("site", "File", text("index")), Message: text("It is declared twice.")},
			{Message: text("No stack is declared.")},
		})})
	},
	"failure-error": func(text func(string) string) (templates.Report, error) {
		return templates.Failure(templates.FailureView{Commit: head, Merged: true, Err: errors.New(text("opening state: access denied"))})
	},
	"failure-conflict": func(text func(string) string) (templates.Report, error) {
		return templates.Failure(templates.FailureView{Commit: head, Conflict: true, Files: []string{text("main.pkl")}})
	},
	"failure-fork": func(func(string) string) (templates.Report, error) {
		return templates.Failure(templates.FailureView{Commit: head, Fork: true})
	},
	"merge-applied": func(text func(string) string) (templates.Report, error) {
		return templates.Merge(templates.MergeView{Plan: sitePlan(), Commit: head, Outcome: &model.Outcome{Stacks: []*model.StackOutcome{
			{Name: text("app"), Result: model.Succeeded, Done: model.Counts{Update: 2}},
			{Name: text("site"), Result: model.Succeeded, Done: model.Counts{Delete: 1, Replace: 4, Create: 1}},
		}}})
	},
	"merge-failed-and-differs": func(text func(string) string) (templates.Report, error) {
		return templates.Merge(templates.MergeView{
			Plan: sitePlan(), Commit: head,
			Outcome: &model.Outcome{Stacks: []*model.StackOutcome{{
				Name: text("jobs"), Result: model.Failed, Done: model.Counts{Create: 1}, Skipped: []model.Address{at("jobs", "File", text("run"))},
				Failures: []model.Failure{{Address: at("jobs", "Directory", text("bin")), Action: model.Create, Message: text("mkdir /srv/bin: permission denied")}},
			}}},
			Held: []templates.Hold{{Stack: "app", Reason: templates.PlanDiffers, Unreviewed: []model.Operation{
				{Address: at("app", "File", "nginx"), Subject: "Content"},
			}}},
		})
	},
	"merge-held": func(text func(string) string) (templates.Report, error) {
		view := templates.MergeView{Plan: &model.Plan{NoStateAt: text("s3://acme-state/prod")}, Commit: head}
		for _, reason := range []templates.HoldReason{
			templates.NotSimulated, templates.DirectPush, templates.NoState, templates.HistoryRewritten,
			templates.UndecidedDrift, templates.NeedsHeldStack,
		} {
			stack := &model.StackPlan{Name: string(reason) + text("-stack"), Pending: true, LastCommit: text(head)}
			if len(view.Held) > 0 {
				stack.Needs = []string{view.Held[0].Stack}
			}
			view.Plan.Stacks = append(view.Plan.Stacks, stack)
			view.Held = append(view.Held, templates.Hold{Stack: stack.Name, Reason: reason})
		}
		return templates.Merge(view)
	},
}

func parts(report templates.Report) []string {
	return []string{report.Title, report.Comment, report.Summary, report.Text}
}

func joined(lines []templates.Line) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.String() + "\n")
	}
	return text.String()
}
