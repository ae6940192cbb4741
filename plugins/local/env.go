package local

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

const keyPattern = `[A-Za-z_][A-Za-z0-9_]*`

var (
	validKey      = regexp.MustCompile(`^` + keyPattern + `$`)
	needsNoQuotes = regexp.MustCompile(`^[A-Za-z0-9_./:@%+,-]+$`)
	escaper       = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\\`")
)

type variable struct{ key, value string }

// decodeEnv returns the variables in order of key. Of two lines with one key the later counts, as in a shell.
func decodeEnv(text string) (model.Value, error) {
	parsed, err := parseEnv(text)
	if err != nil {
		return nil, err
	}
	deciding := parsed.decidingLines()
	variables := make(model.List, 0, len(deciding))
	for _, key := range slices.Sorted(maps.Keys(deciding)) {
		variables = append(variables, model.Object{"Key": model.String(key), "Value": model.String(deciding[key].value)})
	}
	return variables, nil
}

// encodeEnv edits the current text so that it holds exactly the desired variables, and keeps every other byte.
func encodeEnv(desired model.Object, current string) (string, error) {
	variables, err := declaredVariables(desired)
	if err != nil {
		return "", err
	}
	parsed, err := parseEnv(current)
	if err != nil {
		return "", err
	}
	deciding := parsed.decidingLines()
	wanted := make(map[string]bool, len(variables))
	for _, v := range variables {
		wanted[v.key] = true
		line := deciding[v.key]
		if line == nil {
			line = parsed.add(v.key)
		} else if line.value == v.value {
			continue
		}
		line.written = strings.ReplaceAll(quote(v.value), "\n", line.newline)
	}
	parsed.lines = slices.DeleteFunc(parsed.lines, func(line *envLine) bool { return line.key != "" && !wanted[line.key] })
	return parsed.String(), nil
}

// quote writes a value so that a shell expands nothing in it. Single quotes come first because readers agree on
// them best, though not on a backslash inside them.
func quote(value string) string {
	switch {
	case needsNoQuotes.MatchString(value):
		return value
	case !strings.ContainsAny(value, `'\`):
		return "'" + value + "'"
	}
	return `"` + escaper.Replace(value) + `"`
}

// declaredVariables checks the variables, and leaves out those whose key is not known yet.
func declaredVariables(desired model.Object) ([]variable, error) {
	var elements model.List
	switch value := desired["Variables"].(type) {
	case model.List:
		elements = value
	case model.String, model.Number, model.Bool, model.Object:
		return nil, invalid("variables must be a list")
	}
	variables := make([]variable, 0, len(elements))
	seen := make(map[string]bool, len(elements))
	for index, element := range elements {
		v, err := declaredVariable(element)
		switch {
		case err != nil:
			return nil, fmt.Errorf("variable %d: %w", index+1, err)
		case seen[v.key]:
			return nil, invalid("variable %s is declared twice", v.key)
		case v.key != "":
			seen[v.key] = true
			variables = append(variables, v)
		}
	}
	return variables, nil
}

func declaredVariable(element model.Value) (variable, error) {
	fields, ok := element.(model.Object)
	if !ok && !model.IsPlain(element) {
		return variable{}, nil
	}
	key, hasKey, err := textOf(fields, "Key")
	if err != nil {
		return variable{}, err
	}
	value, hasValue, err := textOf(fields, "Value")
	switch {
	case err != nil:
		return variable{}, err
	case hasKey == absent || hasValue == absent:
		return variable{}, invalid("it needs a key and a value")
	case hasKey == known && !validKey.MatchString(key):
		return variable{}, invalid("key %q must be letters, digits and underscores, and not start with a digit", key)
	case strings.Contains(value, "\x00"):
		return variable{}, invalid("the value of %s holds a NUL character, which no environment can", key)
	}
	return variable{key: key, value: value}, nil
}
