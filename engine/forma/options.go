package forma

import (
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// readOptions fills in a resource's options. An address in DependsOn may still lack its stack.
func (d *declaration) readOptions(resource *model.Resource) {
	options := &resource.Options
	options.Protect, options.CreateBeforeDestroy = d.flag("protect"), d.flag("createBeforeDestroy")
	resource.Alias = d.alias(resource.Address)
	if resource.Adopt = d.text("adopt"); d.settings["adopt"] == model.String("") {
		d.faultf("adopt is empty: give the native id, or leave it out")
	}
	for _, value := range d.list("ignore") {
		text := d.plain("ignore", value)
		path, err := parsePath(resource.Schema, text)
		if err != nil {
			d.faultf("ignore %q: %v", text, err)
		}
		options.Ignore = append(options.Ignore, path)
	}
	for _, value := range d.list("$dependsOn") {
		if reference, ok := value.(model.Reference); ok {
			options.DependsOn = append(options.DependsOn, reference.Address)
		}
	}
}

// alias reads a former label or address. A label may hold slashes too, so only a type in the middle makes an address.
func (d *declaration) alias(current model.Address) model.Address {
	text := d.text("alias")
	if d.settings["alias"] == nil {
		return model.Address{}
	}
	former, err := model.ParseAddress(text)
	if err != nil || !strings.Contains(former.Type, "::") {
		former = model.Address{Stack: current.Stack, Type: current.Type, Label: text}
	}
	if err := checkLabel(former.Label); err != nil {
		d.faultf("alias %v", err)
	}
	if former.Type != current.Type {
		d.faultf("alias names a resource of type %s, and a type cannot change", former.Type)
	}
	if former == current {
		return model.Address{}
	}
	return former
}
