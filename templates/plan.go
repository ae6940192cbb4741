package templates

import (
	"cmp"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// planView is a plan laid out for the templates. It is worked out once, however many tries a page takes to fit.
type planView struct {
	Commit    string
	NoStateAt string
	Counts    model.Counts
	Pending   bool
	// Secrets and UndecidedSecrets are those of a SimulationView.
	Secrets, UndecidedSecrets int
	// Terms is that of a SimulationView.
	Terms Terms
	// Stopped counts the stacks that wait for a decision on drift.
	Stopped int
	// Stacks leaves out those with nothing to say, and Quiet counts them.
	Stacks     list[stackView]
	Quiet      int
	Deleted    list[*model.Change]
	Replaced   list[cascadeView]
	MayReplace list[flagged]
	Undecided  list[driftView]
	Decided    list[driftView]
	Unfinished list[*model.StackPlan]
	Offline    list[flagged]
	Warnings   list[model.Warning]
	Graph      graph
	Folds      list[fold]
}

type stackView struct {
	Name      string
	Counts    model.Counts
	Unchanged int
	Blocked   bool
	// Bookkeeping is set when an apply would only record.
	Bookkeeping bool
}

type cascadeView struct {
	Root       *model.Change
	Dependents list[*model.Change]
}

// flagged is a property of a resource, or a target of a stack, that needs a remark.
type flagged struct{ Owner, Name string }

type driftView struct {
	model.Drift
	Was, Is string
}

// marks holds the subjects of the operations that nobody reviewed, by resource.
type marks map[model.Address]map[string]bool

func newPlanView(plan *model.Plan, commit string, marked marks) *planView {
	changes := plan.Changes()
	cascades := Cascades(changes)
	view := &planView{
		Commit: commit, NoStateAt: plan.NoStateAt, Counts: model.Count(changes), Pending: plan.Pending(),
		Warnings: plan.Warnings, Graph: newGraph(cascades, changes),
	}
	for _, cascade := range cascades {
		if cascade.Root.Action == model.Delete {
			view.Deleted = append(view.Deleted, cascade.Root)
		} else {
			view.Replaced = append(view.Replaced, cascadeView{cascade.Root, cascade.Dependents})
		}
	}
	for _, stack := range plan.Stacks {
		view.addStack(stack)
		view.addRemarks(stack)
		if len(stack.Changes) > 0 {
			view.Folds = append(view.Folds, newFold(stack, marked))
		}
	}
	return view
}

func (v *planView) addStack(stack *model.StackPlan) {
	if stack.Blocked {
		v.Stopped++
	}
	idle := len(stack.Changes) == 0 && !stack.Blocked
	if idle && !stack.Pending {
		v.Quiet++
		return
	}
	v.Stacks = append(v.Stacks, stackView{stack.Name, model.Count(stack.Changes), stack.Unchanged, stack.Blocked, idle})
}

func (v *planView) addRemarks(stack *model.StackPlan) {
	if stack.Unfinished != nil {
		v.Unfinished = append(v.Unfinished, stack)
	}
	for _, target := range stack.Offline {
		v.Offline = append(v.Offline, flagged{stack.Name, target})
	}
	for _, drift := range stack.Drift {
		was, is := Contrast(drift.Recorded, drift.Live)
		if drift.Decision == "" && !drift.InCode {
			v.Undecided = append(v.Undecided, driftView{drift, was, is})
		} else {
			v.Decided = append(v.Decided, driftView{drift, was, is})
		}
	}
	for _, change := range stack.Changes {
		for _, property := range change.Properties {
			if property.MayReplace && change.Action == model.Update {
				v.MayReplace = append(v.MayReplace, flagged{change.Address.String(), property.Path.String()})
			}
		}
	}
}

// Destroys counts the resources that are deleted or replaced.
func (v *planView) Destroys() int { return v.Counts.Delete + v.Counts.Replace }

// fold is the property diff of one stack.
type fold struct {
	Stack   string
	Counts  model.Counts
	Marked  bool
	Changes list[changeView]
}

type changeView struct {
	Heading string
	Lines   list[Line]
	rank    int
}

// byWeight orders a fold, so that what is left out of a long one matters least.
var byWeight = []model.Action{model.Delete, model.Replace, model.Update, model.Create, model.Adopt, model.Rename}

func newFold(stack *model.StackPlan, marked marks) fold {
	result := fold{Stack: stack.Name, Counts: model.Count(stack.Changes)}
	for _, change := range stack.Changes {
		name := Printable(shorten(change.Address.Type+"/"+change.Address.Label, valueWidth))
		view := changeView{
			Heading: "@@ " + string(change.Action) + " " + name + " @@",
			Lines:   markedDiff(change, marked[change.Address]),
			rank:    slices.Index(byWeight, change.Action),
		}
		if marked[change.Address] != nil {
			result.Marked = true
			view.Heading += "  " + unreviewed
			view.rank -= len(byWeight)
		}
		result.Changes = append(result.Changes, view)
	}
	slices.SortStableFunc(result.Changes, func(a, b changeView) int { return cmp.Compare(a.rank, b.rank) })
	return result
}

func diffBlock(changes list[changeView], show allowance) string {
	var lines []string
	size := 0
	for _, change := range changes.First(show.Changes) {
		lines = append(lines, "", change.Heading)
		size += len(change.Heading)
		for _, line := range change.Lines.First(show.Lines) {
			lines = append(lines, line.String())
			size += len(line.Text)
		}
		if rest := change.Lines.Beyond(show.Lines); rest > 0 {
			lines = append(lines, Line{Note, "… and " + plural(rest, "more line")}.String())
		}
		if size > checkLimit {
			break // This try is already too long for any page.
		}
	}
	return fence("diff", strings.Join(lines[1:], "\n"))
}
