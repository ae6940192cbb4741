package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trueup-iac/trueup/engine/model"
)

// applyLine holds the arguments, quoted for a shell, that point an apply at the state and files of this run.
type applyLine []string

func newApplyLine(flags *pflag.FlagSet, files []string) applyLine {
	var words applyLine
	for _, name := range []string{"state", "keeper", "repository", "local-root"} {
		// A base64key URL is the key itself.
		if flag := flags.Lookup(name); flag != nil && flag.Changed && !strings.Contains(strings.ToLower(flag.Value.String()), "base64key:") {
			words = append(words, "--"+name, shellWord(flag.Value.String()))
		}
	}
	if slices.ContainsFunc(files, func(file string) bool { return strings.HasPrefix(file, "-") }) {
		words = append(words, "--")
	}
	return append(words, mapped(files, shellWord)...)
}

// deciding returns the command that makes one decision.
func (a applyLine) deciding(decision model.Decision, selector string) string {
	return strings.Join(append([]string{"trueup apply", selection{decision, selector}.String()}, a...), " ")
}

var needsNoQuotes = regexp.MustCompile(`^[\w@%+:,./-]+$`)

func shellWord(text string) string {
	if needsNoQuotes.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
