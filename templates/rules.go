package templates

import "slices"

// Verdict is what the rules say to a command. With Broken, the fault in them, they refuse it for every stack.
type Verdict struct {
	Command  string
	Broken   error
	Refusals list[Refusal]
	// Partly is set when the command goes ahead for its other stacks.
	Partly bool
}

// Refuses reports whether anything is refused.
func (v Verdict) Refuses() bool { return v.Broken != nil || len(v.Refusals) > 0 }

// Unsure reports whether the rules might have allowed the command, had they and their teams been readable.
func (v Verdict) Unsure() bool {
	return v.Broken != nil || slices.ContainsFunc(v.Refusals, func(r Refusal) bool { return len(r.Unreadable) > 0 })
}

// Refusal is why a command is refused for a stack, or for any if Stack is empty. One of Frozen, Permission, and Teams
// with Users is set.
type Refusal struct {
	Stack      string
	Frozen     string
	Permission string
	// Unreadable is the part of Teams that GitHub would not show.
	Teams, Users, Unreadable list[string]
}

// Refused answers a command with the verdict on it.
func Refused(verdict Verdict) (string, error) { return fit("rules.refused", verdict, commentLimit) }

// Terms is what the rules will do with a pull request's plan, and what it does to them.
type Terms struct {
	Stacks list[Term]
	// Edited is set when the pull request changes the rules. The rest says how.
	Edited       bool
	ChangesFiles bool
	// Thaws is the reason of a freeze that it lifts, in whole or in part.
	Thaws string
	// Loosened names the stacks that will no longer wait for /apply, or for a stack that they follow now.
	Loosened list[string]
}

// Term is what holds one stack back after a merge.
type Term struct {
	Stack         string
	Frozen        string
	WaitsForApply bool
	// Tied names the stacks that it follows, but that cannot be applied without it.
	Follows, Tied list[string]
}

// Holds reports whether some stack is certain to be held.
func (t Terms) Holds() bool {
	return slices.ContainsFunc(t.Stacks, func(s Term) bool { return s.Frozen != "" || s.WaitsForApply || len(s.Tied) > 0 })
}

// Freeze is a freeze of the stacks that it names or, with none, of all.
type Freeze struct {
	Reason string       `json:"reason"`
	Stacks list[string] `json:"stacks,omitempty"`
}
