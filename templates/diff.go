package templates

import (
	"cmp"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// LineKind says what a line of a diff shows. Its text is the sign that goes before the line.
type LineKind string

const (
	// Added is a value as it will be.
	Added LineKind = "+"
	// Removed is a value as it was.
	Removed LineKind = "-"
	// Changed heads the lines of a long value that changes.
	Changed LineKind = "!"
	// Context is an unchanged line of a long value.
	Context LineKind = " "
	// Note is a remark, and no value.
	Note LineKind = "#"
)

// Line is one line of a diff. Its text is printable and of bounded length.
type Line struct {
	Kind LineKind
	Text string
}

func (l Line) String() string { return string(l.Kind) + " " + l.Text }

const (
	indent = "  "
	// gutter sets off the lines of a text, so that none of them can pass for a property or a command.
	gutter     = "│ "
	unreviewed = "◀ NOT REVIEWED"
)

// Diff returns what one change does, property by property, without a heading.
func Diff(change *model.Change) []Line { return markedDiff(change, nil) }

// markedDiff flags the properties and options that marked holds.
func markedDiff(change *model.Change, marked map[string]bool) []Line {
	lines := notes(change)
	add := func(prefix string, properties []model.PropertyChange) {
		for _, property := range properties {
			subject := prefix + property.Path.String()
			lines = append(lines, propertyLines(shorten(subject, valueWidth), property, flags(property, marked[subject]))...)
		}
	}
	// Options come first, so that a long diff cannot push the lifting of protect out of sight.
	add("option ", change.Options)
	add("", change.Properties)
	for _, path := range change.Resent {
		lines = append(lines, Line{Note, shorten(path.String(), valueWidth) + " is write-only and is sent again, unchanged"})
	}
	for i := range lines {
		lines[i].Text = Printable(lines[i].Text)
	}
	return lines
}

func notes(change *model.Change) []Line {
	var lines []Line
	if !change.From.IsZero() {
		lines = append(lines, Line{Note, "renamed from " + shorten(change.From.String(), valueWidth)})
	}
	if change.Action == model.Adopt {
		lines = append(lines, Line{Note, "takes over the existing " + shorten(cmp.Or(change.NativeID, "resource"), valueWidth)})
	}
	if change.CreateFirst {
		lines = append(lines, Line{Note, "the new one is created before the old one is deleted"})
	}
	return lines
}

func flags(property model.PropertyChange, marked bool) string {
	var text string
	switch {
	case property.Forces:
		text = "  # forces replacement"
	case property.MayReplace:
		text = "  # may need replacement"
	}
	if marked {
		text += "  " + unreviewed
	}
	return text
}

func propertyLines(name string, property model.PropertyChange, flags string) []Line {
	if len(property.Added)+len(property.Removed) > 0 {
		lines := []Line{{Changed, name + ":" + flags}}
		lines = append(lines, elementLines(Removed, property.Removed)...)
		return append(lines, elementLines(Added, property.Added)...)
	}
	property.Before, property.After = unfold(property.Before, property.After)
	before, after := spell(property.Before), spell(property.After)
	switch {
	case property.Before == nil:
		return wholeValue(Added, name, after, flags)
	case property.After == nil:
		return wholeValue(Removed, name, before, flags)
	case len(before) == 1 && len(after) == 1:
		was, is := contrast(before[0], after[0], valueWidth)
		return []Line{{Removed, name + ": " + was}, {Added, name + ": " + is + flags}}
	}
	was, wasText := property.Before.(model.String)
	is, isText := property.After.(model.String)
	if wasText && isText {
		markEnd := strings.HasSuffix(string(was), "\n") != strings.HasSuffix(string(is), "\n")
		before, after = textLines(string(was), markEnd), textLines(string(is), markEnd)
	}
	return append([]Line{{Changed, name + ":" + flags}}, lineDiff(before, after)...)
}

func wholeValue(kind LineKind, name string, value []string, flags string) []Line {
	if len(value) == 1 {
		return []Line{{kind, name + ": " + shorten(value[0], valueWidth) + flags}}
	}
	return append([]Line{{kind, name + ":" + flags}}, indented(kind, value)...)
}

func elementLines(kind LineKind, elements model.List) []Line {
	var lines []Line
	for _, element := range elements {
		lines = append(lines, indented(kind, outline("", element, 0))...)
	}
	return lines
}

func indented(kind LineKind, texts []string) []Line {
	lines := make([]Line, len(texts))
	for i, text := range texts {
		lines[i] = Line{kind, indent + shorten(text, valueWidth)}
	}
	return lines
}
