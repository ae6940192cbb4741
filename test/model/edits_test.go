package model_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
)

const (
	secretName = model.SecretName("TOKEN")
	mostItems  = 7
)

// author writes commits. Its names and values never repeat, so that each says where it came from.
type author struct {
	random *rand.Rand
	serial int
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (a *author) oneIn(n int) bool { return a.random.IntN(n) == 0 }

func (a *author) fresh(prefix string) string {
	a.serial++
	return fmt.Sprint(prefix, a.serial)
}

func (a *author) value(prefix string) model.Value { return model.String(a.fresh(prefix)) }

func (a *author) first() commit {
	c := commit{number: 1, stacks: []string{"a", "b", "c"}[:2+a.random.IntN(2)]}
	if a.oneIn(2) {
		a.add(&c, node)
		c.items[0].precious, c.items[0].protect = true, a.oneIn(2)
	}
	for range 2 + a.random.IntN(2) {
		a.add(&c, nil)
	}
	return c
}

// edit returns a copy of a commit with a few changes, and says what they are.
func (a *author) edit(c commit) (commit, []string) {
	c.items = slices.Clone(c.items)
	var said []string
	for range 1 + a.random.IntN(3) {
		if len(c.items) < 2 || len(c.items) < mostItems && a.oneIn(5) {
			said = append(said, a.add(&c, nil))
			continue
		}
		i := a.random.IntN(len(c.items))
		who := c.items[i].who
		said = append(said, who+" "+pick(a.random, a.update, a.update, a.replace, a.replace, a.point, a.point, a.rename, a.drop)(&c, i))
	}
	return c, said
}

func (a *author) add(c *commit, schema *model.Schema) string {
	if schema == nil {
		schema = pick(a.random, node, node, node, node, role, grant, grant, generator)
	}
	parent, hasParent := a.before(c, len(c.items), func(it item) bool { return it.schema == role })
	if schema == grant && !hasParent {
		schema = role
	}
	who := a.fresh("w")
	it := item{
		who: who, schema: schema, address: model.Address{Stack: pick(a.random, c.stacks...), Type: schema.Type, Label: who},
		values: model.Object{"Who": model.String(who), "Zone": a.value("z"), "Note": a.value("n")},
	}
	switch schema {
	case generator:
		it.values = model.Object{"Length": model.Int(24)}
	case role:
		it.values["Name"] = model.String("role-" + who)
	case grant:
		if it.values["Owner"] = parent.values["Name"]; a.oneIn(2) {
			it.pointers = map[string]pointer{"Owner": {parent.who, "Name"}}
		}
	case node:
		it.createFirst = a.oneIn(2)
	}
	c.items = append(c.items, it)
	said := fmt.Sprintf("add %s (create first: %t)", it.address, it.createFirst)
	if schema == node {
		said += " " + a.point(c, len(c.items)-1)
	}
	return said
}

// before picks among the items that the one at an index may refer to.
func (a *author) before(c *commit, index int, fits func(item) bool) (item, bool) {
	fitting := slices.DeleteFunc(slices.Clone(c.items[:index]), func(it item) bool { return !fits(it) })
	if len(fitting) == 0 {
		return item{}, false
	}
	return pick(a.random, fitting...), true
}

func (it *item) set(name string, value model.Value) string {
	it.values, it.pointers = it.values.With(name, value), maps.Clone(it.pointers)
	delete(it.pointers, name)
	return name + "=" + model.Display(value)
}

func (a *author) update(c *commit, i int) string {
	switch it := &c.items[i]; {
	case it.schema == generator:
		return it.set("RotationKey", a.value("k"))
	case it.values["Size"] != nil && a.oneIn(3):
		return it.set("Size", nil)
	default:
		return it.set(pick(a.random, "Note", "Size"), a.value("n"))
	}
}

func (a *author) replace(c *commit, i int) string {
	switch it := &c.items[i]; {
	case it.precious:
		it.protect = !it.protect
		return fmt.Sprint("protect=", it.protect)
	case it.schema == generator:
		return a.update(c, i)
	default:
		return it.set("Zone", a.value("z"))
	}
}

// point makes a node refer to something, or stop. The cloud refuses to delete what Holds names.
func (a *author) point(c *commit, i int) string {
	it := &c.items[i]
	if it.schema != node {
		return a.update(c, i)
	}
	name, property := pick(a.random, "Link", "Link", "Echo", "Holds", "Zone", "Password"), "Id"
	to, found := a.before(c, i, func(other item) bool {
		if name == "Password" {
			return other.schema == generator
		}
		return other.schema == node && (name != "Holds" || other.createFirst)
	})
	switch {
	case name == "Password" && !found:
		return it.set(name, secretName)
	case !found:
		return a.update(c, i)
	case name != "Zone" && it.pointers[name] != pointer{}:
		return it.set(name, nil)
	case name == "Password":
		property = "Value"
	case name == "Echo":
		property = "Note"
	}
	pointers := map[string]pointer{}
	maps.Copy(pointers, it.pointers)
	pointers[name] = pointer{to.who, property}
	it.pointers = pointers
	return fmt.Sprintf("%s->%s.%s", name, to.who, property)
}

func (a *author) rename(c *commit, i int) string {
	it := &c.items[i]
	was := it.address
	switch {
	case it.precious && !it.alias.IsZero():
		// An alias reaches back one rename only, and a second could leave a protected resource undeclared.
		return a.update(c, i)
	case it.precious:
		it.address = c.movedAddress(*it)
	case a.oneIn(2):
		it.address.Label = a.fresh(it.who + "-")
	default:
		it.address.Stack = c.stacks[(slices.Index(c.stacks, was.Stack)+1)%len(c.stacks)]
	}
	it.alias = was
	return "moves to " + it.address.String()
}

// movedAddress is the one other address that a precious item can have.
func (c commit) movedAddress(it item) model.Address {
	return model.Address{Stack: c.stacks[0], Type: it.address.Type, Label: it.who + "-moved"}
}

func (a *author) drop(c *commit, i int) string {
	if c.items[i].precious {
		return a.replace(c, i)
	}
	*c = c.without(c.items[i])
	return "dropped"
}

// without returns the commit less an item, its children and the references to it.
func (c commit) without(gone item) commit {
	c.items = slices.DeleteFunc(slices.Clone(c.items), func(it item) bool {
		return it.who == gone.who || gone.schema == role && it.values["Owner"] == gone.values["Name"]
	})
	for i := range c.items {
		c.items[i].pointers = maps.Clone(c.items[i].pointers)
		maps.DeleteFunc(c.items[i].pointers, func(_ string, to pointer) bool { return to.who == gone.who })
	}
	return c
}
