package forma

import (
	"strconv"
	"strings"
)

// labelLines says where a file writes `label = "…"`. Pkl does not tell where an object was made.
type labelLines map[labelKey][]int

// labelKey has the class of the `new` before the label. It is empty for an object that amends another.
type labelKey struct{ class, label string }

func scanLabels(source string) labelLines {
	lines := labelLines{}
	number, class := 0, ""
	for line := range strings.Lines(source) {
		number++
		if strings.HasPrefix(strings.TrimSpace(line), "//") {
			continue
		}
		for found := true; found; {
			var before string
			before, line, found = strings.Cut(line, "label")
			if at := strings.LastIndex(before, "new "); at >= 0 {
				made, _, _ := strings.Cut(before[at+len("new "):], "{")
				class = strings.TrimSpace(made[strings.LastIndexByte(made, '.')+1:])
			}
			if label, ok := assignedText(line); ok {
				key := labelKey{class, label}
				lines[key], class = append(lines[key], number), ""
			}
		}
	}
	return lines
}

// assignedText reads `= "text"`.
func assignedText(code string) (string, bool) {
	value, ok := strings.CutPrefix(strings.TrimLeft(code, " \t"), "=")
	quoted, err := strconv.QuotedPrefix(strings.TrimLeft(value, " \t"))
	if !ok || err != nil {
		return "", false
	}
	text, err := strconv.Unquote(quoted)
	return text, err == nil
}

// take returns the line of a label, or zero. Where it is written several times each call gives the next.
func (l labelLines) take(class, label string) int {
	for _, key := range [...]labelKey{{class, label}, {"", label}} {
		if lines := l[key]; len(lines) > 0 {
			if len(lines) > 1 {
				l[key] = lines[1:]
			}
			return lines[0]
		}
	}
	return 0
}
