package templates

import "unicode/utf8"

// Widths, in bytes, past which one text is shortened.
const (
	briefWidth   = 80
	valueWidth   = 400
	messageWidth = 1500
	excerptWidth = 6000
)

// shorten drops the middle of a long text, since both ends of a name or an error tell the most.
func shorten(text string, width int) string {
	// The slack keeps the remark from being longer than what it stands for.
	const slack = 24
	if len(text) <= width+slack {
		return text
	}
	head, tail := runeStart(text, width/2), runeStart(text, len(text)-width/2)
	return text[:head] + "…(" + number(utf8.RuneCountInString(text[head:tail])) + " more)…" + text[tail:]
}

// contrast shortens two long texts around the part in which they differ.
func contrast(before, after string, width int) (string, string) {
	if len(before) <= width && len(after) <= width {
		return before, after
	}
	shared := min(len(before), len(after))
	prefix, suffix := 0, 0
	for prefix < shared && before[prefix] == after[prefix] {
		prefix++
	}
	for prefix+suffix < shared && before[len(before)-1-suffix] == after[len(after)-1-suffix] {
		suffix++
	}
	margin := width / 8
	focus := func(text string) string {
		start, end := runeStart(text, max(prefix-margin, 0)), runeStart(text, min(len(text)-suffix+margin, len(text)))
		part := shorten(text[start:end], width)
		if start > 0 {
			part = "…" + part
		}
		if end < len(text) {
			part += "…"
		}
		return part
	}
	return focus(before), focus(after)
}

// runeStart moves an offset back to the start of the character that it falls in.
func runeStart(text string, offset int) int {
	for range utf8.UTFMax - 1 {
		if offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
			offset--
		}
	}
	return offset
}
