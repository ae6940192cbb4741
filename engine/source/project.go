package source

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

const (
	projectFile = "PklProject"
	basePackage = "formae"
	// packageHost only makes package names well-formed. Nothing is ever fetched from it.
	packageHost    = "trueup.invalid/"
	packageVersion = "1.0.0"
)

// writeProjects makes each folder under schemas a Pkl package, and the project depend on them all. Editors and the
// stock pkl program need that; trueup does not. Pkl forbids a cycle, so a package that is not among the provided ones
// may import those alone.
func (r *run) writeProjects(provided []string) error {
	entries, err := fs.ReadDir(r.project.FS(), schemasFolder)
	if err != nil {
		return err
	}
	var all, own []string
	for _, entry := range entries {
		if entry.IsDir() && plainIdentifier.MatchString(strings.ReplaceAll(entry.Name(), "-", "_")) {
			all = append(all, entry.Name())
			if slices.Contains(provided, entry.Name()) {
				own = append(own, entry.Name())
			}
		}
	}
	// A lock file cannot be written for a package whose project is a person's: it may have any name and dependencies.
	lockable := true
	for _, name := range all {
		needs := own
		if name == basePackage {
			needs = nil
		} else if slices.Contains(own, name) {
			needs = []string{basePackage}
		}
		kept, err := r.writeProject(path.Join(schemasFolder, name), packageClause(name), "..", needs, true)
		if err != nil {
			return err
		}
		lockable = lockable && !kept
	}
	_, err = r.writeProject(".", "", schemasFolder, all, lockable)
	return err
}

func packageClause(name string) string {
	return fmt.Sprintf(`
package {
  name = "%[1]s"
  baseUri = "package://%[2]s%[1]s"
  version = "%[3]s"
  packageZipUrl = "https://%[2]s%[1]s.zip"
}
`, name, packageHost, packageVersion)
}

// writeProject writes a folder's project file and its lock file. The packages that it needs are in the folder from.
func (r *run) writeProject(folder, clause, from string, needs []string, lockable bool) (kept bool, err error) {
	file := path.Join(folder, projectFile)
	if kept, err = r.writeStamped(file, `amends "pkl:Project"`+"\n"+clause+dependencies(from, needs)); err != nil {
		return kept, err
	}
	switch {
	case kept:
		return true, r.adviseOn(file, from, needs)
	case !lockable:
		r.Notes = append(r.Notes, "For editors and `pkl eval`, run `pkl project resolve`: a package has a PklProject of its own.")
		return false, nil
	}
	return false, r.write(file+".deps.json", lockFile(from, needs))
}

// adviseOn notes the dependencies that a person's project file lacks.
func (r *run) adviseOn(file, from string, needs []string) error {
	text, _, err := r.read(file)
	lacking := slices.DeleteFunc(slices.Clone(needs), func(name string) bool {
		return strings.Contains(text, path.Join(from, name, projectFile))
	})
	if len(lacking) > 0 {
		r.Notes = append(r.Notes, file+" is your own, and is left as it is. For editors and `pkl eval`, add this to it "+
			"and run `pkl project resolve`:"+strings.TrimSuffix(dependencies(from, lacking), "\n"))
	}
	return err
}

func dependencies(from string, needs []string) string {
	if len(needs) == 0 {
		return ""
	}
	return "\ndependencies {\n" + strings.Join(each(needs, func(name string) string {
		return fmt.Sprintf("  [%s] = import(%s)\n", quoteText(name), quoteText(path.Join(from, name, projectFile)))
	}), "") + "}\n"
}

// lockFile saves a run of `pkl project resolve`.
func lockFile(from string, needs []string) string {
	entries := strings.Join(each(needs, func(name string) string {
		return fmt.Sprintf(`
    "package://%[1]s@1": {
      "type": "local",
      "uri": "projectpackage://%[1]s@%[2]s",
      "path": %[3]q
    }`, packageHost+name, packageVersion, path.Join(from, name))
	}), ",")
	if entries != "" {
		entries += "\n  "
	}
	return "{\n  \"schemaVersion\": 1,\n  \"resolvedDependencies\": {" + entries + "}\n}\n"
}
