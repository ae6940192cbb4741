package state

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/trueup-iac/trueup/engine/model"
)

// A pull request's role can write anything under pullsPrefix. Those notes only say what was shown, so doing without one
// approves nothing, while refusing it would let any pull request stop every merge.
const (
	pullsPrefix = notesPrefix + "pulls/"

	maxPullNoteSize = 32 << 20
	// maxPullNoteValues bounds the memory of a decoded note, where three bytes can stand for a whole struct.
	maxPullNoteValues = 1_000_000
	// maxPullNames is where the listing of one folder stops.
	maxPullNames = 10_000
)

func isPullNote(key string) bool { return strings.HasPrefix(key, pullsPrefix) }

func sizeLimit(key string) int64 {
	if isPullNote(key) {
		return maxPullNoteSize
	}
	return maxObjectSize
}

func tooLarge(key string) error {
	return fmt.Errorf("%w of %d MiB", errTooLarge, sizeLimit(key)>>20)
}

func checkLimits(key string, data []byte) error {
	if int64(len(data)) > sizeLimit(key) {
		return tooLarge(key)
	}
	if isPullNote(key) && bytes.Count(data, []byte(",")) > maxPullNoteValues {
		return fmt.Errorf("%w of %d values", errTooLarge, maxPullNoteValues)
	}
	return nil
}

// getNoteDocument is getDocument, except that a pull request's note that cannot be used is reported and passed over.
func getNoteDocument[T any](ctx context.Context, s *Store, key string) (value T, found bool, err error) {
	value, found, err = getDocument[T](ctx, s, key)
	if !isPullNote(key) {
		return value, found, err
	}
	if found {
		if cause := checkCopyable(key, value); cause != nil {
			err = s.unreadable(key, "does not hold what this trueup expects: %v", cause)
		}
	}
	if _, damaged := errors.AsType[*UnreadableError](err); !damaged && !isWithheld(err) {
		return value, found, err
	}
	if s.options.PassedOver != nil {
		s.options.PassedOver(err)
	}
	return *new(T), false, nil
}

// checkCopyable proves that a value can be stored and read again, as it will be inside a note that merges depend on.
func checkCopyable[T any](key string, value T) error {
	line, err := encodeLine(value)
	if err == nil {
		err = checkLimits(key, line)
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(line, new(T), model.JSON)
}

// isWithheld reports whether a bucket will not serve an object, as when its writer archived it or chose its key.
func isWithheld(err error) bool {
	status := httpStatus(err)
	return status == http.StatusBadRequest || status == http.StatusForbidden || status == http.StatusConflict
}
