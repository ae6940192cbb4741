package source

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/source/syntax"
)

// maxSites is how many objects with the same label are tried for one resource.
const maxSites = 3

// sitesOf returns the objects that may be a resource and no other, the likeliest first.
func (r *absorbing) sitesOf(f *userFile, resource *model.Resource) []site {
	sites := f.sitesLike(resource)
	if len(sites) == 0 {
		for _, module := range r.listings[f.name].ownModules(r.files) {
			sites = append(sites, module.sitesLike(resource)...)
		}
	}
	stacks := r.listings[f.name].stacksOf[namesake{resource.Address.Type, resource.Address.Label}]
	if len(sites) < len(stacks) {
		return nil
	}
	if len(sites) == len(stacks) {
		// Resources are mostly listed in the order in which they are written.
		at := slices.Index(stacks, resource.Address.Stack)
		sites = slices.Concat(sites[at:], sites[:at])
	}
	sites = slices.DeleteFunc(sites, func(s site) bool {
		stack, ok := literalProperty(s.Object, "stack")
		return ok && stack != resource.Address.Stack
	})
	return sites[:min(len(sites), maxSites)]
}

// sitesLike returns the objects with a resource's label and class or, failing that, a class that cannot be told.
func (f *userFile) sitesLike(resource *model.Resource) []site {
	var exact, possible []site
	for _, s := range f.sites[resource.Address.Label] {
		switch last := s.Head[len(s.Head)-1]; {
		case last.Identifier() == resource.Schema.Class:
			exact = append(exact, s)
		case len(s.Head) <= 2:
			possible = append(possible, s)
		}
	}
	if exact != nil {
		return exact
	}
	return possible
}

// ownModules returns the modules that nothing but this forma leads to. An edit to any other could change a forma that
// is not being evaluated, where no proof would see it.
func (l *listing) ownModules(u *userFiles) []*userFile {
	if l.modules != nil {
		return l.modules
	}
	l.modules = []*userFile{}
	own := map[string]bool{l.file: true}
	for grown := u.findImporters() == nil; grown; {
		grown = false
		for _, name := range slices.Sorted(maps.Keys(u.importers)) {
			if own[name] || slices.ContainsFunc(u.importers[name], func(importer string) bool { return !own[importer] }) {
				continue
			}
			own[name], grown = true, true
			if module, err := u.editable(name); err == nil {
				l.modules = append(l.modules, module)
			}
		}
	}
	return l.modules
}

func (u *userFiles) findImporters() error {
	if u.importers != nil {
		return nil
	}
	imports := map[string][]string{}
	err := walkModules(u.project, func(name string) error {
		if strings.HasPrefix(name, schemasFolder+"/") {
			return nil
		}
		data, err := fs.ReadFile(u.project, name)
		imports[name] = importedBy(&userFile{name: name, root: syntax.Parse(string(data))})
		return err
	})
	if err != nil {
		return err
	}
	u.importers = map[string][]string{}
	for importer, patterns := range imports {
		for _, pattern := range patterns {
			for name := range imports {
				// In Pkl ** also matches inside a name, as in **.pkl.
				if name == pattern || doublestar.MatchUnvalidated(strings.ReplaceAll(pattern, "**.", "**/*."), name) {
					u.importers[name] = append(u.importers[name], importer)
				}
			}
		}
	}
	return nil
}

// importedBy returns the paths and patterns of a file's import clauses, import expressions and parent.
func importedBy(f *userFile) []string {
	var modules []string
	expected := false
	f.root.Walk(func(n *syntax.Node) {
		if written, ok := n.Literal(); ok && expected {
			modules = append(modules, f.resolve(written))
		}
		expected = n.Text == "import" || n.Text == "amends" || n.Text == "extends" || expected && (n.Text == "*" || n.Text == "(")
	})
	return modules
}
