package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

// parallelism is far above the number of cores because calls mostly wait for fsync. The file system commits all
// that wait together, and so does the state log.
const parallelism = 128

// namedEntries is how many of a directory's entries an error names.
const namedEntries = 10

type client struct {
	tree     tree
	access   resource.Access
	pageSize int
}

// entry is a resource's place in its open parent directory.
type entry struct {
	kind   *kind
	parent folder
	id     string
	name   string
}

func (c *client) Parallelism() int { return parallelism }

func (c *client) Close() error { return c.tree.root.Close() }

func (c *client) Read(ctx context.Context, request *resource.ReadRequest) (*resource.Result, error) {
	return c.visit(ctx, resource.ReadAccess, request.Schema, request.NativeID, entry.read)
}

func (c *client) Update(ctx context.Context, request *resource.UpdateRequest) (*resource.Result, error) {
	return c.visit(ctx, resource.WriteAccess, request.Schema, request.NativeID, func(e entry) (*resource.Result, error) {
		return e.update(request.Desired, newAttempt(request.Token, e.id))
	})
}

func (c *client) Delete(ctx context.Context, request *resource.DeleteRequest) error {
	_, err := c.visit(ctx, resource.WriteAccess, request.Schema, request.NativeID, func(e entry) (*resource.Result, error) {
		return nil, e.remove()
	})
	return err
}

// admit makes the checks that come before any call, and returns the kind of its resource.
func (c *client) admit(ctx context.Context, need resource.Access, schema *model.Schema) (*kind, error) {
	if err := ctx.Err(); err != nil {
		return nil, &resource.Error{Code: resource.Transient, Err: err}
	}
	if need == resource.WriteAccess && c.access != resource.WriteAccess {
		return nil, resource.Errorf(resource.Denied, "the target was opened for reading only")
	}
	return kindOf(schema.Type)
}

// visit runs a call on a resource that should exist.
func (c *client) visit(
	ctx context.Context, need resource.Access, schema *model.Schema, id string,
	call func(entry) (*resource.Result, error),
) (*resource.Result, error) {
	kind, err := c.admit(ctx, need, schema)
	if err != nil {
		return nil, err
	}
	if err := checkPath("path", id); err != nil {
		return nil, err
	}
	var result *resource.Result
	parent, err := c.tree.open(path.Dir(id), false)
	if err == nil {
		defer parent.release()
		result, err = call(entry{kind: kind, parent: parent, id: id, name: path.Base(id)})
	}
	if errors.Is(err, fs.ErrNotExist) && resource.CodeOf(err) == "" {
		return nil, resource.Errorf(resource.NotFound, "%q does not exist", id)
	}
	return result, withCode(err)
}

func (e entry) read() (*resource.Result, error) {
	var contents file
	var err error
	if e.kind.isFile() {
		contents, err = e.parent.readFile(e.name)
	} else {
		_, err = e.parent.expect(e.name, fs.ModeDir)
	}
	if err != nil {
		return nil, err
	}
	return e.result(contents)
}

func (e entry) result(contents file) (*resource.Result, error) {
	properties, err := e.kind.describe(e.id, contents)
	if err != nil {
		return nil, err
	}
	return &resource.Result{NativeID: e.id, Properties: properties}, nil
}

func (e entry) update(desired model.Object, attempt attempt) (*resource.Result, error) {
	if !e.kind.isFile() {
		return e.read()
	}
	current, err := e.parent.readFile(e.name)
	if err != nil {
		return nil, err
	}
	// What cannot be read was never shown in a plan, so it is not overwritten.
	if _, err := e.result(current); err != nil {
		return nil, err
	}
	wanted, err := e.kind.compose(desired, current)
	if err != nil {
		return nil, err
	}
	if wanted != current {
		if err := e.parent.replaceFile(e.name, attempt, wanted); err != nil {
			// The code is set here so that a lost scratch file is not taken for a lost resource.
			return nil, withCode(fmt.Errorf("writing %q: %w", e.id, err))
		}
	}
	return e.result(wanted)
}

func (e entry) remove() error {
	if _, err := e.parent.expect(e.name, e.kind.fileType); err != nil {
		return err
	}
	err := e.parent.Remove(e.name)
	if errors.Is(err, syscall.ENOTEMPTY) {
		return e.notEmpty()
	}
	if err != nil {
		return err
	}
	return e.parent.sync()
}

func (e entry) notEmpty() error {
	children, err := e.children()
	if err != nil {
		return resource.Errorf(resource.InUse, "directory %q is not empty, and listing it failed: %w", e.id, err)
	}
	var names []string
	for _, child := range children[:min(len(children), namedEntries)] {
		names = append(names, fmt.Sprintf("%q", child.Name()))
	}
	if rest := len(children) - len(names); rest > 0 {
		names = append(names, fmt.Sprintf("and %d more", rest))
	}
	return resource.Errorf(resource.InUse, "directory %q still holds %s", e.id, strings.Join(names, ", "))
}

func (e entry) children() ([]fs.DirEntry, error) {
	directory, err := e.parent.enter(e.name, false)
	if err != nil {
		return nil, err
	}
	defer directory.release()
	return directory.entries()
}

// withCode gives every failure a code, since a call to the file system has ended when it returns.
func withCode(err error) error {
	switch {
	case err == nil || resource.CodeOf(err) != "":
		return err
	case errors.Is(err, fs.ErrPermission):
		return &resource.Error{Code: resource.Denied, Err: err}
	}
	return &resource.Error{Code: resource.Failed, Err: err}
}
