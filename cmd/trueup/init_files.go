package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/forma"
	awsschema "github.com/trueup-iac/trueup/plugins/aws/schema"
	"github.com/trueup-iac/trueup/plugins/resource"
	"github.com/trueup-iac/trueup/templates"
)

const (
	starterFile = "main.pkl"
	pklProject  = "PklProject"
	ignoreFile  = ".gitignore"
)

var ignoresState = regexp.MustCompile(`(?m)^\x{FEFF}?(/|\*\*/)?\.trueup/?[ \r]*$`)

// newFiles adds files to a project, and never replaces one.
type newFiles struct {
	project              *os.Root
	written, kept, notes []string
}

func (n *newFiles) scaffold(ctx context.Context, scaffold templates.Scaffold) error {
	files, err := scaffold.Workflows()
	if err != nil {
		return err
	}
	formae, err := forma.Find(n.project.FS())
	if err != nil {
		return err
	}
	var types []string
	// An example beside real code would be created at the next merge.
	if n.kept = formae; len(formae) == 0 {
		if files[starterFile], err = scaffold.Forma(); err != nil {
			return err
		}
		if scaffold.LocalRoot == "" {
			types = []string{templates.StarterType}
		}
		if n.exists(starterFile) {
			n.notes = append(n.notes, starterFile+" is not a forma, so the project has none yet. Rename it and run `trueup init` again.")
		}
	}
	if err := generateProject(ctx, types, files); err != nil {
		return fmt.Errorf("making the Pkl project: %w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		// A lock file is right only for the project file that it was made with.
		if project, isLock := strings.CutSuffix(name, ".deps.json"); isLock && slices.Contains(n.kept, project) && !n.exists(name) {
			continue
		}
		if err := n.create(name, files[name]); err != nil {
			return fmt.Errorf("writing %s: %w", name, err)
		}
	}
	isSchema := func(name string) bool { return strings.HasPrefix(name, "schemas/") }
	if (len(formae) > 0 || slices.Contains(n.kept, pklProject)) && slices.ContainsFunc(n.written, isSchema) {
		n.notes = append(n.notes, "Part of a Pkl project was already here. Run `trueup schema` to complete it.")
	}
	return n.ignoreState()
}

// generateProject adds what `trueup schema` would write in an empty folder. In the project itself it would refresh
// the files that it had generated before.
func generateProject(ctx context.Context, types []string, files map[string]string) error {
	folder, err := os.MkdirTemp("", "trueup-init")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	empty, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer empty.Close()
	generator := newGenerator()
	generator.Describers = []resource.Describer{awsschema.NewDescriber(starterRegistry{})}
	generated, err := generator.Generate(ctx, empty, types)
	if err != nil {
		return err
	}
	for _, name := range generated.Written {
		text, err := empty.ReadFile(name)
		if err != nil {
			return err
		}
		files[name] = string(text)
	}
	return nil
}

// starterRegistry holds the one type that init knows without asking AWS.
type starterRegistry struct{}

func (starterRegistry) TypeNames(context.Context) ([]string, error) {
	return []string{templates.StarterType}, nil
}

func (starterRegistry) Schema(_ context.Context, typeName string) ([]byte, error) {
	if typeName != templates.StarterType {
		return nil, resource.Errorf(resource.NotFound, "%s is not built in", typeName)
	}
	return []byte(templates.StarterSchema), nil
}

func (n *newFiles) exists(name string) bool {
	_, err := n.project.Lstat(name)
	return err == nil
}

func (n *newFiles) create(name, text string) error {
	if err := n.project.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := n.project.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		n.kept = append(n.kept, name)
		return nil
	}
	if err != nil {
		return err
	}
	if err := n.finish(file, name, text); err != nil {
		// The next run would keep half a file.
		return errors.Join(err, n.project.Remove(name))
	}
	return nil
}

// ignoreState adds a line to .gitignore, in the file's own line endings.
func (n *newFiles) ignoreState() error {
	const entry = ".trueup/"
	if !n.exists(ignoreFile) {
		return n.create(ignoreFile, entry+"\n")
	}
	present, err := n.project.ReadFile(ignoreFile)
	if err != nil {
		return err
	}
	if ignoresState.Match(present) {
		n.kept = append(n.kept, ignoreFile)
		return nil
	}
	end := "\n"
	if strings.Contains(string(present), "\r\n") {
		end = "\r\n"
	}
	addition := entry + end
	if len(present) > 0 && present[len(present)-1] != '\n' {
		addition = end + addition
	}
	file, err := n.project.OpenFile(ignoreFile, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return n.finish(file, ignoreFile, addition)
}

func (n *newFiles) finish(file *os.File, name, text string) error {
	_, err := file.WriteString(text)
	if err = errors.Join(err, file.Close()); err == nil {
		n.written = append(n.written, name)
	}
	return err
}
