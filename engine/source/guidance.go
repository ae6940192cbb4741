package source

import (
	"errors"
	"fmt"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

func (t *task) newGuidance(drift []model.Drift, reason string) model.Guidance {
	g := model.Guidance{Address: t.Address, Drift: drift, Reason: capitalise(strings.TrimSuffix(reason, ".")) + "."}
	if t.resource != nil {
		g.Position = t.resource.Position
	} else if t.file != nil {
		g.Position.File = t.file.name
	}
	return g
}

func (r *absorbing) guidance(t *task) model.Guidance {
	// The first word may be a name, which keeps its case.
	g := t.newGuidance(t.Drift, "no edit was made: "+t.fault.Error())
	f := t.file
	if f == nil {
		f = parseUserFile("", "")
	}
	d, at := r.newDrafter(t, f), t.Schema.Root()
	var lines []string
	switch {
	case t.After == nil:
		g.Instruction = "Take the resource out of the code, with every reference to it. Or revert the change, which makes it again."
	case errors.Is(t.fault, errFilteredOut):
		g.Instruction = "Take the filter out, and have the code declare the resource as follows. Or revert the change, which deletes it."
		lines = []string{d.resource(t, true, true)}
	case t.Before == nil:
		g.Instruction = "Add the resource to a forma of its stack."
		lines = []string{d.resource(t, true, true)}
	default:
		g.Instruction = "Give the resource these values, and change no other. Or revert the change."
		for _, name := range changedNames(at, t.Before, t.After) {
			lines = append(lines, d.assignment(at, name, t.After[name]))
		}
	}
	if d.fault != nil {
		g.Instruction = "Revert the change, or list the property under the resource's ignore."
		return g
	}
	g.Snippet = strings.ReplaceAll(strings.Join(lines, "\n"), "\t", "  ")
	return g
}

func secretGuidance(t *task) model.Guidance {
	g := t.newGuidance(t.Secret, "the new value is a secret, and no secret is written into code")
	g.Instruction = strings.Join(each(t.Secret, func(drift model.Drift) string {
		if name, ok := drift.Path.Get(t.Before).(model.SecretName); ok && t.Variables[name] != "" {
			return fmt.Sprintf("Put the new value of %s in the variable %s. The code needs no change.", drift.Path, t.Variables[name])
		}
		return fmt.Sprintf(`Put the new value of %s in a variable TRUEUP_SECRET_<NAME>, and have the code use formae.secret("NAME").`, drift.Path)
	}), " ")
	return g
}
