package plan

import (
	"fmt"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
)

// Entangled reports whether the steps before a unit's deletion may themselves change what a read of it shows, as
// deleting a child or making a successor can.
func (u *Unit) Entangled() bool {
	return len(u.usedBy)+len(u.attachments) > 0 || u.createFirst || u.Stored.Leftover
}

// Recheck compares a new read of a resource that is to be destroyed with the one that the plan showed.
func (p *Plan) Recheck(u *Unit, read model.Object) error {
	now := diff.Copy(p.observeUnit(u, read), u.actual, u.ignored())
	changed := diff.PathsOf(diff.Compare(u.Schema.Root(), p.observeUnit(u, u.actual), p.observeUnit(u, now)))
	if len(changed) > 0 {
		return fmt.Errorf("somebody changed %s after the simulation", joinPaths(changed))
	}
	return nil
}
