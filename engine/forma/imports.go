package forma

import (
	"context"
	"regexp"
	"strconv"
	"strings"
)

// importGraph tells which modules two formae share. It is loaded only when a reference is in doubt.
type importGraph struct {
	tree    *tree
	session *session
	// imports and the rest go by import name, since a module has one URI as a file and another in its package.
	imports map[string][]string
	modules map[string]location
	reached map[string]map[string]bool
	makers  map[maker]bool
}

type maker struct {
	module string
	class  *class
}

func (g *importGraph) load(ctx context.Context) error {
	if g.imports != nil {
		return nil
	}
	uris := make([]string, len(g.tree.files))
	for i, name := range g.tree.files {
		uris[i] = strconv.Quote(fileURI(name))
	}
	graph, err := ask[map[string][]string](ctx, g.session, "imports(Set("+strings.Join(uris, ",")+"))")
	if err != nil {
		return err
	}
	g.imports, g.modules = map[string][]string{}, map[string]location{}
	g.reached, g.makers = map[string]map[string]bool{}, map[maker]bool{}
	for uri, imported := range graph {
		module := g.tree.find(uri)
		if module.tree == nil {
			continue
		}
		name := module.importName()
		g.modules[name] = module
		for _, other := range imported {
			g.imports[name] = append(g.imports[name], g.tree.find(other).importName())
		}
	}
	return nil
}

// reach returns a module and all that it imports, however indirectly.
func (g *importGraph) reach(module string) map[string]bool {
	if g.reached[module] == nil {
		seen := map[string]bool{}
		for queue := []string{module}; len(queue) > 0; queue = queue[1:] {
			if !seen[queue[0]] {
				seen[queue[0]] = true
				queue = append(queue, g.imports[queue[0]]...)
			}
		}
		g.reached[module] = seen
	}
	return g.reached[module]
}

// couldShare reports whether the referring file can get hold of a resource of the class that the other file lists:
// because it imports that file, or because both import a module that can make one.
func (g *importGraph) couldShare(referring, other string, c *class) bool {
	referring, other = location{name: referring}.importName(), location{name: other}.importName()
	ours, theirs := g.reach(referring), g.reach(other)
	if ours[other] {
		return true
	}
	for module := range ours {
		if module != referring && theirs[module] && g.canMake(maker{module, c}) {
			return true
		}
	}
	return false
}

// canMake reports whether a module can see a class and names it, other than to declare it. So a module of shared
// settings, and the schema itself, make nothing.
func (g *importGraph) canMake(m maker) bool {
	known, ok := g.makers[m]
	if !ok && g.reach(m.module)[g.tree.find(m.class.URI).importName()] {
		name := regexp.QuoteMeta(m.class.Name) + `\b`
		code := commentOrString.ReplaceAllString(g.modules[m.module].source(), " ")
		code = regexp.MustCompile(`\bclass\s+`+name).ReplaceAllString(code, " ")
		known = regexp.MustCompile(`\b` + name).MatchString(code)
		g.makers[m] = known
	}
	return known
}
