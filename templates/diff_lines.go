package templates

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/trueup-iac/trueup/engine/model"
)

// spell writes a value on one line, or on several if it is a text of several lines or a long collection.
func spell(value model.Value) []string {
	if text, ok := value.(model.String); ok && strings.Contains(strings.TrimSuffix(string(text), "\n"), "\n") {
		return textLines(string(text), false)
	}
	return outline("", value, 0)
}

// unfold reads JSON text as the object that it spells where a line diff would be of no use: when the text is one long
// line, or stands against an object. A statement in the middle of a policy must not be lost to shortening.
func unfold(before, after model.Value) (model.Value, model.Value) {
	opaque := func(value model.Value) bool {
		text, isText := value.(model.String)
		_, isObject := value.(model.Object)
		return isObject || isText && len(text) > briefWidth && !strings.Contains(strings.TrimSpace(string(text)), "\n")
	}
	if !opaque(before) && !opaque(after) {
		return before, after
	}
	if was, is := asDocument(before), asDocument(after); !model.Equal(was, is) {
		return was, is
	}
	return before, after
}

func asDocument(value model.Value) model.Value {
	if text, ok := value.(model.String); ok {
		parsed, _ := model.ParseJSON([]byte(text))
		if document, ok := parsed.(model.Object); ok {
			return document
		}
	}
	return value
}

func textLines(text string, markEnd bool) []string {
	var lines []string
	for line := range strings.Lines(text) {
		line, ended := strings.CutSuffix(line, "\n")
		lines = append(lines, gutter+line)
		if markEnd && !ended {
			lines = append(lines, "(no newline at the end)")
		}
	}
	return lines
}

// outline gives each member of a long collection a line, so that none is lost to shortening.
func outline(label string, value model.Value, depth int) []string {
	const maxDepth = 8
	margin, whole := strings.Repeat(indent, depth), model.Display(value)
	lines := []string{margin + label}
	if len(whole) > briefWidth && depth < maxDepth {
		switch collection := value.(type) {
		case model.List:
			lines[0] += "["
			for _, element := range collection {
				lines = append(lines, outline("", element, depth+1)...)
			}
			return append(lines, margin+"]")
		case model.Object:
			lines[0] += "{"
			for _, name := range collection.Names() {
				lines = append(lines, outline(strconv.Quote(name)+": ", collection[name], depth+1)...)
			}
			return append(lines, margin+"}")
		}
	}
	lines[0] += whole
	return lines
}

// lineDiff shows the lines that differ, with a little of what is around them.
func lineDiff(before, after []string) []Line {
	var lines []Line
	shown := 0
	for i, edit := range lcs.DiffLines(before, after) {
		lines = append(lines, unchanged(before[shown:edit.Start], i > 0, true)...)
		removed, added := slices.Clone(before[edit.Start:edit.End]), slices.Clone(after[edit.ReplStart:edit.ReplEnd])
		for j := range min(len(removed), len(added)) {
			removed[j], added[j] = contrast(removed[j], added[j], valueWidth)
		}
		lines = append(append(lines, indented(Removed, removed)...), indented(Added, added)...)
		shown = edit.End
	}
	return append(lines, unchanged(before[shown:], true, false)...)
}

func unchanged(texts []string, afterEdit, beforeEdit bool) []Line {
	const context = 2
	head, tail := 0, len(texts)
	if afterEdit {
		head += context
	}
	if beforeEdit {
		tail -= context
	}
	if tail-head <= 1 {
		return indented(Context, texts)
	}
	gap := Line{Note, indent + "… " + number(tail-head) + " unchanged lines"}
	return slices.Concat(indented(Context, texts[:head]), []Line{gap}, indented(Context, texts[tail:]))
}
