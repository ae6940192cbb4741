package state

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"gocloud.dev/blob"
	_ "gocloud.dev/blob/azureblob" // azblob://
	_ "gocloud.dev/blob/gcsblob"   // gs://
	"gocloud.dev/blob/memblob"
	"gocloud.dev/blob/s3blob"
	"gocloud.dev/gcp"
)

const (
	// A request that hangs is cut off in time to be tried again within a lease.
	requestTimeout = 20 * time.Second
	// slowestTransfer, in bytes a second, extends that time for a large object.
	slowestTransfer = 256 << 10

	firstPageSize = 32
	fullPageSize  = 1000

	// uploadBuffer is the most that Google's and Azure's clients send in one request.
	uploadBuffer = 8 << 20
)

// memoryBuckets maps the name in a mem URL to its *blob.Bucket, for the life of the process.
var memoryBuckets sync.Map

// bucket is the objects under one prefix of a gocloud.dev bucket.
type bucket struct {
	blobs  *blob.Bucket
	prefix string
	shared bool
	// fitsBuffer is set for the clients that would otherwise allocate many megabytes for each write, however small.
	fitsBuffer bool
}

func openBucket(ctx context.Context, at place) (*bucket, error) {
	b := &bucket{prefix: strings.TrimPrefix(at.path+"/", "/"), shared: !at.isRemote()}
	b.fitsBuffer = at.scheme == "gs" || at.scheme == "azblob"
	if b.shared {
		blobs, _ := memoryBuckets.LoadOrStore(at.bucket, memblob.OpenBucket(nil))
		b.blobs, _ = blobs.(*blob.Bucket)
		return b, nil
	}
	address := &url.URL{Scheme: at.scheme, Host: at.bucket, RawQuery: at.query.Encode()}
	var err error
	// The drivers keep this context to refresh credentials, which must go on after an interrupt.
	if b.blobs, err = openDriver(context.WithoutCancel(ctx), address); err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), address.String(), at.bucket))
	}
	return b, nil
}

func openDriver(ctx context.Context, address *url.URL) (*blob.Bucket, error) {
	switch {
	case address.Scheme == s3blob.Scheme && strings.HasSuffix(address.Host, "--x-s3"):
		return nil, errors.New("a directory bucket does not list its keys in order: use a general purpose bucket")
	case address.Scheme == "gs" && address.Query().Has("zonal"):
		return nil, errors.New("a zonal bucket shows objects that are half written: use a regional bucket")
	case address.Scheme == s3blob.Scheme:
		// The registered opener would carry one URL's encryption settings over to the next.
		return new(s3blob.URLOpener).OpenBucketURL(ctx, address)
	case address.Scheme == "gs" && os.Getenv("STORAGE_EMULATOR_HOST") == "":
		// Without credentials the driver prints a warning on standard output and carries on.
		if _, err := gcp.DefaultCredentials(ctx); err != nil {
			return nil, err
		}
	}
	return blob.OpenBucket(ctx, address.String())
}

func transferTimeout(size int64) time.Duration {
	return requestTimeout + time.Duration(size/slowestTransfer)*time.Second
}

func (b *bucket) read(ctx context.Context, key string) ([]byte, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	timeout := time.AfterFunc(requestTimeout, cancel)
	defer timeout.Stop()
	reader, err := b.blobs.NewReader(ctx, b.prefix+key, nil)
	if isAbsent(err) {
		return nil, errAbsent
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = reader.Close() }()
	timeout.Reset(transferTimeout(reader.Size()))
	return readSized(key, reader, reader.Size())
}

func (b *bucket) create(ctx context.Context, key string, data []byte) error {
	err := b.write(ctx, key, data, true)
	if isTaken(err) {
		return errTaken
	}
	return err
}

func (b *bucket) put(ctx context.Context, key string, data []byte) error {
	return b.write(ctx, key, data, false)
}

func (b *bucket) write(ctx context.Context, key string, data []byte, ifNotExist bool) error {
	ctx, cancel := context.WithTimeout(ctx, transferTimeout(int64(len(data))))
	defer cancel()
	options := &blob.WriterOptions{IfNotExist: ifNotExist, ContentType: "application/jsonl", CacheControl: "no-store"}
	if b.fitsBuffer {
		// A buffer that the data fills exactly takes a second request.
		options.BufferSize = min(len(data)+1, uploadBuffer)
	}
	return b.blobs.WriteAll(ctx, b.prefix+key, data, options)
}

func (b *bucket) remove(ctx context.Context, key string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := b.blobs.Delete(ctx, b.prefix+key); !isAbsent(err) {
		return err
	}
	return nil
}

func (b *bucket) children(ctx context.Context, prefix string) (names []string, err error) {
	err = b.list(ctx, &blob.ListOptions{Prefix: b.prefix + prefix, Delimiter: "/"}, fullPageSize, func(key string) bool {
		names = append(names, strings.TrimPrefix(key, prefix))
		return len(names) < maxPullNames || !isPullNote(prefix)
	})
	return names, err
}

func (b *bucket) walk(ctx context.Context, prefix string, visit func(string) bool) error {
	return b.list(ctx, &blob.ListOptions{Prefix: b.prefix + prefix}, firstPageSize, visit)
}

func (b *bucket) list(ctx context.Context, options *blob.ListOptions, pageSize int, visit func(string) bool) error {
	for token := blob.FirstPageToken; len(token) > 0; pageSize = fullPageSize {
		pageCtx, cancel := context.WithTimeout(ctx, requestTimeout)
		page, next, err := b.blobs.ListPage(pageCtx, token, pageSize, options)
		cancel()
		if err != nil {
			return err
		}
		for _, object := range page {
			if !visit(strings.TrimPrefix(object.Key, b.prefix)) {
				return nil
			}
		}
		token = next
	}
	return nil
}

func (b *bucket) close() error {
	if b.shared {
		return nil
	}
	if err := b.blobs.Close(); err != nil {
		return fmt.Errorf("closing the state bucket: %w", err)
	}
	return nil
}
