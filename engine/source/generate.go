package source

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

const schemasFolder = "schemas"

// Generator writes schemas into a project.
type Generator struct {
	Describers []resource.Describer
	// BuiltIn holds the embedded packages by name, the base package among them. They are copied for editors.
	BuiltIn map[string]fs.FS
}

// Generated says what a run did.
type Generated struct {
	// Types lists the types that were asked for or found missing.
	Types []string
	// Written lists the files that were made or changed.
	Written []string
	// Notes says which files were left alone, and what a person has to do about that.
	Notes []string
}

// run is one call of Generate.
type run struct {
	Generated
	project *os.Root
	// catalogs goes by the name of the package.
	catalogs map[string]*catalog
	// modules holds the text of each module, by its path from the schemas folder.
	modules  map[string]string
	problems model.Problems
}

// Generate writes the schemas of the named types or, with none, of those that the project imports and lacks. It
// writes nothing unless every type could be described, and it replaces only its own unedited files.
func (g Generator) Generate(ctx context.Context, project *os.Root, typeNames []string) (*Generated, error) {
	r := &run{project: project, catalogs: map[string]*catalog{}, modules: map[string]string{}}
	for _, describer := range g.Describers {
		r.catalogs[packageName(describer.Package())] = &catalog{Describer: describer}
	}
	var err error
	if len(typeNames) == 0 {
		err = r.addImported(ctx)
	} else {
		err = r.addNamed(ctx, typeNames)
	}
	if err != nil {
		return nil, err
	}
	if err := r.problems.Err(); err != nil {
		return nil, err
	}
	for name, files := range g.BuiltIn {
		if err := r.addCopy(name, files); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.modules)) {
		file := path.Join(schemasFolder, name)
		kept, err := r.writeStamped(file, r.modules[name])
		if err != nil {
			return nil, err
		}
		if kept {
			r.Notes = append(r.Notes, file+" was written or edited by hand, and is left as it is. Delete it to have it generated.")
		}
	}
	slices.Sort(r.Types)
	r.Types = slices.Compact(r.Types)
	return &r.Generated, r.writeProjects(slices.AppendSeq(slices.Collect(maps.Keys(g.BuiltIn)), maps.Keys(r.catalogs)))
}

func (r *run) addNamed(ctx context.Context, typeNames []string) error {
	for _, written := range typeNames {
		written = strings.TrimSpace(written)
		namespace, _, _ := strings.Cut(strings.ToLower(written), "::")
		c := r.catalogs[namespace]
		if c == nil {
			known := each(slices.Sorted(maps.Keys(r.catalogs)), func(name string) string {
				return r.catalogs[name].Package().Namespace + "::Service::Name"
			})
			r.problems = append(r.problems, model.Problem{
				Message: fmt.Sprintf("no schema can be generated for %q: write a type like %s", written, strings.Join(known, " or ")),
			})
			continue
		}
		r.addPackage(c)
		described, err := c.byName(ctx, written)
		if err := r.addType(described, err, ""); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) addImported(ctx context.Context) error {
	missing, err := missingImports(r.project.FS())
	if err != nil {
		return err
	}
	for _, module := range slices.Sorted(maps.Keys(missing)) {
		name, _, _ := strings.Cut(module, "/")
		if c := r.catalogs[name]; c != nil && r.addPackage(c) != module {
			described, err := c.byModule(ctx, module)
			if err := r.addType(described, err, missing[module]); err != nil {
				return err
			}
		}
	}
	return nil
}

// addPackage adds the module with a package's settings, and returns its path.
func (r *run) addPackage(c *catalog) string {
	file, text := packageModule(c.Package())
	r.modules[file] = text
	return file
}

// addType takes the answer for one type. It collects a fault of that type, and returns one that would hit them all.
func (r *run) addType(described *resource.Type, err error, importer string) error {
	if code := resource.CodeOf(err); code == resource.NotFound || code == resource.Invalid {
		r.problems = append(r.problems, model.Problem{Position: model.Position{File: importer}, Message: err.Error()})
		return nil
	}
	if err != nil {
		return err
	}
	r.Types = append(r.Types, described.Name)
	maps.Copy(r.modules, typeModules(described))
	return nil
}

func (r *run) addCopy(name string, files fs.FS) error {
	return fs.WalkDir(files, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(files, file)
		r.modules[path.Join(name, file)] = string(text)
		return err
	})
}
