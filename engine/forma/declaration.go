package forma

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trueup-iac/trueup/engine/model"
)

// declaration is one entry of a forma: a stack, a target or a resource.
type declaration struct {
	class *class
	// settings holds a stack's or target's properties, or a resource's options, under their Pkl names.
	settings   model.Object
	properties model.Object
	faults     []string
}

func (d *decoder) declarations() ([]declaration, error) {
	d.open()
	count := d.length()
	if count > maxEntries {
		return nil, errTooLarge
	}
	all := make([]declaration, 0, max(count, 0))
	for range count {
		d.open()
		next := declaration{class: d.classes[d.classKey()], settings: model.Object{}, properties: model.Object{}}
		if next.class == nil {
			return nil, errors.Join(d.err, errors.New("pkl returned an entry of a class that it did not describe"))
		}
		isResource := next.class.extends(resourceClass)
		for range d.length() {
			d.open()
			name := d.text()
			sent, isProperty := next.class.names[name]
			if d.verbatim = !isResource || !isProperty; d.verbatim {
				d.property(next.settings, name)
			} else {
				d.property(next.properties, sent)
			}
		}
		next.faults, d.faults = d.faults, nil
		all = append(all, next)
	}
	return all, d.err
}

// text returns a setting that the engine needs before anything is resolved.
func (d *declaration) text(name string) string { return d.plain(name, d.settings[name]) }

func (d *declaration) plain(name string, value model.Value) string {
	text, ok := value.(model.String)
	if !ok && value != nil {
		d.faultf("%s must be plain text, and cannot hold a reference or secret", name)
	}
	return string(text)
}

func (d *declaration) flag(name string) bool { return d.settings[name] == model.Bool(true) }

func (d *declaration) list(name string) model.List {
	list, _ := d.settings[name].(model.List)
	return list
}

func (d *declaration) faultf(format string, arguments ...any) {
	d.faults = append(d.faults, fmt.Sprintf(format, arguments...))
}

// label returns the label among the settings of this declaration, or of a stack or target inside it.
func (d *declaration) label(settings model.Object) string {
	label := d.plain("label", settings["label"])
	if _, isText := settings["label"].(model.String); isText {
		if err := checkLabel(label); err != nil {
			d.faultf("the label %.60q %v", label, err)
		}
	}
	return label
}

func checkLabel(label string) error {
	switch {
	case label == "":
		return errors.New("is empty")
	case strings.ContainsFunc(label, unicode.IsControl):
		return errors.New("holds a control character")
	case utf8.RuneCountInString(label) > maxLabelLength:
		return fmt.Errorf("is longer than the limit of %d characters", maxLabelLength)
	}
	return nil
}

func checkStackLabel(label string) error {
	if strings.Contains(label, "/") {
		return errors.New("holds a slash, which a stack's label cannot")
	}
	return checkLabel(label)
}

func (d *declaration) stack() model.Stack {
	name := d.label(d.settings)
	if err := checkStackLabel(name); err != nil && len(d.faults) == 0 {
		d.faultf("the label %.60q %v", name, err)
	}
	return model.Stack{Name: name, Description: d.text("description"), AutoReconcile: d.flag("autoReconcile")}
}

func (d *declaration) target(settings model.Object) *model.Target {
	config, _ := settings["config"].(model.Object)
	if model.Holds[model.Reference](config) {
		d.faultf("a target's config cannot refer to a resource")
	}
	return &model.Target{Label: d.label(settings), Plugin: d.plain("plugin", config["plugin"]), Config: config.With("plugin", nil)}
}
