package source

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/source/syntax"
)

// override is a predicate that amends one resource of a forma, or a filter that leaves one out.
type override struct {
	// stack is empty if the condition names none.
	class, label, stack string
	// member is nil for a filter.
	member *syntax.Member
	span   syntax.Span
}

// conditionShape matches the tokens of a condition, with a quotation mark for each string.
var conditionShape = regexp.MustCompile(`^\w+ is \S+ \. (\S+) && \w+ \. label == "(?: && \w+ \. stack == "| && \( == ")?$`)

func parseCondition(nodes []*syntax.Node) (o override, ok bool) {
	var literals []string
	shape := conditionShape.FindStringSubmatch(strings.Join(each(nodes, func(n *syntax.Node) string {
		if text, isLiteral := n.Literal(); isLiteral {
			literals = append(literals, text)
			return `"`
		}
		return n.Identifier()
	}), " "))
	if shape == nil || len(literals) == 0 {
		return o, false
	}
	return override{class: shape[1], label: literals[0], stack: strings.Join(literals[1:], "")}, true
}

func (f *userFile) findOverrides() {
	f.overrides = map[string][]override{}
	if f.forma == nil {
		return
	}
	note := func(condition []*syntax.Node, member *syntax.Member, span syntax.Span) {
		if o, ok := parseCondition(condition); ok {
			o.member, o.span = member, span
			f.overrides[o.label] = append(f.overrides[o.label], o)
		}
	}
	object := f.forma.Object()
	for _, body := range object.Bodies {
		for _, m := range body.Members {
			if m.Role == syntax.Predicate && m.Amends() {
				note(m.Key.Children, m, m.Span)
			}
		}
	}
	for i, call := range object.Tail {
		if lambda := call.Children; i > 1 && object.Tail[i-1].Text == "filter" && len(lambda) == 4 && lambda[2].Text == "!" {
			note(lambda[3].Children, nil, syntax.Span{Start: object.Tail[i-2].Start, End: call.End})
		}
	}
}

func (o override) matches(resource *model.Resource) bool {
	return o.label == resource.Address.Label && o.class == resource.Schema.Class && (o.stack == "" || o.stack == resource.Address.Stack)
}

// overrideOf returns the last predicate that amends a resource and none of its namesakes, or nil.
func (r *absorbing) overrideOf(f *userFile, resource *model.Resource) *syntax.Member {
	for _, o := range slices.Backward(f.overrides[resource.Address.Label]) {
		if o.member != nil && o.matches(resource) && (o.stack != "" || r.isOnlyOneIn(f, resource)) {
			return o.member
		}
	}
	return nil
}

// stackTest is how a condition tells a resource from its namesakes in other stacks.
type stackTest int

const (
	noStack stackTest = iota
	stackByLabel
	// stackInAnyForm also works where `stack` is a Stack object, or is left to the file.
	stackInAnyForm
)

func (d *drafter) condition(subject string, resource *model.Resource, test stackTest) string {
	class, stack := d.qualified(resource.Schema.Module, resource.Schema.Class), quoteText(resource.Address.Stack)
	text := fmt.Sprintf("%s is %s && %[1]s.label == %[3]s", subject, class, quoteText(resource.Address.Label))
	switch test {
	case stackByLabel:
		return fmt.Sprintf("%s && %s.stack == %s", text, subject, stack)
	case stackInAnyForm:
		return fmt.Sprintf("%s && (if (%s.stack is String?) %[2]s.stack ?? %[3]s else %[2]s.stack.label) == %[3]s", text, subject, stack)
	}
	return text
}

// override writes or updates the resource's override. The properties in whole are written out, not amended.
func (d *drafter) override(t *task, test stackTest, whole []string) {
	at, existing := t.Schema.Root(), d.run.overrideOf(d.file, t.resource)
	var object syntax.Object
	if existing != nil {
		object = existing.Object()
	}
	members := namedMembers(object)
	names := slices.Concat(changedNames(at, t.Before, t.After), whole)
	slices.Sort(names)
	var added []string
	for _, name := range slices.Compact(names) {
		m, inherited := members[pklName(at, name)], t.Before[name]
		span, noted := d.file.withNote(m)
		if noted {
			inherited = d.run.beneath[t.Address].Lookup(name)
		}
		isWhole := slices.Contains(whole, name)
		text := func() string {
			note := " " + noteOn(at.Field(name), inherited, t.After[name])
			if isWhole {
				return d.assignment(at, name, t.After[name]) + note
			}
			return d.amendment(at, name, inherited, t.After[name]) + note
		}
		switch {
		case m == nil:
			added = append(added, text())
		case !noted && !isWhole:
			d.editValue(m, true, at.Field(name), t.Before[name], t.After[name])
		case !isWhole && isUnchanged(at.Field(name), inherited, t.After[name]):
			d.removals = append(d.removals, span)
			delete(members, pklName(at, name))
		default:
			d.replace(span, text())
		}
	}
	switch {
	case existing == nil:
		d.overrides = append(d.overrides, "[["+d.condition("this", t.resource, test)+"]] "+block(added))
	case len(members)+len(added) == 0:
		d.removals = append(d.removals, existing.Span)
	default:
		for _, text := range added {
			d.appendTo(object, text)
		}
	}
}

// placeInForma puts new resources into the forma's first block, new overrides into a block chained after the last, and
// filters after that.
func (r *revision) placeInForma() {
	if r.file.forma == nil {
		if len(r.members)+len(r.overrides)+len(r.filters) > 0 {
			r.replace(point(len(r.file.text)), "\nforma = (super.forma)"+r.chained(r.members, false)+"\n")
		}
		return
	}
	forma, object := r.file.forma, r.file.forma.Object()
	whole := forma.ValueSpan()
	isFiltered := len(object.Tail) > 3 && object.Tail[1].Text == "toList" && object.Tail[len(object.Tail)-2].Text == "toListing"
	if len(object.Bodies) == 0 || len(object.Tail) > 0 && !isFiltered {
		if len(r.members)+len(r.overrides)+len(r.filters) > 0 {
			r.replace(point(whole.Start), "(")
			r.replace(point(whole.End), ")"+r.chained(r.members, false))
		}
		return
	}
	for _, text := range r.members {
		r.insertions = append(r.insertions, insertion{body: object.Bodies[0], text: text})
	}
	r.joinOverrides(object.Bodies)
	if len(r.filters) > 0 && forma.Amends() {
		r.replace(point(whole.Start), "= (super.forma) ")
	}
	r.replace(point(object.Bodies[len(object.Bodies)-1].End), r.chained(nil, isFiltered))
	if isFiltered {
		for _, filter := range r.filters {
			r.splices = append(r.splices, splice{point(object.Tail[len(object.Tail)-4].End), r.file.fit("\n\t"+filter, "")})
		}
	}
}

// joinOverrides adds to the last block if it holds overrides alone, and drops it if none is left. Any other predicate
// might match the same resource, which Pkl takes for a second definition.
func (r *revision) joinOverrides(bodies []*syntax.Node) {
	last, removed, kept := bodies[len(bodies)-1], r.removedStarts(), 0
	if len(bodies) == 1 {
		return
	}
	for _, m := range last.Members {
		if _, isOverride := parseCondition(m.Key.Children); !isOverride {
			return
		}
		if !removed[m.Start] {
			kept++
		}
	}
	if kept+len(r.overrides) == 0 && len(last.Members) > 0 {
		r.splices = append(r.splices, splice{Span: syntax.Span{Start: bodies[len(bodies)-2].End, End: last.End}})
	}
	for _, text := range r.overrides {
		r.insertions = append(r.insertions, insertion{body: last, text: text})
	}
	r.overrides = nil
}

func (r *revision) chained(members []string, isFiltered bool) string {
	text := ""
	if members = slices.Concat(r.overrides, members); len(members) > 0 {
		text = " " + block(members)
	}
	if len(r.filters) > 0 && !isFiltered {
		text += indented(".toList()\n" + strings.Join(r.filters, "\n") + "\n.toListing()")
	}
	return text
}
