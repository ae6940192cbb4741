package schema

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// trait is something that the schema or a correction says of one path.
type trait uint

const (
	createOnly trait = 1 << iota
	mayReplace
	writeOnly
	readOnly
	anyCase
	tagList
	secret
	notSecret
	unordered
)

// marks is the tree of the paths that have traits.
type marks struct {
	traits trait
	// index is the field that keys a list's elements.
	index string
	below map[string]*marks
}

// caseTransform matches a transform that does nothing but change the case of a property.
var caseTransform = regexp.MustCompile(`^\$(?:lower|upper)case\([\w.]+\)(?: *\$OR *\$(?:lower|upper)case\([\w.]+\))*$`)

func marksOf(d *document, fix correction) *marks {
	root := &marks{}
	for t, pointers := range map[trait][]string{
		createOnly: d.CreateOnlyProperties, mayReplace: d.ConditionalCreateOnlyProperties,
		writeOnly: d.WriteOnlyProperties, readOnly: d.ReadOnlyProperties, tagList: {d.Tagging.TagProperty},
		secret: fix.secret, notSecret: fix.notSecret, unordered: fix.unordered,
	} {
		for _, pointer := range pointers {
			root.reach(pointer).traits |= t
		}
	}
	for pointer, transform := range d.PropertyTransform {
		if caseTransform.MatchString(strings.TrimSpace(transform)) {
			root.reach(pointer).traits |= anyCase
		}
	}
	for pointer, index := range fix.keyed {
		root.reach(pointer).index = index
	}
	return root
}

func (m *marks) reach(pointer string) *marks {
	for _, step := range pathOf(pointer) {
		if m.below == nil {
			m.below = map[string]*marks{}
		}
		if m.below[step] == nil {
			m.below[step] = &marks{}
		}
		m = m.below[step]
	}
	return m
}

func (m *marks) at(name string) *marks {
	if below := m.below[name]; below != nil {
		return below
	}
	return &marks{}
}

func (m *marks) has(t trait) bool { return m.traits&t != 0 }

func (m *marks) hasBelow(t trait) bool {
	for _, below := range m.below {
		if below.has(t) || below.hasBelow(t) {
			return true
		}
	}
	return false
}

// signature is the same for two places whose fields have the same traits, and which can therefore share a class.
func (m *marks) signature() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(m.below)) {
		below := m.below[name]
		fmt.Fprintf(&text, "%q %d %q{%s}", name, below.traits, below.index, below.signature())
	}
	return text.String()
}
