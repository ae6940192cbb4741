package forma

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/rules"
)

const pklAdvice = "get the native build of Pkl 0.30.2 from https://github.com/apple/pkl/releases/tag/0.30.2 " +
	"(`make build` does, and so does a release's `install-pkl`), and put it beside trueup, on the PATH or in PKL_EXEC"

// FindPkl returns the pkl program: the one that PKL_EXEC names, the one beside this executable, or the one on the PATH.
func FindPkl() (string, error) {
	if named := os.Getenv("PKL_EXEC"); named != "" {
		program, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("PKL_EXEC names no program: %w: %s", err, pklAdvice)
		}
		return program, nil
	}
	if self, err := os.Executable(); err == nil {
		if program, err := exec.LookPath(filepath.Join(filepath.Dir(self), "pkl")); err == nil {
			return program, nil
		}
	}
	program, err := exec.LookPath("pkl")
	if err != nil {
		return "", errors.New("the pkl program is missing: " + pklAdvice)
	}
	return program, nil
}

var (
	// commentOrString finds both at once, since each may hold what opens the other.
	commentOrString = regexp.MustCompile(`(?s)//[^\n]*|\A#![^\n]*|/\*.*?(?:\*/|\z)|""".*?(?:"""|\z)|"(?:[^"\\\n]|\\.)*"`)
	formaClause     = regexp.MustCompile(`\b(?:amends|extends)\s*#*$`)
)

const templateImport = `"@formae/forma.pkl"`

// Find returns the formae of a project, in order: the .pkl files that amend or extend @formae/forma.pkl. It skips
// schemas/, node_modules and folders whose name starts with a dot.
func Find(project fs.FS) ([]string, error) {
	files, _, err := findUnder(project, rules.Rules{})
	return files, err
}

// findUnder is Find among the files that some rules select, and reads no others. It also warns of rules that are
// in the wrong place, which would otherwise guard nothing in silence.
func findUnder(project fs.FS, ruled rules.Rules) (files []string, strays []model.Warning, err error) {
	var problems model.Problems
	var meter readMeter
	err = fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() && (hidden || name == schemasFolder || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		// Editors leave dangling links with hidden names as locks.
		if entry.IsDir() || !strings.EqualFold(path.Ext(name), ".pkl") || hidden && !entry.Type().IsRegular() || !ruled.Selects(name) {
			return nil
		}
		head, err := readUpTo(project, name, maxHeaderSize)
		if err := meter.add(len(head)); err != nil {
			problems = append(problems, model.Problem{
				Position: model.Position{File: name}, Message: err.Error(),
				Advice: "Narrow the search for formae with `files` in " + rules.FileName + ".",
			})
			return fs.SkipAll
		}
		switch template := templateOf(head); {
		case err != nil:
			problems = append(problems, model.Problem{Position: model.Position{File: name}, Message: err.Error()})
		case template == templateImport:
			files = append(files, name)
		case template == rulesImport:
			strays = append(strays, model.Warning{
				Message: fmt.Sprintf("The rules in %s are ignored: only %s at the root counts.", name, rules.FileName),
			})
		}
		return nil
	})
	if err != nil {
		return nil, nil, fmt.Errorf("looking for formae: %w", err)
	}
	return files, strays, problems.Err()
}

// templateOf returns templateImport or rulesImport if a file amends or extends that, from its header alone. Python's
// pickles share the extension, so a file that is not text or is very large is no fault unless it starts like a forma.
func templateOf(head []byte) string {
	// Without its zero bytes a UTF-16 forma is found too, and evaluating it says how to save it.
	text := strings.ReplaceAll(string(head), "\x00", "")
	if !strings.Contains(text, templateImport) && !strings.Contains(text, rulesImport) {
		return ""
	}
	var code strings.Builder
	for span := commentOrString.FindStringIndex(text); span != nil; span = commentOrString.FindStringIndex(text) {
		code.WriteString(text[:span[0]] + " ")
		if found := text[span[0]:span[1]]; found == templateImport || found == rulesImport {
			if formaClause.MatchString(strings.TrimSpace(code.String())) {
				return found
			}
			break
		}
		text = text[span[1]:]
	}
	return ""
}
