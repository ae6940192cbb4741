package forma

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/apple/pkl-go/pkl"
)

const (
	baseName = "formae"
	// schemasFolder holds the project's own packages, one in each folder.
	schemasFolder = "schemas"
	// packageHost only makes package names well-formed. Nothing is ever fetched from it.
	packageHost = "trueup.invalid/"
	// packageVersion is the same for every package, since a project has one copy of each.
	packageVersion = "@1.0.0"
)

//go:embed base/*.pkl
var embedded embed.FS

var packageName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]*$`)

// BasePackage returns the files of the package @formae.
func BasePackage() fs.FS {
	base, err := fs.Sub(embedded, "base")
	if err != nil {
		panic(err) // Only a malformed constant can fail.
	}
	return base
}

// packageFolders returns, by name, the folder of each package, relative to the root of the virtual tree.
func packageFolders(project fs.FS, builtIn map[string]fs.FS) map[string]string {
	folders := map[string]string{}
	// Without the folder there are no packages, and an import of one then says so.
	entries, _ := list(project, schemasFolder)
	for _, entry := range entries {
		if !entry.Type().IsRegular() && packageName.MatchString(entry.Name()) {
			folders[entry.Name()] = path.Join(projectFolder, schemasFolder, entry.Name())
		}
	}
	for name := range builtIn {
		folders[name] = path.Join(builtInFolder, name)
	}
	return folders
}

// dependencies lets the project and each package import every package. Local dependencies must form a tree, so the
// packages name each other as remote ones, which the lock file resolves to the same folders.
func dependencies(folders map[string]string) *pkl.ProjectDependencies {
	local, remote := map[string]*pkl.ProjectLocalDependency{}, map[string]*pkl.ProjectRemoteDependency{}
	for name, folder := range folders {
		uri := "package://" + packageHost + name + packageVersion
		remote[name] = &pkl.ProjectRemoteDependency{PackageUri: uri}
		local[name] = &pkl.ProjectLocalDependency{
			PackageUri:     uri,
			ProjectFileUri: rootURI + "/" + folder + "/PklProject",
			Dependencies:   &pkl.ProjectDependencies{RemoteDependencies: remote},
		}
	}
	return &pkl.ProjectDependencies{LocalDependencies: local}
}

// lockFile returns the PklProject.deps.json that goes with dependencies.
func lockFile(folders map[string]string) string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		entries = append(entries, fmt.Sprintf(`%q: {"type": "local", "uri": %q, "path": %q}`,
			"package://"+packageHost+name+"@1", packageURI+name+packageVersion, folders[name]))
	}
	return `{"schemaVersion": 1, "resolvedDependencies": {` + strings.Join(entries, ",") + `}}`
}
