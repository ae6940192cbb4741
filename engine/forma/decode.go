package forma

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/trueup-iac/trueup/engine/model"
)

// The codes that open a value or a member in Pkl's binary encoding.
const (
	codeObject   = 0x01
	codeMap      = 0x02
	codeMapping  = 0x03
	codeList     = 0x04
	codeListing  = 0x05
	codeSet      = 0x06
	codeDuration = 0x07
	codeDataSize = 0x08
	codeBytes    = 0x0F
	codeElement  = 0x12

	dynamicClass = "pkl:base Dynamic"
)

// decoder reads Pkl's binary encoding straight into model values. A fault in the user's values is noted and reading
// goes on; after an error in the encoding every read gives a zero value.
type decoder struct {
	input   *msgpack.Decoder
	err     error
	classes classes
	// metUnknownClass is set by a value whose class was not described.
	metUnknownClass bool
	// verbatim keeps the Pkl names of a class's properties.
	verbatim bool
	path     model.Path
	faults   []string
	// values counts those of all files so far.
	values int
}

func newDecoder(data []byte, known classes) *decoder {
	return &decoder{input: msgpack.NewDecoder(bytes.NewReader(data)), classes: known}
}

func read[T any](d *decoder, decode func() (T, error)) (value T) {
	if d.err == nil {
		value, d.err = decode()
	}
	return value
}

// count notes the size of a collection before room is made for it.
func (d *decoder) count(size int) int {
	if d.values += size; d.values > maxValues {
		d.err = cmp.Or(d.err, errTooManyValues)
		return 0
	}
	return size
}

func (d *decoder) length() int  { return read(d, d.input.DecodeArrayLen) }
func (d *decoder) text() string { return read(d, d.input.DecodeString) }

// open starts a value or a member, and returns its code and how many slots follow.
func (d *decoder) open() (code, slots int) {
	slots = d.length() - 1
	return read(d, d.input.DecodeInt), slots
}

func (d *decoder) skip(count int) {
	for ; count > 0 && d.err == nil; count-- {
		d.err = d.input.Skip()
	}
}

func (d *decoder) fault(message string) {
	const shownSteps = 8
	if len(d.faults) >= maxFaults {
		return
	}
	if len(d.path) > 0 {
		message = d.path[:min(len(d.path), shownSteps)].String() + ": " + message
	}
	d.faults = append(d.faults, message)
}

// valueAt reads the value that lies one step down. It is nil for a null.
func (d *decoder) valueAt(step model.Step) model.Value {
	d.path = append(d.path, step)
	value := d.value()
	d.path = d.path[:len(d.path)-1]
	return value
}

func (d *decoder) value() model.Value {
	switch code := read(d, d.input.PeekCode); {
	case code == msgpcode.Nil:
		d.skip(1)
		return nil
	case len(d.path) > maxNesting:
		d.fault(fmt.Sprintf("values are nested deeper than the limit of %d", maxNesting))
		d.skip(1)
		return nil
	case msgpcode.IsString(code):
		text := d.text()
		if len(text) > maxTextSize {
			d.fault(fmt.Sprintf("the text is larger than the limit of %d MiB", maxTextSize>>20))
			return nil
		}
		value, err := parseText(text)
		if err != nil {
			d.fault(err.Error())
		}
		return value
	case code == msgpcode.True || code == msgpcode.False:
		return model.Bool(read(d, d.input.DecodeBool))
	case code == msgpcode.Double || code == msgpcode.Float:
		number := read(d, d.input.DecodeFloat64)
		if math.IsNaN(number) || math.IsInf(number, 0) {
			d.fault("a number must be finite")
		}
		return model.Number(strconv.FormatFloat(number, 'f', -1, 64))
	case msgpcode.IsFixedArray(code):
		return d.composite()
	default:
		return model.Int(read(d, d.input.DecodeInt64))
	}
}

func (d *decoder) composite() model.Value {
	code, slots := d.open()
	switch code {
	case codeObject:
		return d.object(d.classKey())
	case codeMap, codeMapping:
		size := d.count(read(d, d.input.DecodeMapLen))
		object := make(model.Object, size)
		for range size {
			d.entry(object)
		}
		return object
	case codeList, codeListing, codeSet:
		size := d.count(d.length())
		list := make(model.List, 0, size)
		for range size {
			list = d.element(list)
		}
		return list
	case codeDuration, codeDataSize:
		d.fault(`a Duration or DataSize has no one form: write a number, as in 5.min.toUnit("s").value`)
	case codeBytes:
		d.fault("Bytes cannot be sent: write text, as with .base64")
	default:
		d.fault("only text, numbers, Booleans, lists and objects can be sent")
	}
	d.skip(slots)
	return nil
}

func (d *decoder) classKey() string {
	name := d.text()
	return d.text() + " " + name
}

func (d *decoder) element(list model.List) model.List {
	if value := d.valueAt(model.Step{Position: len(list) + 1}); value != nil {
		return append(list, value)
	}
	return list
}

func (d *decoder) entry(object model.Object) {
	faults := len(d.faults)
	key, ok := model.ScalarText(d.value())
	if !ok && len(d.faults) == faults {
		d.fault("a key must be plain text or a number, and cannot hold a reference or secret")
	}
	if object[key] != nil && ok {
		d.fault(fmt.Sprintf("the key %q is there twice", key))
	}
	d.property(object, key)
}

func (d *decoder) property(object model.Object, name string) {
	if value := d.valueAt(model.Step{Field: name}); value != nil {
		object[name] = value
	}
}

func (d *decoder) object(key string) model.Value {
	if key == dynamicClass || d.verbatim {
		return d.dynamic()
	}
	c := d.classes[key]
	if c != nil && !c.extends(resourceClass) {
		object := model.Object{}
		for range d.count(d.length()) {
			d.open()
			d.property(object, c.names[d.text()])
		}
		return object
	}
	if c == nil {
		d.metUnknownClass = true
		d.fault(fmt.Sprintf("an object of class %s cannot be sent", key[strings.LastIndexByte(key, ' ')+1:]))
	} else {
		d.fault("a resource cannot be a value: refer to one of its properties through res")
	}
	d.skip(1)
	return nil
}

// dynamic reads an object whose names pass as they are. One with elements alone is a list.
func (d *decoder) dynamic() model.Value {
	object := model.Object{}
	var list model.List
	for range d.count(d.length()) {
		if code, _ := d.open(); code == codeElement {
			d.skip(1)
			list = d.element(slices.Grow(list, 1))
		} else {
			d.entry(object)
		}
	}
	if list == nil {
		return object
	}
	if len(object) > 0 {
		d.fault("an object cannot have both elements and named values")
	}
	return list
}
