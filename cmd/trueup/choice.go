package main

import (
	"fmt"
	"slices"
	"strings"
)

// choice is a flag that takes one of a few words, in any letter case.
type choice[T ~string] struct {
	value   *T
	allowed []T
}

// oneOf returns the flag that stores into value. The first word is the default.
func oneOf[T ~string](value *T, allowed ...T) choice[T] {
	*value = allowed[0]
	return choice[T]{value, allowed}
}

func (c choice[T]) String() string { return string(*c.value) }

func (c choice[T]) Type() string { return c.join("|") }

func (c choice[T]) Set(text string) error {
	word := T(strings.ToLower(strings.TrimSpace(text)))
	if !slices.Contains(c.allowed, word) {
		return fmt.Errorf("write %s", c.join(" or "))
	}
	*c.value = word
	return nil
}

func (c choice[T]) join(separator string) string {
	words := make([]string, len(c.allowed))
	for i, word := range c.allowed {
		words[i] = string(word)
	}
	return strings.Join(words, separator)
}
