package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/trueup-iac/trueup/plugins/resource"
)

func (c *client) Create(ctx context.Context, request *resource.CreateRequest) (*resource.Result, error) {
	kind, err := c.admit(ctx, resource.WriteAccess, request.Schema)
	if err != nil {
		return nil, err
	}
	id, err := declaredPath(request.Properties)
	if err != nil {
		return nil, err
	}
	var contents file
	if kind.isFile() {
		if contents, err = kind.compose(request.Properties, file{}); err != nil {
			return nil, err
		}
	}
	// Only the target's root is made unasked: any other directory would belong to no stack.
	directory := path.Dir(id)
	parent, err := c.tree.open(directory, directory == ".")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, resource.Errorf(resource.Failed,
			"directory %q does not exist: declare it as a Directory, and set directory to its res.path", directory)
	}
	if err != nil {
		return nil, withCode(err)
	}
	defer parent.release()
	result, err := entry{kind: kind, parent: parent, id: id, name: path.Base(id)}.create(contents, newAttempt(request.Token, id))
	return result, withCode(err)
}

// create writes the scratch file only after it has seen the name free, which Resume relies on. A directory's
// scratch file is empty, and stands in for the stamp until the directory has it.
func (e entry) create(contents file, attempt attempt) (*resource.Result, error) {
	if _, err := e.parent.Lstat(e.name); err == nil {
		return nil, e.taken()
	}
	if err := e.parent.writeScratch(attempt, contents); err != nil {
		return nil, fmt.Errorf("writing %q: %w", e.id, err)
	}
	var err error
	if e.kind.isFile() {
		// A link, unlike a rename, fails when the name is taken.
		err = e.parent.Link(attempt.scratch, e.name)
	} else {
		err = e.parent.Mkdir(e.name, directoryMode)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil, errors.Join(e.taken(), e.parent.discard(attempt.scratch))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("creating %q: %w", e.id, err), e.parent.discard(attempt.scratch))
	}
	if err := e.finishCreate(attempt); err != nil {
		return &resource.Result{NativeID: e.id}, fmt.Errorf("finishing %q: %w", e.id, err)
	}
	return e.result(contents)
}

func (e entry) finishCreate(attempt attempt) error {
	if !e.kind.isFile() {
		if err := attempt.stamp(e.parent, e.name); err != nil {
			return err
		}
	}
	if err := e.parent.discard(attempt.scratch); err != nil {
		return err
	}
	return e.parent.sync()
}

func (e entry) taken() error {
	if _, err := e.parent.expect(e.name, e.kind.fileType); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return resource.Errorf(resource.AlreadyExists, "%q already exists: %w", e.id, err)
	}
	return resource.Errorf(resource.AlreadyExists, "%q already exists: to manage it, set adopt = %q", e.id, e.id)
}
