package plan

import (
	"fmt"
	"slices"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
)

// OwnChanges returns the part of head that differs from base, for patching. A resource with a record keeps only the
// properties that differ, so that nothing else of it is written. What a patch cannot do is left in warnings.
func OwnChanges(base, head *model.Forma, states map[string]*model.StackState) *model.Forma {
	own := &model.Forma{Targets: head.Targets}
	leave := func(address model.Address, format string, args ...any) {
		own.Warnings = append(own.Warnings, model.Warning{Address: address, Message: "Left for the merge: " + fmt.Sprintf(format, args...) + "."})
	}
	before := make(map[model.Address]*model.Resource, len(base.Resources))
	for _, resource := range base.Resources {
		before[resource.Address] = resource
	}
	stacks := map[string]bool{}
	for _, is := range head.Resources {
		was := before[is.Address]
		delete(before, is.Address)
		if was != nil && sameDeclaration(was, is) {
			continue
		}
		changed := *is
		if state := states[is.Address.Stack]; was != nil && state != nil && state.Records[is.Address] != nil {
			var removed []model.Path
			if changed.Properties, removed = additions(is.Schema.Root(), was.Properties, is.Properties); len(removed) > 0 {
				leave(is.Address, "removing from %s", joinPaths(removed))
			}
		}
		own.Resources, stacks[is.Address.Stack] = append(own.Resources, &changed), true
	}
	for _, was := range base.Resources {
		if before[was.Address] != nil {
			leave(was.Address, "its deletion")
		}
	}
	own.Stacks = slices.DeleteFunc(slices.Clone(head.Stacks), func(stack model.Stack) bool { return !stacks[stack.Name] })
	return own
}

// additions returns what after sets or adds, and the paths at which it takes something away.
func additions(at model.Cursor, before, after model.Object) (added model.Object, removed []model.Path) {
	added = model.Object{}
	var whole []model.Path
	for _, change := range diff.Compare(at, before, after) {
		path := change.Path
		if change.After == nil || len(change.Removed) > 0 {
			removed = append(removed, path)
		}
		if position := slices.IndexFunc(path, func(step model.Step) bool { return step.Position > 0 }); position >= 0 {
			whole = append(whole, path[:position])
		} else if len(change.Added) > 0 {
			added = path.Set(added, change.Added)
		} else if change.After != nil && len(change.Removed) == 0 {
			whole = append(whole, path)
		}
	}
	return diff.Copy(added, after, whole), removed
}
