package source

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
)

const (
	// After patientEvaluations, edits in place that fail together all become overrides, and are not narrowed down.
	patientEvaluations = 24
	maxEvaluations     = 200
)

var errTooManyTries = fmt.Errorf("no edit was proved within the limit of %d evaluations; absorb fewer changes at once", maxEvaluations)

// prove tries the edits together, on top of those already proved. It halves them only for a fault that names no culprit.
func (r *absorbing) prove(ctx context.Context, tasks []*task) error {
	for {
		tasks = slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return t.draft == nil })
		if r.evaluations >= maxEvaluations {
			for _, t := range tasks {
				t.draft, t.fault = nil, errTooManyTries
			}
			return nil
		}
		if len(tasks) == 0 {
			return nil
		}
		r.evaluations++
		edited, err := r.Evaluate(ctx, Overlay(r.files.project, renderAll(slices.Concat(r.proved, tasks))))
		var culprits []*task
		var fault error
		if problems, ok := errors.AsType[model.Problems](err); ok {
			culprits, fault = blame(problems, tasks), fmt.Errorf("the edited code does not evaluate: %s", problems[0].Message)
		} else if err != nil {
			return err
		} else if culprits, fault = r.judge(edited, tasks); fault == nil {
			r.proved = append(r.proved, tasks...)
			return nil
		}
		if len(culprits) == 0 && len(tasks) == 1 {
			culprits, tasks[0].fault = tasks, fault
		}
		if len(culprits) == 0 && r.evaluations > patientEvaluations {
			culprits = slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return !t.ways[0].inPlace })
		}
		if len(culprits) == 0 {
			if err := r.prove(ctx, tasks[:len(tasks)/2]); err != nil {
				return err
			}
			tasks = tasks[len(tasks)/2:]
		}
		for _, t := range culprits {
			r.advance(t)
		}
	}
}

// blame returns the tasks whose resources the problems name.
func blame(problems model.Problems, tasks []*task) (culprits []*task) {
	messages := map[model.Address]string{}
	for _, problem := range problems {
		messages[problem.Address] = problem.Message
	}
	for _, t := range tasks {
		if message := messages[t.Address]; message != "" {
			culprits, t.fault = append(culprits, t), errors.New("the edited code is refused: "+message)
		}
	}
	return culprits
}

// judge returns the tasks whose own resource came out wrong, and a fault if anything at all did.
func (r *absorbing) judge(edited *model.Forma, tasks []*task) (culprits []*task, fault error) {
	resources := byAddress(edited)
	chosen := map[model.Address]bool{}
	for _, t := range tasks {
		chosen[t.Address] = true
		if missed, err := t.check(resources[t.Address]); err != nil {
			culprits, fault, t.missed, t.fault = append(culprits, t), err, missed, err
		}
	}
	if fault != nil {
		return culprits, fault
	}
	for _, t := range r.proved {
		chosen[t.Address] = true
		if _, err := t.check(resources[t.Address]); err != nil {
			return nil, alsoChanges(t.Address)
		}
	}
	for _, resource := range slices.Concat(r.original.Resources, edited.Resources) {
		old, now := r.declared[resource.Address], resources[resource.Address]
		if !chosen[resource.Address] && (old == nil || now == nil || !sameSettings(old, now) || !model.Equal(old.Properties, now.Properties)) {
			return nil, alsoChanges(resource.Address)
		}
	}
	if !slices.Equal(r.original.Stacks, edited.Stacks) || !reflect.DeepEqual(r.original.Targets, edited.Targets) {
		return nil, errors.New("the edit would also change a stack or a target")
	}
	return nil, nil
}

func alsoChanges(address model.Address) error {
	return fmt.Errorf("the edit would also change %s", address)
}

func sameSettings(a, b *model.Resource) bool {
	return a.Alias == b.Alias && a.Adopt == b.Adopt && reflect.DeepEqual(a.Options, b.Options) && reflect.DeepEqual(a.Target, b.Target)
}

// check says how the edited resource differs from what the task asks for.
func (t *task) check(edited *model.Resource) (missed []string, err error) {
	switch {
	case t.After == nil && edited == nil:
		return nil, nil
	case t.After == nil:
		return nil, errors.New("the code would still declare it after the edit")
	case edited == nil:
		return nil, errors.New("the code would not declare it after the edit")
	case t.resource != nil && !sameSettings(t.resource, edited),
		t.resource == nil && edited.Target != nil && edited.Target.Label != t.Target:
		return nil, errors.New("the edit would also change its options or its target")
	}
	at, values := t.Schema.Root(), t.draft.bindings
	for _, name := range changedNames(at, edited.Properties, t.After) {
		// An edit may keep a reference where the cloud's text holds its value, but must leave other properties alone.
		if model.Equal(t.Before[name], t.After[name]) ||
			!diff.Same(at.Field(name), values.bind(edited.Properties[name]), values.bind(t.After[name])) {
			missed = append(missed, name)
		}
	}
	if len(missed) > 0 {
		return missed, fmt.Errorf("the edit would not give %s the right value", pklName(at, missed[0]))
	}
	return nil, nil
}
