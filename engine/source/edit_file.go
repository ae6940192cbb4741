package source

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/source/syntax"
)

// userFile is one of a project's modules, as it was before any edit.
type userFile struct {
	name, text string
	root       *syntax.Node
	// lineEnd and indentUnit are what new text follows.
	lineEnd, indentUnit string
	// aliases names modules by the path that Schema.Module has. newImports has the clauses of those not yet imported.
	aliases, newImports map[string]string
	names               scope
	// sites holds the objects with a literal label, and mentions the elements that are just a name.
	sites    map[string][]site
	mentions map[string][]*syntax.Member
	// forma is nil in a module that does not set it.
	forma     *syntax.Member
	overrides map[string][]override
}

// site is an object that may be a resource.
type site struct {
	file   *userFile
	member *syntax.Member
	syntax.Object
}

func parseUserFile(name, text string) *userFile {
	f := &userFile{
		name: name, text: text, root: syntax.Parse(text), lineEnd: "\n",
		aliases: map[string]string{}, newImports: map[string]string{}, names: newScope(keywords),
		sites: map[string][]site{}, mentions: map[string][]*syntax.Member{},
	}
	if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "\r") {
		f.lineEnd = "\r\n"
	}
	for _, m := range f.root.Members {
		if name, ok := m.Name(); ok {
			f.names[name] = true
			if name == "forma" && !m.Local && len(m.Value) > 0 {
				f.forma = m
			}
		} else if m.Role == syntax.Clause && m.Key.Text == "import" && len(m.Value) > 0 {
			f.noteImport(m)
		}
	}
	f.root.Walk(f.index)
	f.indentUnit = cmp.Or(f.indentUnit, "  ")
	f.findOverrides()
	return f
}

func (f *userFile) index(body *syntax.Node) {
	for _, m := range body.Members {
		if f.indentUnit == "" && body != f.root && f.startsLine(m.Start) {
			f.indentUnit = strings.TrimPrefix(f.indentAt(m.Start), f.indentAt(body.Start))
		}
		if m.Role == syntax.Element && len(m.Value) == 1 && m.Value[0].Kind == syntax.Name {
			f.mentions[m.Value[0].Identifier()] = append(f.mentions[m.Value[0].Identifier()], m)
		}
		if object := m.Object(); len(object.Head) > 0 && len(object.Tail) == 0 {
			if label, ok := literalProperty(object, "label"); ok {
				f.sites[label] = append(f.sites[label], site{f, m, object})
			}
		}
	}
}

// namedMembers returns the last definition of each name.
func namedMembers(object syntax.Object) map[string]*syntax.Member {
	named := map[string]*syntax.Member{}
	for _, body := range object.Bodies {
		for _, m := range body.Members {
			if name, ok := m.Name(); ok && !m.Local && len(m.Value) > 0 {
				named[name] = m
			}
		}
	}
	return named
}

func literalProperty(object syntax.Object, name string) (string, bool) {
	if m := namedMembers(object)[name]; m != nil {
		return m.Literal()
	}
	return "", false
}

func (f *userFile) noteImport(clause *syntax.Member) {
	written, _ := clause.Value[0].Literal()
	alias := moduleName(written)
	if len(clause.Value) > 1 {
		alias = clause.Value[len(clause.Value)-1].Identifier()
	}
	f.aliases[f.resolve(written)], f.names[alias] = quoteName(alias), true
}

func moduleName(module string) string { return strings.TrimSuffix(path.Base(module), path.Ext(module)) }

// resolve returns the module that the file means by an import.
func (f *userFile) resolve(written string) string {
	if strings.HasPrefix(written, "@") {
		return written
	}
	return path.Join(path.Dir(f.name), written)
}

// alias returns the file's name for a module, and picks a free one for a module that it does not import.
func (f *userFile) alias(module string) string {
	if f.aliases[module] == "" {
		written, name := module, moduleName(module)
		if !strings.HasPrefix(module, "@") {
			relative, _ := filepath.Rel(path.Dir(f.name), module) // Both start at the project's root.
			written = filepath.ToSlash(relative)
		}
		alias := f.names.claim(name, name+"Module")
		f.aliases[module], f.newImports[module] = quoteName(alias), "import "+quoteText(written)
		if alias != name {
			f.newImports[module] += " as " + quoteName(alias)
		}
	}
	return f.aliases[module]
}

func (f *userFile) source(span syntax.Span) string { return f.text[span.Start:span.End] }

func (f *userFile) lineStart(at int) int { return strings.LastIndexByte(f.text[:at], '\n') + 1 }

func (f *userFile) indentAt(at int) string {
	line := f.text[f.lineStart(at):at]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (f *userFile) startsLine(at int) bool {
	return strings.HasSuffix(strings.TrimRight(f.text[:at], " \t"), "\n")
}

// userFiles reads and parses each file once.
type userFiles struct {
	project fs.FS
	parsed  map[string]*userFile
	// importers is nil until it is needed.
	importers map[string][]string
}

func newUserFiles(project fs.FS) *userFiles {
	return &userFiles{project: project, parsed: map[string]*userFile{}}
}

// editable returns a file that may be edited.
func (u *userFiles) editable(name string) (*userFile, error) {
	if f := u.parsed[name]; f != nil {
		return f, nil
	}
	parts := strings.Split(name, "/")
	if strings.EqualFold(parts[0], schemasFolder) {
		return nil, fmt.Errorf("%s is among the schemas, which are never edited", name)
	}
	for i := range parts {
		if info, err := fs.Lstat(u.project, path.Join(parts[:i+1]...)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return nil, fmt.Errorf("%s is reached through a symbolic link, so others may share it", name)
		}
	}
	data, err := fs.ReadFile(u.project, name)
	if err != nil {
		return nil, err
	}
	u.parsed[name] = parseUserFile(name, string(data))
	return u.parsed[name], nil
}

// clauses returns the module's name, parent and imports.
func (f *userFile) clauses() []*syntax.Member {
	return slices.DeleteFunc(slices.Clone(f.root.Members), func(m *syntax.Member) bool { return m.Role != syntax.Clause })
}
