package source

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/source/syntax"
)

// revision is a set of edits to one file. New text has LF line ends and one tab for each level of indentation, until
// it is fitted to its place.
type revision struct {
	file       *userFile
	splices    []splice
	removals   []syntax.Span
	insertions []insertion
	imports    []string
	// overrides and filters are new ones, which go after the forma's block. members go into it.
	overrides, filters, members []string
}

// splice replaces bytes with text that is already fitted.
type splice struct {
	syntax.Span
	text string
}

// insertion is a new member of a body, before another or else at the end.
type insertion struct {
	body   *syntax.Node
	before *syntax.Member
	text   string
}

func (r *revision) merge(other *revision) {
	r.splices, r.removals = append(r.splices, other.splices...), append(r.removals, other.removals...)
	r.insertions, r.imports = append(r.insertions, other.insertions...), append(r.imports, other.imports...)
	r.overrides, r.filters = append(r.overrides, other.overrides...), append(r.filters, other.filters...)
	r.members = append(r.members, other.members...)
}

func (r *revision) replace(span syntax.Span, text string) {
	r.splices = append(r.splices, splice{span, r.file.fit(text, r.file.indentAt(span.Start))})
}

func point(at int) syntax.Span { return syntax.Span{Start: at, End: at} }

// fit gives new text the file's line ends and indentation.
func (f *userFile) fit(text, indent string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if code := strings.TrimLeft(line, "\t"); i > 0 && code == "" {
			lines[i] = ""
		} else if i > 0 {
			lines[i] = indent + strings.Repeat(f.indentUnit, len(line)-len(code)) + code
		}
	}
	return strings.Join(lines, f.lineEnd)
}

// render returns the edited file. It uses the revision up.
func (r *revision) render() []byte {
	r.placeImports()
	r.placeInForma()
	r.placeInsertions()
	r.placeRemovals()
	slices.SortStableFunc(r.splices, func(a, b splice) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var edited []byte
	at := 0
	for _, s := range r.splices {
		// Only removals overlap, unless two resources claim one object, which the proof then finds.
		edited = append(append(edited, r.file.text[at:max(at, s.Start)]...), s.text...)
		at = max(at, s.End)
	}
	return append(edited, r.file.text[at:]...)
}

func (r *revision) placeImports() {
	slices.Sort(r.imports)
	clauses := r.file.clauses()
	for _, clause := range slices.Compact(r.imports) {
		if len(clauses) == 0 {
			r.replace(point(r.file.root.Members[0].Start), clause+"\n")
		} else {
			r.replace(point(r.file.pastComments(clauses[len(clauses)-1].End)), "\n"+clause)
		}
	}
}

// pastComments returns the end of the line if only a comment is left on it, and otherwise the place itself.
func (f *userFile) pastComments(at int) int {
	line, _, _ := strings.Cut(f.text[at:], "\n")
	if rest := strings.TrimLeft(line, " \t;\r"); rest == "" || strings.HasPrefix(rest, "//") {
		return at + len(strings.TrimSuffix(line, "\r"))
	}
	return at
}

func (r *revision) removedStarts() map[int]bool {
	starts := make(map[int]bool, len(r.removals))
	for _, span := range r.removals {
		starts[span.Start] = true
	}
	return starts
}

func (r *revision) placeInsertions() {
	f, removed := r.file, r.removedStarts()
	appended := map[*syntax.Node][]string{}
	for _, in := range r.insertions {
		switch {
		case in.before == nil:
			appended[in.body] = append(appended[in.body], in.text)
		case f.startsLine(in.before.Start):
			r.insertLine(f.lineStart(in.before.Start), f.indentAt(in.before.Start), in.text)
		default:
			r.replace(point(in.before.Start), in.text+"; ")
		}
	}
	for _, body := range slices.SortedFunc(maps.Keys(appended), func(a, b *syntax.Node) int { return a.Start - b.Start }) {
		texts, closer := appended[body], body.End-1
		switch {
		case f.startsLine(closer):
			indent := f.indentAt(closer) + f.indentUnit
			if at := slices.IndexFunc(body.Members, func(m *syntax.Member) bool { return f.startsLine(m.Start) }); at >= 0 {
				indent = f.indentAt(body.Members[at].Start)
			}
			for _, text := range texts {
				r.insertLine(f.lineStart(closer), indent, text)
			}
		case len(body.Members) == 0:
			blank := syntax.Span{Start: len(strings.TrimRight(f.text[:closer], " \t")), End: closer}
			r.replace(blank, strings.TrimSuffix(braces(texts)[1:], "}"))
		default:
			lead := " "
			if slices.ContainsFunc(body.Members, func(m *syntax.Member) bool { return !removed[m.Start] }) {
				lead = "; "
			}
			r.replace(point(body.Members[len(body.Members)-1].End), lead+strings.Join(texts, "; "))
		}
	}
}

func (r *revision) insertLine(at int, indent, text string) {
	r.splices = append(r.splices, splice{point(at), indent + r.file.fit(text, indent) + r.file.lineEnd})
}

const separators = " \t;"

// placeRemovals takes members out with their separators, and with their lines where nothing else is on them.
func (r *revision) placeRemovals() {
	slices.SortFunc(r.removals, func(a, b syntax.Span) int { return a.Start - b.Start })
	for i := 0; i < len(r.removals); {
		span := r.removals[i]
		for i++; i < len(r.removals) && r.removals[i].Start <= r.file.pastSeparators(span.End); i++ {
			span.End = max(span.End, r.removals[i].End)
		}
		r.splices = append(r.splices, splice{Span: r.file.widen(span)})
	}
}

func (f *userFile) pastSeparators(at int) int {
	return len(f.text) - len(strings.TrimLeft(f.text[at:], separators))
}

func (f *userFile) widen(span syntax.Span) syntax.Span {
	next := f.pastSeparators(span.End)
	rest := f.text[next:]
	endsLine := lineBreak(rest) > 0 || rest == ""
	switch {
	case f.startsLine(span.Start) && endsLine:
		span = syntax.Span{Start: f.lineStart(span.Start), End: next + lineBreak(rest)}
		if strings.HasSuffix(f.text[:span.Start], "\n"+f.lineEnd) {
			span.End += lineBreak(f.text[span.End:])
		}
	case !f.startsLine(span.Start) && (endsLine || rest[0] == '}' || rest[0] == '/'):
		span.Start = len(strings.TrimRight(f.text[:span.Start], separators))
	default:
		span.End = next
	}
	return span
}

// lineBreak returns the size of the line break that the text starts with.
func lineBreak(text string) int {
	if rest, ok := strings.CutPrefix(strings.TrimPrefix(text, "\r"), "\n"); ok {
		return len(text) - len(rest)
	}
	return 0
}
