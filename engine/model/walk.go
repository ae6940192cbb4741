package model

import (
	"maps"
	"slices"
)

// Walk calls visit for every value that is not a container, inside expressions too, in no fixed order.
func Walk(value Value, visit func(Value)) {
	Contains(value, func(leaf Value) bool {
		visit(leaf)
		return false
	})
}

// Contains reports whether match holds for any value that Walk would visit.
func Contains(value Value, match func(Value) bool) bool {
	switch v := value.(type) {
	case nil:
		return false
	case Object:
		for _, field := range v {
			if Contains(field, match) {
				return true
			}
		}
		return false
	case List:
		return slices.ContainsFunc(v, func(element Value) bool { return Contains(element, match) })
	case Template:
		return Contains(List(v), match)
	case Encoded:
		return Contains(v.Of, match)
	}
	return match(value)
}

// Holds reports whether the value holds a T at any depth.
func Holds[T Value](value Value) bool {
	return Contains(value, func(leaf Value) bool {
		_, ok := leaf.(T)
		return ok
	})
}

// Rewrite returns the value with every T at any depth replaced. Parts that hold no T are shared, not copied.
func Rewrite[T Value](value Value, replace func(T) Value) Value {
	replaced, _ := replaceIn(value, replace)
	return replaced
}

// RewriteIn is Rewrite for an object.
func RewriteIn[T Value](object Object, replace func(T) Value) Object {
	replaced, _ := Rewrite(object, replace).(Object)
	return replaced
}

func replaceIn[T Value](value Value, replace func(T) Value) (Value, bool) {
	switch v := value.(type) {
	case T:
		return replace(v), true
	case Object:
		var changed Object
		for name, field := range v {
			if replaced, ok := replaceIn(field, replace); ok {
				if changed == nil {
					changed = maps.Clone(v)
				}
				changed[name] = replaced
			}
		}
		if changed != nil {
			return changed, true
		}
	case List:
		if changed := replaceElements(v, replace); changed != nil {
			return List(changed), true
		}
	case Template:
		if changed := replaceElements(v, replace); changed != nil {
			return Template(changed), true
		}
	case Encoded:
		if replaced, ok := replaceIn(v.Of, replace); ok {
			return Encoded{Encoding: v.Encoding, Of: replaced}, true
		}
	}
	return value, false
}

func replaceElements[T Value](elements []Value, replace func(T) Value) []Value {
	var changed []Value
	for i, element := range elements {
		if replaced, ok := replaceIn(element, replace); ok {
			if changed == nil {
				changed = slices.Clone(elements)
			}
			changed[i] = replaced
		}
	}
	return changed
}
