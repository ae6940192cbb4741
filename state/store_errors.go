package state

import (
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"gocloud.dev/gcerrors"
	"google.golang.org/api/googleapi"
)

// isAbsent reports whether a bucket said that one object does not exist. The drivers' NotFound is wider: it covers a
// missing bucket, a 403 from Google, a redirect from S3 and a failed DNS look-up of Azure.
func isAbsent(err error) bool {
	if gcerrors.Code(err) != gcerrors.NotFound {
		return false
	}
	if status := httpStatus(err); status != 0 && status != http.StatusNotFound {
		return false
	}
	if s3, ok := errors.AsType[smithy.APIError](err); ok && s3.ErrorCode() == "NoSuchBucket" {
		return false
	}
	// Azure also answers 404 for a missing container, and for one that it hides from a caller with no credentials.
	if _, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return bloberror.HasCode(err, bloberror.BlobNotFound)
	}
	return !strings.Contains(err.Error(), "no such host")
}

// isTaken reports whether a conditional write found its key in use. Google's driver misses a 412 that is wrapped.
func isTaken(err error) bool {
	return gcerrors.Code(err) == gcerrors.FailedPrecondition || httpStatus(err) == http.StatusPreconditionFailed
}

// isFinal reports whether trying again would give the same answer.
func isFinal(err error) bool {
	switch httpStatus(err) {
	case http.StatusMovedPermanently, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound,
		http.StatusNotImplemented:
		return true
	}
	return errors.Is(err, errAbsent) || errors.Is(err, errUnsynced) || errors.Is(err, errTooLarge) ||
		errors.Is(err, fs.ErrPermission)
}

// httpStatus returns the status with which a cloud answered, or zero.
func httpStatus(err error) int {
	if s3, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && s3.Response != nil && s3.Response.Response != nil {
		return s3.HTTPStatusCode()
	}
	if google, ok := errors.AsType[*googleapi.Error](err); ok {
		return google.Code
	}
	if azure, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return azure.StatusCode
	}
	return 0
}

// withoutQuery removes the query from the URL in a network error, since Azure's holds the SAS token.
func withoutQuery(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		if _, query, _ := strings.Cut(request.URL, "?"); query != "" {
			return &rewordedError{err, strings.ReplaceAll(err.Error(), "?"+query, "")}
		}
	}
	return err
}

type rewordedError struct {
	cause   error
	message string
}

func (e *rewordedError) Error() string { return e.message }
func (e *rewordedError) Unwrap() error { return e.cause }
