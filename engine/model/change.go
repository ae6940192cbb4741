package model

// Mode says what an apply may do.
type Mode string

const (
	// Reconcile makes each declared stack match its declaration, deletions included.
	Reconcile Mode = "reconcile"
	// PatchMode only creates and updates, and only adds to collections.
	PatchMode Mode = "patch"
	// ForgetMode is a run that only drops records. No plan has it.
	ForgetMode Mode = "forget"
)

// Action is what happens to one resource.
type Action string

// The actions of a plan.
const (
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
	Adopt   Action = "adopt"
	Rename  Action = "rename"
)

// Destructive reports whether the action destroys a resource.
func (a Action) Destructive() bool { return a == Replace || a == Delete }

// Change is one operation of a plan, as a person sees it. It holds no secret in clear.
type Change struct {
	Address  Address
	Action   Action
	NativeID string
	// Target is the label of the target. It is empty for a generator.
	Target string
	// From is the former address of a resource that is renamed, whatever else happens to it.
	From Address
	// Properties lists what changes. A create and a delete list each top-level property.
	Properties []PropertyChange
	// Options lists changes to protect, ignore and the target, which need no cloud call.
	Options []PropertyChange
	// Resent lists the write-only values that an update sends again unchanged.
	Resent []Path
	// Cause says why a resource is replaced or deleted.
	Cause Cause
	// Takes lists the resources that are replaced because this one is, and Updates those that are updated.
	// Both hold direct dependents only.
	Takes   []Address
	Updates []Address
	// CreateFirst is set when a replacement is made before the old resource is deleted.
	CreateFirst bool
}

// PropertyChange is one value before and after. A nil value is absent.
type PropertyChange struct {
	Path   Path
	Before Value
	After  Value
	// Added and Removed hold the elements that differ when both values are a Set.
	Added   List
	Removed List
	// Forces is set when the change needs a replacement, and MayReplace when the provider may say that it does.
	Forces     bool
	MayReplace bool
}

// Reason is the kind of a Cause.
type Reason string

const (
	// CreateOnlyChanged means that the properties in Paths cannot change in place.
	CreateOnlyChanged Reason = "createOnly"
	// DependencyReplaced means that the create-only Paths refer to Via, or Via is the parent, and Via is replaced.
	DependencyReplaced Reason = "dependency"
	// TargetChanged means that the resource moves to a target that points elsewhere.
	TargetChanged Reason = "target"
	// Undeclared means that the code no longer has the resource.
	Undeclared Reason = "undeclared"
	// Destroyed means that a person asked to destroy the stack.
	Destroyed Reason = "destroy"
	// Leftover means that an earlier replacement made its successor and did not get to delete it.
	Leftover Reason = "leftover"
)

// Cause is why a resource is destroyed.
type Cause struct {
	Reason Reason
	Paths  []Path
	Via    Address
}

// Counts holds the number of changes by action.
type Counts struct {
	Create  int `json:"create,omitzero"`
	Update  int `json:"update,omitzero"`
	Replace int `json:"replace,omitzero"`
	Delete  int `json:"delete,omitzero"`
	Adopt   int `json:"adopt,omitzero"`
	Rename  int `json:"rename,omitzero"`
}

// Count counts changes by action.
func Count(changes []*Change) Counts {
	var counts Counts
	for _, change := range changes {
		counts.Add(change.Action)
	}
	return counts
}

// Add counts one more change.
func (c *Counts) Add(action Action) {
	switch action {
	case Create:
		c.Create++
	case Update:
		c.Update++
	case Replace:
		c.Replace++
	case Delete:
		c.Delete++
	case Adopt:
		c.Adopt++
	case Rename:
		c.Rename++
	}
}

// Total returns the number of changes.
func (c Counts) Total() int { return c.Create + c.Update + c.Replace + c.Delete + c.Adopt + c.Rename }
