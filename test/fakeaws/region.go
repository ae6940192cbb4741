package fakeaws

import (
	"fmt"
	"slices"
	"strings"
)

type location struct{ account, name string }

// region holds one account's resources and requests in one region.
type region struct {
	location
	server    *Server
	resources map[string]map[string]*resource
	// mentions indexes resources by the values through which they can use another.
	mentions map[mention]map[*resource]bool
	listings map[string][]string

	requests      []*request
	byToken       map[string]*request
	byClientToken map[string]*request
}

type resource struct {
	kind   *Type
	id     string
	serial int
	// model includes write-only values, but neither system tags nor attached children.
	model       Properties
	missedReads int
	running     *request
}

// mention is a value in a resource's properties. With no property it stands for the value anywhere.
type mention struct{ property, value string }

func (s *Server) region(at location) *region {
	if s.regions[at] == nil {
		s.regions[at] = &region{
			location:      at,
			server:        s,
			resources:     map[string]map[string]*resource{},
			mentions:      map[mention]map[*resource]bool{},
			listings:      map[string][]string{},
			byToken:       map[string]*request{},
			byClientToken: map[string]*request{},
		}
	}
	return s.regions[at]
}

func (t *Type) identify(model Properties) string {
	var parts []string
	for _, path := range t.PrimaryIdentifier {
		for _, value := range path.Values(model) {
			parts = append(parts, fmt.Sprint(value))
		}
	}
	return strings.Join(parts, "|")
}

// find takes an identifier as its parts joined with |, or as a JSON object.
func (g *region) find(t *Type, identifier string) *resource {
	var keys Properties
	if decode(identifier, &keys) == nil && keys != nil {
		identifier = t.identify(keys)
	}
	return g.resources[t.TypeName][identifier]
}

func (g *region) store(r *resource, model Properties) {
	g.remove(r)
	r.model = model
	if g.resources[r.kind.TypeName] == nil {
		g.resources[r.kind.TypeName] = map[string]*resource{}
	}
	g.resources[r.kind.TypeName][r.id] = r
	for _, m := range r.mentions() {
		if g.mentions[m] == nil {
			g.mentions[m] = map[*resource]bool{}
		}
		g.mentions[m][r] = true
	}
}

func (g *region) remove(r *resource) {
	for _, m := range r.mentions() {
		delete(g.mentions[m], r)
	}
	delete(g.resources[r.kind.TypeName], r.id)
}

func (r *resource) mentions() []mention {
	t := r.kind
	var found []mention
	t.rewrite(&t.Shape, nil, r.model, func(_ *Shape, path Path, value any) any {
		text, isText := value.(string)
		if !isText || path[0] == t.TagProperty() || t.ReadOnlyProperties.Cover(path) {
			return value
		}
		found = append(found, mention{value: text})
		if ownName := len(t.PrimaryIdentifier) == 1 && text == r.id; !ownName {
			found = append(found, mention{strings.TrimSuffix(path[0], "s"), text})
		}
		return value
	})
	return found
}

// user returns a resource that names r. What the cloud assigned is unique and counts anywhere.
// A chosen name, which others may share, counts only in a property that is named after r's type.
func (g *region) user(r *resource) *resource {
	var names []mention
	for _, suffix := range []string{"", "Name", "Id", "Identifier"} {
		names = append(names, mention{r.kind.noun() + suffix, r.id})
	}
	for _, path := range r.kind.ReadOnlyProperties {
		for _, value := range path.Values(r.model) {
			if value == r.assignedID() || value == g.arn(r) {
				names = append(names, mention{value: fmt.Sprint(value)})
			}
		}
	}
	for _, name := range names {
		for other := range g.mentions[name] {
			if other != r {
				return other
			}
		}
	}
	return nil
}

// mentioning returns the resources of a type that hold a value in a property, oldest first.
func (g *region) mentioning(typeName string, m mention) []*resource {
	var found []*resource
	for r := range g.mentions[m] {
		if r.kind.TypeName == typeName {
			found = append(found, r)
		}
	}
	slices.SortFunc(found, func(a, b *resource) int { return a.serial - b.serial })
	return found
}
