package source

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

// maxModuleSize is the evaluator's limit. A larger file is no module, and Python's pickles share the extension.
const maxModuleSize = 64 << 20

// importPattern matches comments and strings too, so that an import inside one is passed over.
var importPattern = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|""".*?"""|` +
	`\b(?:import|amends|extends)\s*\(?\s*#*"@([^"\n]+)"|"(?:[^"\\\n]|\\.)*"`)

// missingImports maps each module that the project imports from a package, and that is not under the schemas folder,
// to the first file that imports it.
func missingImports(project fs.FS) (map[string]string, error) {
	missing := map[string]string{}
	err := walkModules(project, func(name string) error {
		text, err := fs.ReadFile(project, name)
		for _, match := range importPattern.FindAllSubmatch(text, -1) {
			if module := string(match[1]); module != "" && missing[module] == "" {
				if _, err := fs.Stat(project, path.Join(schemasFolder, module)); errors.Is(err, fs.ErrNotExist) {
					missing[module] = name
				}
			}
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("looking for imports: %w", err)
	}
	return missing, nil
}

// walkModules visits the Pkl files of a project.
func walkModules(project fs.FS, visit func(name string) error) error {
	return fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if !strings.EqualFold(path.Ext(name), ".pkl") || !isModuleFile(project, name) {
			return nil
		}
		return visit(name)
	})
}

// isModuleFile is false for a link that leads nowhere or out of the project, which Pkl could not read either.
func isModuleFile(project fs.FS, name string) bool {
	info, err := fs.Stat(project, name)
	return err == nil && info.Mode().IsRegular() && info.Size() <= maxModuleSize
}
