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
)

const pklAdvice = "get the native build of Pkl 0.30.2 from https://github.com/apple/pkl/releases/tag/0.30.2 " +
	"(`make build` does), and put it beside trueup, on the PATH or in PKL_EXEC"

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
	var files []string
	var problems model.Problems
	err := fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() && (hidden || name == schemasFolder || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		// Editors leave dangling links with hidden names as locks.
		if entry.IsDir() || !strings.EqualFold(path.Ext(name), ".pkl") || hidden && !entry.Type().IsRegular() {
			return nil
		}
		switch found, err := holdsForma(project, name); {
		case err != nil:
			problems = append(problems, model.Problem{Position: model.Position{File: name}, Message: err.Error()})
		case found:
			files = append(files, name)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("looking for formae: %w", err)
	}
	return files, problems.Err()
}

// holdsForma looks at the header alone. Python's pickles share the extension, so a file that is not text or is very
// large is no fault unless it starts like a forma.
func holdsForma(project fs.FS, name string) (bool, error) {
	head, err := readUpTo(project, name, maxHeaderSize)
	if err != nil {
		return false, err
	}
	// Without its zero bytes a UTF-16 forma is found too, and evaluating it says how to save it.
	text := strings.ReplaceAll(string(head), "\x00", "")
	if !strings.Contains(text, templateImport) {
		return false, nil
	}
	var code strings.Builder
	for span := commentOrString.FindStringIndex(text); span != nil; span = commentOrString.FindStringIndex(text) {
		code.WriteString(text[:span[0]] + " ")
		if text[span[0]:span[1]] == templateImport {
			return formaClause.MatchString(strings.TrimSpace(code.String())), nil
		}
		text = text[span[1]:]
	}
	return false, nil
}
