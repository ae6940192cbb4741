package rules

import (
	"cmp"
	"slices"
	"strings"
)

// Command is one that rules can restrict, without its slash.
type Command string

// The commands that act on stacks.
const (
	Apply  Command = "apply"
	Patch  Command = "patch"
	Absorb Command = "absorb"
	Revert Command = "revert"
)

// Permission is a level of access to the repository. There is none below Write.
type Permission string

// The permissions that a rule can ask for.
const (
	Write Permission = "write"
	Admin Permission = "admin"
)

// Commands says who may give each command.
type Commands map[Command]Access

// Access admits those who have the permission and, if it names anybody, are a user or in a team that it names.
type Access struct {
	Permission Permission `json:"permission"`
	Teams      []string   `json:"teams"`
	Users      []string   `json:"users"`
}

// Access returns who may give a command for a stack. Names are in lower case, with no "@".
func (r Rules) Access(command Command, stack string) Access {
	own, general, byDefault := r.Stacks[stack].Commands[command], r.Commands[command], Write
	if command == Patch {
		byDefault = Admin
	}
	named := general
	if own.NamesPeople() {
		named = own
	}
	return Access{cmp.Or(own.Permission, general.Permission, byDefault), plainNames(named.Teams), plainNames(named.Users)}
}

// NamesPeople reports whether the permission alone is not enough.
func (a Access) NamesPeople() bool { return a.Teams != nil || a.Users != nil }

// NamesUser reports whether a login is among the users.
func (a Access) NamesUser(login string) bool { return slices.Contains(a.Users, plainName(login)) }

func plainName(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.TrimSpace(name), "@"))
}

func plainNames(names []string) []string {
	plain := slices.Clone(names)
	for i, name := range plain {
		plain[i] = plainName(name)
	}
	return plain
}
