package aws

import (
	"maps"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// patch returns the RFC 6902 operations that turn prior into desired. AWS applies them to a read of its own, which
// has no write-only value and may have its lists in another order. So every write-only value is added again, and no
// path leads into a list.
func patch(at model.Cursor, prior, desired model.Object) model.List {
	return patchFields(at, "", prior, desired)
}

func patchFields(at model.Cursor, pointer string, live, desired model.Object) model.List {
	both := model.Object{}
	maps.Copy(both, live)
	maps.Copy(both, desired)
	var operations model.List
	for _, name := range both.Names() {
		operations = append(operations, patchValue(at.Field(name), pointer+"/"+pointerEscapes.Replace(name), live[name], desired[name])...)
	}
	return operations
}

func patchValue(at model.Cursor, pointer string, live, desired model.Value) model.List {
	if at.ReadOnly || at.CreateOnly {
		return nil
	}
	if liveFields, ok := live.(model.Object); ok && !at.IsDocument() {
		if desiredFields, ok := desired.(model.Object); ok || desired == nil && mustStay(at, live) {
			return patchFields(at, pointer, liveFields, desiredFields)
		}
	}
	sent := withoutBelow(at, traits{}, desired, isUnsendable, false)
	switch {
	case sent == nil && (live == nil || desired != nil):
		return nil
	case sent == nil:
		return model.List{model.Object{"op": model.String("remove"), "path": model.String(pointer)}}
	case live == nil || has(at, sent, isWriteOnly):
		return model.List{model.Object{"op": model.String("add"), "path": model.String(pointer), "value": sent}}
	case showSame(at, live, sent):
		return nil
	}
	return model.List{model.Object{"op": model.String("replace"), "path": model.String(pointer), "value": sent}}
}

// mustStay reports whether an object that is taken out of the code has to keep what cannot be removed. Outputs go with
// the inputs beside them: left alone they would be an object that lacks its required properties.
func mustStay(at model.Cursor, live model.Value) bool {
	return has(at, live, isCreateOnly) || withoutBelow(at, traits{}, live, isReadOnly, false) == nil
}
