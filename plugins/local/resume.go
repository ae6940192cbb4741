package local

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

// Resume gives the same answer with either access, and clears away the call's scratch file only when it may write.
func (c *client) Resume(ctx context.Context, request *resource.ResumeRequest) (*resource.Result, error) {
	id := request.NativeID
	if request.Action == model.Create {
		var err error
		if id, err = declaredPath(request.Properties); err != nil {
			return nil, resource.Errorf(resource.NotFound, "nothing was created: %w", err)
		}
	}
	attempt := newAttempt(request.Token, id)
	mayWrite := c.access == resource.WriteAccess
	return c.visit(ctx, resource.ReadAccess, request.Schema, id, func(e entry) (*resource.Result, error) {
		if request.Action == model.Create {
			return e.resumeCreate(attempt, request.Started, mayWrite)
		}
		if mayWrite {
			if err := errors.Join(e.parent.discard(attempt.scratch), e.parent.sync()); err != nil {
				return nil, err
			}
		}
		return e.read()
	})
}

func (e entry) resumeCreate(attempt attempt, started time.Time, mayWrite bool) (*resource.Result, error) {
	if mayWrite {
		if err := e.settleCreate(attempt); err != nil {
			return nil, err
		}
	}
	info, err := e.parent.Lstat(e.name)
	if err != nil {
		return nil, err
	}
	unstamped, err := e.awaitsStamp(attempt)
	switch {
	case err != nil:
		return nil, err
	case info.Mode().Type() == e.kind.fileType && (unstamped || attempt.signed(info, started)):
		return e.read()
	case info.Mode().Type() != e.kind.fileType || predates(info, started):
		return nil, resource.Errorf(resource.NotFound, "the interrupted create did not make %q", e.id)
	}
	return nil, resource.Errorf(resource.OutcomeUnknown,
		"%q has changed since the interrupted create, which may or may not have made it", e.id)
}

// settleCreate finishes a create that got as far as its directory. Otherwise it removes the scratch file, after
// which a call that is still running cannot give a file its name.
func (e entry) settleCreate(attempt attempt) error {
	unstamped, err := e.awaitsStamp(attempt)
	if err != nil {
		return err
	}
	if unstamped {
		return e.finishCreate(attempt)
	}
	return errors.Join(e.parent.discard(attempt.scratch), e.parent.sync())
}

// awaitsStamp reports whether the attempt stopped between making a directory and stamping it: its scratch file
// shows that it found the name free, and the directory is still empty.
func (e entry) awaitsStamp(attempt attempt) (bool, error) {
	if e.kind.isFile() {
		return false, nil
	}
	_, err := e.parent.Lstat(attempt.scratch)
	var info fs.FileInfo
	if err == nil {
		info, err = e.parent.Lstat(e.name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil || !info.IsDir() {
		return false, err
	}
	children, err := e.children()
	return err == nil && len(children) == 0, err
}
