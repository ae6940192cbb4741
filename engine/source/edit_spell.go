package source

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/source/syntax"
)

// maxInlineBody is the length past which a new body gets a line for each member.
const maxInlineBody = 80

// drafter works out one way to edit one resource. After a fault its revision is of no use.
type drafter struct {
	revision
	run      *absorbing
	bindings bindings
	fault    error
}

func (d *drafter) fail(err error) {
	if d.fault == nil {
		d.fault = err
	}
}

var (
	errSecretValue = errors.New("its value is a secret, and no secret is written into code")
	errPlaceholder = errors.New("its text holds one of the characters U+FDD0 to U+FDD2, which stand for references in a forma")
)

func (d *drafter) qualified(module, name string) string {
	alias := d.file.alias(module)
	if clause := d.file.newImports[module]; clause != "" {
		d.imports = append(d.imports, clause)
	}
	return alias + "." + quoteName(name)
}

func (d *drafter) base(name string) string { return d.qualified("@formae/formae.pkl", name) }

func braces(members []string) string {
	line := strings.Join(members, "; ")
	switch {
	case line == "":
		return "{}"
	case len(line) <= maxInlineBody && !strings.Contains(line, "\n"):
		return "{ " + line + " }"
	}
	return block(members)
}

func block(members []string) string { return "{" + indented("\n"+strings.Join(members, "\n")) + "\n}" }

func indented(text string) string { return strings.ReplaceAll(text, "\n", "\n\t") }

// pklName returns the name that code has for what the plugin calls name.
func pklName(at model.Cursor, name string) string {
	if hint := at.Fields()[name]; hint != nil && hint.Name != "" {
		return hint.Name
	}
	return name
}

// memberKey returns what stands before the value of a property or an entry.
func memberKey(at model.Cursor, name string) string {
	isProperty := plainIdentifier.MatchString(name) && !isKeyword(name) && name != "default"
	if at.Kind != model.KindMap && (isProperty || at.Fields()[name] != nil) {
		return quoteName(pklName(at, name))
	}
	return "[" + quoteText(name) + "]"
}

// newMember writes a member that has no value to inherit.
func (d *drafter) newMember(at model.Cursor, name string, value model.Value) string {
	field := at.Field(name)
	if members, ok := d.membersOf(field, value); ok {
		inDynamic := at.Fields() == nil && at.Kind != model.KindMap && len(members) > 0
		if inDynamic || constructor(field, value) == "new " {
			return memberKey(at, name) + " " + braces(members)
		}
		return memberKey(at, name) + " = " + constructor(field, value) + braces(members)
	}
	return d.assignment(at, name, value)
}

// assignment writes a member that replaces whatever it would inherit.
func (d *drafter) assignment(at model.Cursor, name string, value model.Value) string {
	return memberKey(at, name) + " = " + d.expression(at.Field(name), value)
}

// constructor names a class only where the property's type does not.
func constructor(at model.Cursor, value model.Value) string {
	_, isList := value.(model.List)
	switch {
	case isList && (at.Element == nil || at.IsDocument()):
		return "new Listing "
	case !isList && at.Shape == "" && (at.Kind != model.KindMap || at.IsDocument()):
		return "new Dynamic "
	}
	return "new "
}

func (d *drafter) membersOf(at model.Cursor, value model.Value) (members []string, ok bool) {
	d.refuseSecret(at, value)
	switch v := value.(type) {
	case model.Object:
		for _, name := range v.Names() {
			members = append(members, d.newMember(at, name, v[name]))
		}
		return members, true
	case model.List:
		return each(v, func(element model.Value) string { return d.element(at, element) }), true
	}
	return nil, false
}

// element writes an element of a list. Where no type is declared, Pkl takes an object for a Dynamic.
func (d *drafter) element(list model.Cursor, value model.Value) string {
	if _, isObject := value.(model.Object); isObject && list.Element == nil {
		members, _ := d.membersOf(list.Elements(), value)
		return "new " + braces(members)
	}
	return d.expression(list.Elements(), value)
}

// classedElement names the element's class, for a list that may not know it.
func (d *drafter) classedElement(list model.Cursor, value model.Value) string {
	text := d.element(list, value)
	module, class, _ := strings.Cut(list.Elements().Shape, "#")
	if body, ok := strings.CutPrefix(text, "new {"); ok && class != "" && !strings.Contains(class, "|") {
		return "new " + d.qualified(module, class) + " {" + body
	}
	return text
}

func (d *drafter) expression(at model.Cursor, value model.Value) string {
	if members, ok := d.membersOf(at, value); ok {
		return constructor(at, value) + braces(members)
	}
	switch v := value.(type) {
	case nil:
		return "null"
	case model.Null:
		return d.base("explicitNull")
	case model.Bool:
		return strconv.FormatBool(bool(v))
	case model.Number:
		return v.Canonical()
	case model.String:
		return quoteText(d.plain(v))
	case model.SecretName:
		return d.base("secret") + "(" + quoteText(string(v)) + ")"
	case model.Reference:
		return d.reference(v)
	case model.Template:
		return `"` + strings.Join(each(v, d.interpolated), "") + `"`
	case model.Encoded:
		if v.Encoding == model.Base64 {
			return d.base("base64") + "(" + d.expression(at, v.Of) + ")"
		}
		return "new JsonRenderer {}.renderValue(" + d.expression(at, v.Of) + ").drop(1).dropLast(1)"
	}
	d.fail(errSecretValue)
	return ""
}

// refuseSecret keeps a secret that is written out in the code from being copied elsewhere, such as into guidance.
func (d *drafter) refuseSecret(at model.Cursor, value model.Value) {
	if at.Secret && value != nil && model.IsPlain(value) {
		d.fail(errSecretValue)
	}
}

// plain refuses text that the evaluator would take for a reference, however it was escaped.
func (d *drafter) plain(text model.String) string {
	if strings.ContainsAny(string(text), "\uFDD0\uFDD1\uFDD2") {
		d.fail(errPlaceholder)
	}
	return string(text)
}

func (d *drafter) interpolated(part model.Value) string {
	text := d.expression(untyped, part)
	if _, isText := part.(model.String); isText {
		return text[1 : len(text)-1]
	}
	return `\(` + text + ")"
}

// reference goes through the resource's name in the file, or else through an object that has just its address.
func (d *drafter) reference(to model.Reference) string {
	output := ".res.ref(" + quoteText(to.Property) + ")"
	module, class := Import(to.Address.Type)
	if resource := d.run.declared[to.Address]; resource != nil {
		module, class = resource.Schema.Module, resource.Schema.Class
		if hint := resource.Schema.Fields[to.Property]; hint != nil && hint.ReadOnly && hint.Name != "" {
			output = ".res." + quoteName(hint.Name)
		}
		sites := d.file.sitesLike(resource)
		if len(sites) == 1 && d.run.isOnlyOneIn(d.file, resource) && sites[0].member.Role == syntax.Property &&
			slices.Contains(d.file.root.Members, sites[0].member) {
			return sites[0].member.Key.Text + output
		}
	} else if added := d.run.added[to.Address]; added != nil {
		module, class = added.Module, added.Class
	}
	return fmt.Sprintf("new %s { label = %s; stack = %s }%s",
		d.qualified(module, class), quoteText(to.Address.Label), quoteText(to.Address.Stack), output)
}

var untyped = (&model.Schema{}).Root()
