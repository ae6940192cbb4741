package local

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/trueup-iac/trueup/engine/model"
)

// maxFileBytes bounds what is read and written, since a file's text is also kept in state.
const maxFileBytes = 16 << 20

var errTooLarge = fmt.Errorf("is larger than the limit of %d MiB", maxFileBytes>>20)

// kind is what sets one resource type apart from the others.
type kind struct {
	fileType fs.FileMode
	// lists says whether List offers a name as this type. It offers each file as one type only.
	lists func(name string) bool

	// The rest is for files. encode keeps what it can of the current text, and treats a pending value as empty.
	defaultMode permissions
	property    string
	encode      func(desired model.Object, current string) (string, error)
	decode      func(text string) (model.Value, error)
}

var kinds = map[string]*kind{
	"Local::FS::Directory": {
		fileType: fs.ModeDir,
		lists:    func(string) bool { return true },
	},
	"Local::FS::File": {
		lists:       func(name string) bool { return !isEnvName(name) },
		defaultMode: 0o644,
		property:    "Content",
		encode: func(desired model.Object, _ string) (string, error) {
			content, _, err := textOf(desired, "Content")
			return content, err
		},
		decode: func(text string) (model.Value, error) { return model.String(text), nil },
	},
	"Local::FS::EnvFile": {
		lists:       isEnvName,
		defaultMode: 0o600,
		property:    "Variables",
		encode:      encodeEnv,
		decode:      decodeEnv,
	},
}

func kindOf(resourceType string) (*kind, error) {
	if kind, ok := kinds[resourceType]; ok {
		return kind, nil
	}
	return nil, invalid("the local plugin has no type %q", resourceType)
}

func isEnvName(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ".env") || strings.HasPrefix(name, ".env.")
}

func (k *kind) isFile() bool { return k.fileType.IsRegular() }

// compose returns the file that the properties ask for. For a new file, current is the zero file.
func (k *kind) compose(desired model.Object, current file) (file, error) {
	mode, err := declaredMode(desired, k.defaultMode, current.mode)
	if err != nil {
		return file{}, err
	}
	text, err := k.encode(desired, current.text)
	if err != nil {
		return file{}, err
	}
	if len(text) > maxFileBytes {
		return file{}, invalid("the file %w", errTooLarge)
	}
	return file{text: text, mode: mode, owner: current.owner}, nil
}

// describe returns a resource's properties. For a directory, contents is the zero file.
func (k *kind) describe(id string, contents file) (model.Object, error) {
	properties := model.Object{"Path": model.String(id), "Name": model.String(path.Base(id))}
	if directory := path.Dir(id); directory != "." {
		properties["Directory"] = model.String(directory)
	}
	if !k.isFile() {
		return properties, nil
	}
	if !utf8.ValidString(contents.text) {
		return nil, fmt.Errorf("%q is not UTF-8 text: save it as UTF-8, or move it away", id)
	}
	value, err := k.decode(contents.text)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", id, err)
	}
	properties[k.property] = value
	properties["Mode"] = model.String(contents.mode.String())
	return properties, nil
}
