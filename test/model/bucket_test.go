package model_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"gocloud.dev/blob/driver"
	"gocloud.dev/gcerrors"
)

var (
	errNoObject = errors.New("no such object")
	errExists   = errors.New("the object exists")
)

// bucket is one process's way to the history's objects. The methods that state does not use are left out.
type bucket struct {
	driver.Bucket
	*process
}

func (bucket) ErrorCode(err error) gcerrors.ErrorCode {
	switch {
	case errors.Is(err, errNoObject):
		return gcerrors.NotFound
	case errors.Is(err, errExists):
		return gcerrors.FailedPrecondition
	}
	return gcerrors.Unknown
}

func (b bucket) ListPaged(ctx context.Context, options *driver.ListOptions) (*driver.ListPage, error) {
	var keys []string
	err := b.ask(&request{class: storeRead, name: "list " + options.Prefix, accept: alive(ctx), effect: func() error {
		for key := range b.history.objects {
			rest, under := strings.CutPrefix(key, options.Prefix)
			if folder, _, nested := strings.Cut(rest, "/"); nested && options.Delimiter != "" {
				key = options.Prefix + folder + "/"
			}
			if under && key > string(options.PageToken) {
				keys = append(keys, key)
			}
		}
		return nil
	}})
	slices.Sort(keys)
	page := &driver.ListPage{}
	if keys = slices.Compact(keys); len(keys) > options.PageSize {
		keys = keys[:options.PageSize]
		page.NextPageToken = []byte(keys[len(keys)-1])
	}
	for _, key := range keys {
		page.Objects = append(page.Objects, &driver.ListObject{Key: key, IsDir: strings.HasSuffix(key, "/")})
	}
	return page, err
}

type objectReader struct {
	io.ReadCloser
	size int
}

func (r objectReader) Attributes() *driver.ReaderAttributes {
	return &driver.ReaderAttributes{Size: int64(r.size)}
}

func (objectReader) As(any) bool { return false }

func (b bucket) NewRangeReader(ctx context.Context, key string, _, _ int64, _ *driver.ReaderOptions) (driver.Reader, error) {
	var data []byte
	err := b.ask(&request{class: storeRead, name: "get " + key, accept: alive(ctx), effect: func() error {
		if data = b.history.objects[key]; data == nil {
			return errNoObject
		}
		return nil
	}})
	return objectReader{io.NopCloser(bytes.NewReader(data)), len(data)}, err
}

type objectWriter struct {
	bytes.Buffer
	close func(data []byte) error
}

func (w *objectWriter) Close() error { return w.close(w.Bytes()) }

// NewTypedWriter's write is on the wire once it is asked for, so it lands however late it is served.
func (b bucket) NewTypedWriter(ctx context.Context, key, _ string, options *driver.WriterOptions) (driver.Writer, error) {
	return &objectWriter{close: func(data []byte) error {
		return b.ask(&request{class: storeWrite, name: "put " + key, effect: func() error {
			h := b.history
			h.requirePrivilege(b.process, "write "+key)
			if options.IfNotExist && h.objects[key] != nil {
				return errExists
			}
			h.objects[key], h.published = data, append(h.published, data)
			return nil
		}})
	}}, ctx.Err()
}

func (b bucket) Delete(_ context.Context, key string, _ *driver.DeleteOptions) error {
	return b.ask(&request{class: storeWrite, name: "delete " + key, effect: func() error {
		delete(b.history.objects, key)
		return nil
	}})
}
