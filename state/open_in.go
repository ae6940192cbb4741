package state

import (
	"context"

	"gocloud.dev/blob"
)

// OpenIn returns the store in a bucket that the caller has opened, and will close. Messages call it mem://.
func OpenIn(ctx context.Context, blobs *blob.Bucket, options Options) (*Store, error) {
	s, err := Open(ctx, "mem://", options)
	if err != nil {
		return nil, err
	}
	if b, ok := s.objects.(*bucket); ok {
		b.blobs = blobs
	}
	return s, nil
}
