// Package local is the built-in plugin. It manages real directories and files below one root folder, on Linux and
// macOS.
package local

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

//go:embed pkl
var embedded embed.FS

// Package returns the Pkl package @local, with fs.pkl at its root.
func Package() fs.FS {
	files, _ := fs.Sub(embedded, "pkl") // Sub refuses only a malformed path.
	return files
}

// Plugin serves the Local::FS types. It is a resource.Plugin and a resource.Previewer.
type Plugin struct {
	root     string
	pageSize int
}

// New returns the plugin. It reads and writes nothing outside root, which must exist by the time a target is opened.
func New(root string) *Plugin {
	// Each page reads the whole directory, so pages are large.
	return &Plugin{root: root, pageSize: 10_000}
}

// Namespace returns "Local".
func (*Plugin) Namespace() string { return "Local" }

// Locate leaves out the plugin's own root, which differs from one checkout to the next.
func (*Plugin) Locate(config model.Object) (model.Location, error) {
	folder, err := targetFolder(config)
	if err != nil {
		return nil, err
	}
	return model.Location{"root": folder}, nil
}

// Open changes nothing on disk. A missing root is an error, or a mistyped one would show every resource as deleted.
func (p *Plugin) Open(_ context.Context, config model.Object, access resource.Access) (resource.Client, error) {
	folder, err := targetFolder(config)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(p.root)
	if err != nil {
		return nil, withCode(fmt.Errorf("opening --local-root: %w", err))
	}
	return &client{tree: tree{root: root, folder: folder}, access: access, pageSize: p.pageSize}, nil
}

// Preview checks every value that is known, and returns Path once the name and the directory are.
func (*Plugin) Preview(resourceType string, desired model.Object) (model.Object, error) {
	kind, err := kindOf(resourceType)
	if err != nil {
		return nil, err
	}
	id, err := declaredPath(desired)
	if err != nil {
		return nil, err
	}
	if kind.isFile() {
		if _, err := kind.compose(desired, file{}); err != nil {
			return nil, err
		}
	}
	if id == "" {
		return model.Object{}, nil
	}
	return model.Object{"Path": model.String(id)}, nil
}

// targetFolder returns the target's root as a clean path from the plugin's root.
func targetFolder(config model.Object) (string, error) {
	root, presence, err := textOf(config, "root")
	if err != nil {
		return "", err
	}
	if presence == pending || presence == secret {
		return "", invalid("root must be plain text, not a reference or a secret")
	}
	folder := path.Clean(root)
	if folder == "." {
		return folder, nil
	}
	return folder, checkPath("root", folder)
}
