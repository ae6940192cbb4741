package histories

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

const (
	codeFile  = "main.pkl"
	rulesFile = "trueup.pkl"

	rulesHeader = "amends \"@formae/rules.pkl\"\n"
	jobFollows  = `stacks { ["job"] { follows { "net" } } }`
	appWaits    = `stacks { ["app"] { waitsForApply = true } }`
	appFrozen   = `freeze { reason = "Release week"; stacks { "app" } }`
	faultyRules = `stacks {`
)

var (
	stacks = []string{"net", "app", "job"}

	declaration = regexp.MustCompile(`new mem\.Thing \{[^}]*\}`)
	assignment  = regexp.MustCompile(`(\w+) = "([^"]*)"`)
)

// stackOf relies on each label starting with its stack's name.
func stackOf(label string) string { return label[:len("net")] }

func (w *world) declare(label, more string) string {
	return fmt.Sprintf(`new mem.Thing { label = %q; stack = %q; name = %[1]q; zone = %[3]q; note = %q; size = %q%s }`,
		label, stackOf(label), w.fresh("v"), w.fresh("v"), w.fresh("v"), more)
}

func stackLine(name string, policy bool) string {
	return fmt.Sprintf(`new formae.Stack { label = %q; autoReconcile = %t }`, name, policy)
}

// firstCode has a secret, and a reference across stacks. Blank lines let git merge changes to different resources.
func (w *world) firstCode() string {
	entries := []string{
		`new formae.Target { label = "here"; config = new mem.Config { region = "north" } }`,
		"hub",
		w.declare("appedge", "; peer = hub.res.id"),
		w.declare("appdb", `; password = formae.secret("DB")`),
		w.declare("jobrunner", ""),
	}
	for _, name := range stacks {
		entries = append(entries, stackLine(name, w.chance(35)))
	}
	return fmt.Sprintf(`amends "@formae/forma.pkl"
import "@formae/formae.pkl"
import "@mem/mem.pkl"

local hub = %s

forma {
  %s
}
`, w.declare("nethub", ""), strings.Join(entries, "\n\n  // More\n\n  "))
}

// edit returns a random change to the files of a branch.
func (w *world) edit(ref string) fakegithub.Files {
	if w.chance(12) {
		rules := oneOf(w, "", "", jobFollows, jobFollows, appWaits, appFrozen, faultyRules)
		w.note("    rules: %s", rules)
		return fakegithub.Files{rulesFile: rulesHeader + rules + "\n// " + w.fresh("r") + "\n"}
	}
	code := w.repo.Files(ref)[codeFile]
	for range oneOf(w, 1, 1, 2, 3) {
		code = w.editOnce(code)
	}
	// An edit that comes to nothing still makes a commit.
	return fakegithub.Files{codeFile: code, w.fresh("notes/"): "\n"}
}

func (w *world) editOnce(code string) string {
	chosen := oneOf(w, declaration.FindAllString(code, -1)...)
	declared := parseThing(chosen)
	set := func(property, value string) string {
		w.note("    %s.%s: %s → %s", declared["Name"], property, declared[property], value)
		return strings.Replace(code, chosen, strings.Replace(chosen, `"`+declared[property]+`"`, `"`+value+`"`, 1), 1)
	}
	switch roll := w.random.IntN(100); {
	case roll < 15:
		label := w.fresh(oneOf(w, stacks...))
		w.note("    add %s", label)
		parts := strings.SplitAfter(code, "// More\n")
		return strings.Join(slices.Insert(parts, 1+w.random.IntN(len(parts)-1), "\n  "+w.declare(label, "")+"\n"), "")
	case roll < 27 && declared["Name"] != "nethub":
		w.note("    remove %s", declared["Name"])
		return strings.Replace(code, chosen, "", 1)
	case roll < 39:
		return set("Zone", w.fresh("v"))
	case roll < 44:
		name := oneOf(w, stacks...)
		had := strings.Contains(code, stackLine(name, true))
		w.note("    policy of %s: %t", name, !had)
		return strings.Replace(code, stackLine(name, had), stackLine(name, !had), 1)
	case roll < 56:
		// A value that comes back must not find its old approval waiting.
		if earlier := oneOf(w, w.heads...).things[declared["Name"]]; earlier != nil {
			return set("Note", earlier["Note"])
		}
	}
	return set(oneOf(w, "Note", "Note", "Size"), w.fresh("v"))
}

func parseThing(text string) thing {
	declared := thing{}
	for _, match := range assignment.FindAllStringSubmatch(text, -1) {
		declared[strings.ToUpper(match[1][:1])+match[1][1:]] = match[2]
	}
	return declared
}

// head is what the default branch has said from some time on.
type head struct {
	at          int64
	code, rules string
	things      map[string]thing
}

func (w *world) noteHead() {
	files := w.repo.Files(main)
	now := head{at: w.tick(), code: files[codeFile], rules: files[rulesFile], things: map[string]thing{}}
	for _, text := range declaration.FindAllString(now.code, -1) {
		declared := parseThing(text)
		now.things[declared["Name"]] = declared
	}
	w.heads, w.commits[w.repo.Head(main)] = append(w.heads, now), true
}

func (h head) has(rule string) bool { return strings.Contains(h.rules, rule+"\n") }
