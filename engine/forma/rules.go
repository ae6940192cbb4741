package forma

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/rules"
)

const rulesImport = `"@formae/rules.pkl"`

// rulesCache holds what each text of rules came to. Rules can read nothing else, so the text decides the result.
type rulesCache struct {
	mutex   sync.Mutex
	results map[rules.Source]*rulesResult
}

type rulesResult struct {
	// turn is held while evaluating, so that callers with the same text wait for one evaluation.
	turn  chan struct{}
	known bool
	rules rules.Rules
	fault error
}

func (c *rulesCache) entry(source rules.Source) *rulesResult {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.results[source] == nil {
		if c.results == nil || len(c.results) >= maxCachedRules {
			c.results = map[rules.Source]*rulesResult{}
		}
		c.results[source] = &rulesResult{turn: make(chan struct{}, 1)}
	}
	return c.results[source]
}

// Rules returns a project's rules, which callers share and must not change. Without trueup.pkl they are the defaults,
// and Pkl is not started. Faults come back as model.Problems, beside rules that have at most their Source.
func (e *Evaluator) Rules(ctx context.Context, project fs.FS) (rules.Rules, error) {
	source, err := readRules(project)
	if source.Name == "" || err != nil {
		return rules.Rules{Source: source}, err
	}
	result := e.rules.entry(source)
	select {
	case result.turn <- struct{}{}:
		defer func() { <-result.turn }()
	case <-ctx.Done():
		return rules.Rules{}, context.Cause(ctx)
	}
	if !result.known {
		result.rules = rules.Rules{Source: source}
		result.fault = e.run(ctx, loneFile{project, source.Name}, []string{source.Name}, func(ctx context.Context, run *evaluation) error {
			run.current = source.Name
			found, err := run.rules(ctx, source)
			if err == nil {
				result.rules = found
			}
			// A spent limit may be the machine's doing, and is not a problem yet.
			_, inCode := errors.AsType[model.Problems](err)
			result.known = err == nil || inCode
			return err
		})
	}
	return result.rules, result.fault
}

// EvaluateUnder returns what the formae that some rules select declare together, and their names.
func (e *Evaluator) EvaluateUnder(ctx context.Context, project fs.FS, ruled rules.Rules) (*model.Forma, []string, error) {
	files, strays, err := findUnder(project, ruled)
	if err != nil {
		return nil, nil, err
	}
	declared, err := e.Evaluate(ctx, project, files)
	if err != nil {
		return nil, nil, err
	}
	declared.Warnings = slices.Concat(declared.Warnings, strays, ruled.IdleGlobs(files))
	return declared, files, nil
}

func readRules(project fs.FS) (rules.Source, error) {
	entries, err := fs.ReadDir(project, ".")
	if err != nil {
		return rules.Source{}, fmt.Errorf("looking for %s: %w", rules.FileName, err)
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !rules.IsFile(entry.Name()) })
	if len(entries) == 0 {
		return rules.Source{}, nil
	}
	source := rules.Source{Name: entries[0].Name()}
	info, err := entries[0].Info()
	switch {
	case err != nil:
		return source, err
	case len(entries) > 1:
		err = fmt.Errorf("%s differs from this file only in letter case: keep one of them", entries[1].Name())
	case !info.Mode().IsRegular():
		err = errors.New("the rules must be a plain file, not a link or a folder")
	case info.Size() > maxRulesSize:
		err = fmt.Errorf("the rules are larger than the limit of %d KiB", maxRulesSize>>10)
	default:
		source.Text, err = readSource(project, source.Name)
	}
	if err != nil {
		return source, model.Problems{{Position: source.Find(""), Message: err.Error()}}
	}
	return source, nil
}

func (e *evaluation) rules(ctx context.Context, source rules.Source) (rules.Rules, error) {
	found, err := ask[*rules.Rules](ctx, e.session, "rules()")
	err = e.explain(err)
	if problems, inCode := errors.AsType[model.Problems](err); inCode {
		if problems[0].Position.File == "" {
			problems[0].Position = source.Find("")
		}
		if strings.Contains(problems[0].Message, fs.ErrNotExist.Error()) {
			problems[0].Advice = "The rules stand alone: they can import and read no other file of the repository."
		}
	}
	switch {
	case err != nil:
		return rules.Rules{}, err
	case found == nil:
		return rules.Rules{}, model.Problems{{
			Position: source.Find("amends"), Message: "this file is for trueup's rules, and holds none",
			Advice: "Start it with: amends " + rulesImport + ". A forma needs another name.",
		}}
	}
	found.Source = source
	return *found, found.Validate()
}

// loneFile hides all of a project but one file, so that whoever guards that file guards the rules.
type loneFile struct {
	project fs.FS
	name    string
}

func (l loneFile) Open(name string) (fs.File, error) {
	if name != l.name {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return l.project.Open(name)
}
