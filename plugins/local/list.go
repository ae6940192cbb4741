package local

import (
	"context"
	"errors"
	"io/fs"
	"path"

	"github.com/trueup-iac/trueup/plugins/resource"
)

// List returns the entries of the parent directory, or of the target's root when no parent is given. A page token
// is the last name returned, so entries that come and go between pages do not shift the others.
func (c *client) List(ctx context.Context, request *resource.ListRequest) (*resource.ListResult, error) {
	kind, err := c.admit(ctx, resource.ReadAccess, request.Schema)
	if err != nil {
		return nil, err
	}
	directory := request.AdditionalProperties["Directory"]
	if directory != "" {
		if err := checkPath("directory", directory); err != nil {
			return nil, err
		}
	}
	page := &resource.ListResult{}
	parent, err := c.tree.open(directory, false)
	if errors.Is(err, fs.ErrNotExist) {
		return page, nil
	}
	if err != nil {
		return nil, withCode(err)
	}
	defer parent.release()
	entries, err := parent.entries()
	if err != nil {
		return nil, withCode(err)
	}
	for _, entry := range entries {
		name := entry.Name()
		if name <= request.PageToken || entry.Type() != kind.fileType || !kind.lists(name) || nameFault(name) != "" {
			continue
		}
		page.NativeIDs = append(page.NativeIDs, path.Join(directory, name))
		if len(page.NativeIDs) == c.pageSize {
			page.NextPageToken = name
			break
		}
	}
	return page, nil
}
