package local

import (
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trueup-iac/trueup/engine/model"
)

const (
	maxNameBytes = 255
	maxPathBytes = 4096
)

// declaredPath checks a resource's name and directory, and returns its path, or "" while either is pending.
func declaredPath(properties model.Object) (string, error) {
	name, hasName, err := textOf(properties, "Name")
	if err != nil {
		return "", err
	}
	directory, hasDirectory, err := textOf(properties, "Directory")
	if err != nil {
		return "", err
	}
	if hasName == secret || hasDirectory == secret {
		return "", invalid("name and directory cannot hold a secret, because the path is shown and recorded")
	}
	if hasName != pending {
		if fault := nameFault(name); fault != "" {
			return "", invalid("name %q %s", name, fault)
		}
	}
	if hasDirectory == known {
		// Reads return no directory for the root, so any spelling of it would differ for ever.
		if path.Clean(directory) == "." {
			return "", invalid("directory %q is the target's root: leave directory out", directory)
		}
		if err := checkPath("directory", directory); err != nil {
			return "", err
		}
	}
	if hasName == pending || hasDirectory == pending {
		return "", nil
	}
	id := path.Join(directory, name)
	return id, checkPath("path", id)
}

// checkPath accepts only the one spelling that reads give back.
func checkPath(what, text string) error {
	clean := path.Clean(text)
	switch {
	case len(text) > maxPathBytes:
		return invalid("%s is longer than the limit of %d bytes", what, maxPathBytes)
	case path.IsAbs(text):
		return invalid("%s %q must be a relative path", what, text)
	case clean == ".." || strings.HasPrefix(clean, "../"):
		return invalid("%s %q leads outside the root", what, text)
	case clean != text && clean != ".":
		return invalid("%s %q must be written %q", what, text, clean)
	}
	for name := range strings.SplitSeq(text, "/") {
		if fault := nameFault(name); fault != "" {
			return invalid("%s %q: %q %s", what, text, name, fault)
		}
	}
	return nil
}

// nameFault says why a path element is refused, or returns "".
func nameFault(name string) string {
	switch {
	case name == "" || name == "." || name == "..":
		return "does not name a file or a directory"
	case strings.Contains(name, "/"):
		return "must be one path element: put the rest in directory"
	case len(name) > maxNameBytes:
		return "is longer than the limit of 255 bytes"
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "must be UTF-8 text with no control characters"
	case isReserved(name):
		return "is reserved for git or trueup"
	}
	return ""
}

// isReserved ignores letter case and invisible characters, as some file systems do.
func isReserved(name string) bool {
	folded := strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
	return folded == ".git" || folded == ".trueup" || strings.HasPrefix(folded, scratchPrefix)
}
