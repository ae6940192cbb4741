// Package rules holds what trueup.pkl says, and the decisions that follow from it. It does no I/O.
package rules

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// FileName is where the rules are, at the root of a project, in any letter case.
const FileName = "trueup.pkl"

// IsFile reports whether a path in a project is that of its rules.
func IsFile(name string) bool { return strings.EqualFold(name, FileName) }

// Rules mirrors @formae/rules.pkl. The zero value is the defaults. A list that is nil was not set.
type Rules struct {
	Files    []string         `json:"files"`
	Commands Commands         `json:"commands"`
	Stacks   map[string]Stack `json:"stacks"`
	Freeze   *Freeze          `json:"freeze"`

	// Source is zero when there is no file.
	Source Source `json:"-"`
}

// Source is the file that rules come from.
type Source struct{ Name, Text string }

// Stack is the rules of one stack.
type Stack struct {
	Follows       []string `json:"follows"`
	WaitsForApply bool     `json:"waitsForApply"`
	Commands      Commands `json:"commands"`
}

// Freeze stops changes to the stacks that it names or, with none, to all.
type Freeze struct {
	Reason string   `json:"reason"`
	Stacks []string `json:"stacks"`
}

// Frozen returns why a stack is frozen, or nothing if it is not.
func (r Rules) Frozen(stack string) (reason string) {
	if r.Freeze != nil && (r.Freeze.Stacks == nil || slices.Contains(r.Freeze.Stacks, stack)) {
		return r.Freeze.Reason
	}
	return ""
}

// ThawsIn returns the reason of the freeze, if later rules lift it for any stack.
func (r Rules) ThawsIn(later Rules) (reason string) {
	switch {
	case r.Freeze == nil || later.Freeze != nil && later.Freeze.Stacks == nil:
		return ""
	case r.Freeze.Stacks == nil || slices.ContainsFunc(r.Freeze.Stacks, func(stack string) bool { return later.Frozen(stack) == "" }):
		return r.Freeze.Reason
	}
	return ""
}

// Selects reports whether a file may be a forma.
func (r Rules) Selects(name string) bool {
	narrowed, named := false, false
	for _, pattern := range r.Files {
		glob, excludes := globOf(pattern)
		matches := doublestar.MatchUnvalidated(glob, name)
		if excludes && matches {
			return false
		}
		narrowed, named = narrowed || !excludes, named || matches
	}
	return !IsFile(name) && (named || !narrowed)
}

func globOf(pattern string) (glob string, excludes bool) {
	glob, excludes = strings.CutPrefix(strings.TrimSpace(pattern), "!")
	glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	return glob, excludes
}
