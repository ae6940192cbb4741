package templates

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// Counts says what a plan will do, destruction first: "1 to delete, 2 to create", or "no changes".
func Counts(counts model.Counts) string {
	return countPhrase(counts, [...]string{"to delete", "to replace", "to create", "to update", "to adopt", "to rename"})
}

// Done says what an apply did: "1 deleted, 2 created", or "no changes".
func Done(counts model.Counts) string {
	return countPhrase(counts, [...]string{"deleted", "replaced", "created", "updated", "adopted", "renamed"})
}

func countPhrase(c model.Counts, verbs [6]string) string {
	var parts []string
	for i, count := range [...]int{c.Delete, c.Replace, c.Create, c.Update, c.Adopt, c.Rename} {
		if count > 0 {
			parts = append(parts, number(count)+" "+verbs[i])
		}
	}
	if parts == nil {
		return "no changes"
	}
	return strings.Join(parts, ", ")
}

// Cause says, on one printable line, why a resource is replaced or deleted. It is empty for other changes.
func Cause(change *model.Change) string {
	return cause(change, func(text string) string { return Printable(shorten(text, valueWidth)) })
}

// cause passes every name and value through quote.
func cause(change *model.Change, quote func(string) string) string {
	why := change.Cause
	paths := some(why.Paths, func(path model.Path) string { return quote(path.String()) })
	switch why.Reason {
	case model.CreateOnlyChanged:
		return cmp.Or(forcingValues(change, quote), paths) + " cannot change in place"
	case model.DependencyReplaced:
		via := why.Via.String()
		if why.Via.Stack == change.Address.Stack {
			via = why.Via.Label
		}
		if paths == "" {
			return "its parent " + quote(via) + " is replaced"
		}
		return "depends on " + quote(via) + " through " + paths
	case model.TargetChanged:
		return "moves to the target " + quote(change.Target) + ", which points elsewhere"
	case model.Undeclared:
		return "no longer in the code"
	case model.Destroyed:
		return "its stack is being destroyed"
	case model.Leftover:
		return "left over from an earlier replacement"
	}
	return ""
}

func forcingValues(change *model.Change, quote func(string) string) string {
	var forcing []model.PropertyChange
	for _, property := range change.Properties {
		if property.Forces {
			forcing = append(forcing, property)
		}
	}
	return some(forcing, func(property model.PropertyChange) string {
		before, after := Contrast(property.Before, property.After)
		return quote(property.Path.String()) + " (" + quote(before) + " → " + quote(after) + ")"
	})
}

// Contrast shows two values briefly, each on one printable line, keeping the part in which they differ.
func Contrast(before, after model.Value) (string, string) {
	was, is := contrast(model.Display(before), model.Display(after), briefWidth)
	return Printable(was), Printable(is)
}

// some names the first few items and counts the rest.
func some[T any](items list[T], name func(T) string) string {
	const few = 3
	var names []string
	for _, item := range items.First(few) {
		names = append(names, name(item))
	}
	text := strings.Join(names, ", ")
	if rest := items.Beyond(few); rest > 0 {
		text += " and " + number(rest) + " more"
	}
	return text
}

func number(n int) string {
	text := strconv.Itoa(n)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}
