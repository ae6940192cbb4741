package histories

import (
	"bytes"
	"context"
	"io"

	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"
	"gocloud.dev/blob/driver"
	"gocloud.dev/gcerrors"

	"github.com/trueup-iac/trueup/state"
)

const keeper = "base64key://AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="

func (p *process) openStore() *state.Store {
	store, err := state.OpenIn(p.life, blob.NewBucket(bucket{process: p}), state.Options{Repository: repository, Keeper: keeper})
	require.NoError(p.world.t, err)
	return store
}

// bucket is the world's bucket as one process reaches it. It lacks the methods that state does not use.
type bucket struct {
	driver.Bucket
	*process
}

func (bucket) Close() error                           { return nil }
func (bucket) ErrorAs(error, any) bool                { return false }
func (bucket) ErrorCode(err error) gcerrors.ErrorCode { return gcerrors.Code(err) }

func (b bucket) ListPaged(ctx context.Context, options *driver.ListOptions) (*driver.ListPage, error) {
	page, token := &driver.ListPage{}, options.PageToken
	if len(token) == 0 {
		token = blob.FirstPageToken
	}
	return page, b.call(storeRead, func() error {
		objects, next, err := b.world.bucket.ListPage(ctx, token, options.PageSize, &blob.ListOptions{Prefix: options.Prefix, Delimiter: options.Delimiter})
		for _, object := range objects {
			page.Objects = append(page.Objects, &driver.ListObject{Key: object.Key, IsDir: object.IsDir})
		}
		page.NextPageToken = next
		return err
	})
}

type reader struct {
	io.ReadCloser
	size int64
}

func (r reader) Attributes() *driver.ReaderAttributes { return &driver.ReaderAttributes{Size: r.size} }
func (reader) As(any) bool                            { return false }

func (b bucket) NewRangeReader(ctx context.Context, key string, _, _ int64, _ *driver.ReaderOptions) (driver.Reader, error) {
	var data []byte
	err := b.call(storeRead, func() (err error) {
		data, err = b.world.bucket.ReadAll(ctx, key)
		return err
	})
	return reader{io.NopCloser(bytes.NewReader(data)), int64(len(data))}, err
}

type writer struct {
	bytes.Buffer
	send func([]byte) error
}

func (w *writer) Close() error { return w.send(w.Bytes()) }

func (b bucket) NewTypedWriter(ctx context.Context, key, _ string, options *driver.WriterOptions) (driver.Writer, error) {
	return &writer{send: func(data []byte) error {
		return b.call(storeWrite, func() error {
			_, _ = b.world.stored.Write(data)
			return b.world.bucket.WriteAll(ctx, key, data, &blob.WriterOptions{IfNotExist: options.IfNotExist})
		})
	}}, nil
}

func (b bucket) Delete(ctx context.Context, key string, _ *driver.DeleteOptions) error {
	return b.call(storeWrite, func() error { return b.world.bucket.Delete(ctx, key) })
}
