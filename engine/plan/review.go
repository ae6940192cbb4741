package plan

import (
	"slices"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
)

// Review returns the fingerprint of what Show gives for a stack.
func (p *Plan) Review(stack string) model.Review {
	review := model.Review{Stack: stack}
	shown := p.stackPlans[stack]
	if shown == nil {
		return review
	}
	for _, change := range shown.Changes {
		for _, option := range change.Options {
			review.Operations = append(review.Operations, model.Operation{
				Address: change.Address, Subject: "option " + option.Path.String(),
				Before: diff.Fingerprint(untyped, option.Before), After: diff.Fingerprint(untyped, option.After),
			})
		}
		if u := p.byAddress[change.Address]; u != nil {
			review.Operations = append(review.Operations, u.operations()...)
		}
	}
	for _, drift := range shown.Drift {
		if drift.Decision != "" {
			if u := p.byAddress[drift.Address]; u.Resource == nil {
				drift.Address = ownAddress(u.Stored)
			}
			review.Operations = append(review.Operations, model.Operation{
				Address: drift.Address, Subject: string(drift.Decision) + " " + drift.Path.String(), After: drift.ID,
			})
		}
	}
	review.Operations = append(review.Operations, p.departures(stack)...)
	return review
}

// departures lists each move to another stack under the stack that it leaves too. Otherwise whoever may confirm the
// other stack could take a resource from under this one's rules, and change it on the way.
func (p *Plan) departures(stack string) []model.Operation {
	var moves []model.Operation
	for address := range p.State(stack).Records {
		if u := p.byRecord[address]; u != nil && u.Address.Stack != stack {
			moves = append(moves, u.renaming())
		}
	}
	slices.SortFunc(moves, func(a, b model.Operation) int { return a.Address.Compare(b.Address) })
	return moves
}

func (u *Unit) renaming() model.Operation {
	return model.Operation{Address: u.Address, Subject: "rename", Before: u.Stored.Address.String()}
}

// operations splits a replacement into its deletion and its create, and counts the repair of a failed create as
// that create, so that whatever is left of an approved plan after a failure is still approved. A value that the
// repair overwrites may be somebody's work, so it counts as a change too.
func (u *Unit) operations() []model.Operation {
	var operations []model.Operation
	if u.renamed() {
		operations = append(operations, u.renaming())
	}
	if u.action.Destructive() {
		deletion := model.Operation{Address: u.Address, Subject: "delete", Before: diff.Hash(u.NativeID()), After: "replaced"}
		if u.record.Leftover {
			deletion.Address = u.record.Former
		} else if u.action == model.Delete {
			deletion.After = "removed"
		}
		operations = append(operations, deletion)
	}
	at := u.Schema.Root()
	switch {
	case u.action == model.Adopt:
		operations = append(operations, model.Operation{Address: u.Address, Subject: "adopt", After: u.whole(u.code, u.NativeID())})
	case u.fresh() || u.action == model.Update && u.record.Incomplete:
		operations = append(operations, model.Operation{
			Address: u.Address, Subject: "create", After: u.whole(u.declared, ""),
			Source: u.whole(u.code, ""), Open: model.Holds[model.Unknown](u.declared),
		})
	}
	if u.action == model.Update {
		sources := map[string]string{}
		for _, change := range u.changes {
			if u.record.Incomplete && (change.Before == nil || at.Along(change.Path, diff.WriteOnly)) {
				continue
			}
			here, top := at.At(change.Path), change.Path[0].Field
			operation := model.Operation{Address: u.Address, Subject: change.Path.String(), After: diff.Fingerprint(here, change.After)}
			// What a write-only value was before is only ever a belief, which an interrupted update takes away.
			if !at.Along(change.Path, diff.WriteOnly) {
				operation.Before = diff.Fingerprint(here, change.Before)
			}
			if sources[top] == "" {
				sources[top] = diff.Fingerprint(at.Field(top), u.code[top])
			}
			operation.Source, operation.Open = sources[top], model.Holds[model.Unknown](change.After)
			operations = append(operations, operation)
		}
	}
	return operations
}

// whole hashes a whole declaration with the place that it goes to and the options that it starts with.
func (u *Unit) whole(properties model.Object, nativeID string) string {
	options := model.Object{"protect": model.Bool(u.Resource.Options.Protect), "ignore": pathTexts(u.Resource.Options.Ignore)}
	return diff.Hash(u.place, nativeID, diff.Fingerprint(u.Schema.Root(), properties), diff.Fingerprint(untyped, options))
}
