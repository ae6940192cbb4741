package source

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/source/syntax"
)

// A note follows each member of an override and says what it replaced, so that a newer value can be told from that.
const (
	notePrefix    = "/* replaces "
	emptyNote     = notePrefix + "nothing */"
	maxNoteLength = 60
)

func noteOn(at model.Cursor, inherited, value model.Value) string {
	hidden := hiddenBy(at, inherited, value)
	if len(hidden) == 0 {
		return emptyNote
	}
	text := strings.Join(each(hidden, model.Display), ", ")
	isSecret := at.Secret || diff.Hinted(at, inherited, func(hint *model.Hint) bool { return hint.Secret })
	switch {
	case isSecret:
		text = "a secret"
	case len(text) > maxNoteLength, strings.Contains(text, "*"), strings.ContainsFunc(text, unicode.IsControl):
		text = "#" + diff.Hash(text)[:8]
	}
	return notePrefix + text + " */"
}

// hiddenBy returns the parts of an inherited value that another value lacks.
func hiddenBy(at model.Cursor, inherited, value model.Value) (hidden model.List) {
	if old, updated, ok := both[model.Object](inherited, value); ok {
		for _, name := range changedNames(at, old, updated) {
			hidden = append(hidden, hiddenBy(at.Field(name), old[name], updated[name])...)
		}
	} else if old, updated, ok := both[model.List](inherited, value); ok {
		for _, step := range listSteps(at, old, updated) {
			if !step.insert {
				hidden = append(hidden, hiddenBy(at.Elements(), old[step.index], step.value)...)
			}
		}
	} else if inherited != nil && !isUnchanged(at, inherited, value) {
		hidden = model.List{inherited}
	}
	return hidden
}

// withNote returns the span of a member and its note, and whether it has one.
func (f *userFile) withNote(m *syntax.Member) (syntax.Span, bool) {
	if m == nil {
		return syntax.Span{}, false
	}
	start := f.pastSeparators(m.End)
	if !strings.HasPrefix(f.text[start:], notePrefix) {
		return m.Span, false
	}
	return syntax.Span{Start: m.Start, End: start + strings.Index(f.text[start:], "*/") + len("*/")}, true
}

// withoutOverrides returns those of the files that have noted members or filters, with these taken out.
func withoutOverrides(files map[string]*userFile) map[string][]byte {
	stripped := map[string][]byte{}
	for name, f := range files {
		r := &revision{file: f}
		for _, o := range slices.Concat(slices.Collect(maps.Values(f.overrides))...) {
			if o.member == nil {
				r.removals = append(r.removals, o.span)
				continue
			}
			for _, m := range namedMembers(o.member.Object()) {
				if span, noted := f.withNote(m); noted {
					r.removals = append(r.removals, span)
				}
			}
		}
		if len(r.removals) > 0 {
			stripped[name] = r.render()
		}
	}
	return stripped
}

var mayOverride = regexp.MustCompile(`\[\[\s*this is |\(it is `)

// Declare evaluates the project, and warns of each override that hides a newer value or matches nothing. That takes a
// second evaluation only where there are overrides.
func (e Editor) Declare(ctx context.Context, project fs.FS) (*model.Forma, error) {
	declared, err := e.Evaluate(ctx, project)
	if err != nil {
		return nil, err
	}
	files := map[string]*userFile{}
	for name := range listingsOf(declared) {
		// A file that cannot be read this way is never given an override either.
		if data, err := fs.ReadFile(project, name); err == nil && mayOverride.Match(data) {
			files[name] = parseUserFile(name, string(data))
		}
	}
	beneath := declared
	if stripped := withoutOverrides(files); len(stripped) > 0 {
		if beneath, err = e.Evaluate(ctx, Overlay(project, stripped)); ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if err != nil {
			declared.Warnings = append(declared.Warnings, model.Warning{
				Message: "The overrides could not be checked for newer values, since the code does not evaluate without them.",
			})
			return declared, nil //nolint:nilerr // The code itself is sound.
		}
	}
	final, listings := byAddress(declared), listingsOf(beneath)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for _, label := range slices.Sorted(maps.Keys(files[name].overrides)) {
			for _, o := range files[name].overrides[label] {
				declared.Warnings = append(declared.Warnings, files[name].check(o, listings[name], final)...)
			}
		}
	}
	return declared, nil
}

func (f *userFile) check(o override, beneath *listing, final map[model.Address]*model.Resource) (warnings []model.Warning) {
	matched := false
	for _, resource := range beneath.labelled(o.label) {
		matched = matched || o.matches(resource)
		if !o.matches(resource) || o.member == nil || final[resource.Address] == nil {
			continue
		}
		at, members, values := resource.Schema.Root(), namedMembers(o.member.Object()), final[resource.Address].Properties
		for _, name := range changedNames(at, resource.Properties, values) {
			span, noted := f.withNote(members[pklName(at, name)])
			note := noteOn(at.Field(name), resource.Properties[name], values[name])
			if noted && note != emptyNote && !strings.HasSuffix(f.source(span), note) {
				warnings = append(warnings, model.Warning{Stack: resource.Address.Stack, Address: resource.Address, Message: fmt.Sprintf(
					"The override at %s hides a newer value of %s. Remove it to take that value, or keep it and change its note to %s.",
					f.position(span.Start), pklName(at, name), note)})
			}
		}
	}
	if !matched {
		warnings = append(warnings, model.Warning{Stack: o.stack, Message: fmt.Sprintf(
			"The override at %s matches nothing: the forma has no %s labelled %q. Remove it, or correct its label.",
			f.position(o.span.Start), o.class, o.label)})
	}
	return warnings
}

func (f *userFile) position(at int) model.Position {
	return model.Position{File: f.name, Line: strings.Count(f.text[:at], "\n") + 1}
}
