package state

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/trueup-iac/trueup/engine/model"
)

const (
	formatVersion = 1
	maxObjectSize = 512 << 20
)

var (
	errTooLarge = errors.New("over the limit")
	newline     = []byte("\n")

	// A stray byte in a cloud's error message must not keep a result from being recorded.
	writeOptions = json.JoinOptions(model.JSON, jsontext.AllowInvalidUTF8(true))
)

// envelope is the first line of every object. The rest, the body, is one JSON value a line.
type envelope struct {
	Format int `json:"format"`
	// Key is where the object belongs, which for an entry tells its stack and position.
	Key string `json:"key"`
	// Write tells apart two writes of the same body.
	Write  string `json:"write"`
	SHA256 string `json:"sha256"`
}

// UnreadableError is an object that is missing, damaged, misplaced or of a newer format.
type UnreadableError struct {
	Object string
	Reason string
}

func (e *UnreadableError) Error() string { return "state object " + e.Object + " " + e.Reason }

func (s *Store) unreadable(key, format string, args ...any) error {
	if strings.HasSuffix(key, snapshotSuffix) {
		format += " (a snapshot can also be deleted with no loss)"
	}
	return &UnreadableError{Object: s.place.name(key), Reason: fmt.Sprintf(format, args...)}
}

func checksum(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}

func encodeLine[T any](value T) ([]byte, error) {
	line, err := json.Marshal(value, writeOptions)
	return append(line, newline...), err
}

// pack returns the object for a key: its envelope, a line for first, and then lines that are already encoded.
func pack[T any](key string, first T, lines []byte) ([]byte, error) {
	body, err := encodeLine(first)
	if err != nil {
		return nil, fmt.Errorf("encoding %s: %w", key, err)
	}
	body = append(body, lines...)
	header, err := encodeLine(envelope{Format: formatVersion, Key: key, Write: rand.Text(), SHA256: checksum(body)})
	data := slices.Concat(header, body)
	if err := errors.Join(err, checkLimits(key, data)); err != nil {
		return nil, fmt.Errorf("encoding %s: %w", key, err)
	}
	return data, nil
}

// fetch reads and checks what pack made. It returns errAbsent or an *UnreadableError, never a part.
func fetch[T any](ctx context.Context, s *Store, key string) (first T, lines []byte, err error) {
	data, err := s.read(ctx, key)
	if errors.Is(err, errTooLarge) {
		return first, nil, s.unreadable(key, "is %v", tooLarge(key))
	} else if err != nil {
		return first, nil, err
	}
	return unpack[T](s, key, data)
}

// unpack is the inverse of pack.
func unpack[T any](s *Store, key string, data []byte) (first T, lines []byte, err error) {
	if err := checkLimits(key, data); err != nil {
		return first, nil, s.unreadable(key, "is %v", err)
	}
	header, body, _ := bytes.Cut(data, newline)
	var outer envelope
	switch err := json.Unmarshal(header, &outer); {
	case outer.Format > formatVersion:
		return first, nil, s.unreadable(key, "has format %d, and this trueup reads format %d: upgrade trueup", outer.Format, formatVersion)
	case err != nil || outer.Format != formatVersion || outer.SHA256 != checksum(body):
		return first, nil, s.unreadable(key, "is truncated or corrupt: restore it from a backup")
	case outer.Key != key:
		return first, nil, s.unreadable(key, "is misplaced: it was written as %q", outer.Key)
	}
	line, lines, _ := bytes.Cut(body, newline)
	options := model.JSON
	if strings.HasPrefix(key, stacksPrefix) {
		options = eventOptions
	}
	if err := json.Unmarshal(line, &first, options); err != nil {
		return first, nil, s.unreadable(key, "does not hold what this trueup expects: %v", err)
	}
	return first, lines, nil
}

// getDocument reads an object that holds one value.
func getDocument[T any](ctx context.Context, s *Store, key string) (value T, found bool, err error) {
	value, _, err = fetch[T](ctx, s, key)
	if errors.Is(err, errAbsent) {
		return value, false, nil
	}
	return value, err == nil, err
}

// createDocument writes an object that holds one value, and reports whether it was the first to.
func createDocument[T any](ctx context.Context, s *Store, key string, value T) (bool, error) {
	data, err := pack(key, value, nil)
	if err != nil {
		return false, err
	}
	return s.create(ctx, key, data, briefly)
}

// putDocument writes an object that holds one value, in place of any other.
func putDocument[T any](ctx context.Context, s *Store, key string, value T) error {
	data, err := pack(key, value, nil)
	if err != nil {
		return err
	}
	return s.retry(ctx, "writing", key, briefly, func() error { return s.objects.put(ctx, key, data) })
}

// settleDocument offers a value, and returns that of whichever writer came first.
func settleDocument[T any](ctx context.Context, s *Store, key string, offer T) (T, error) {
	if won, err := createDocument(ctx, s, key, offer); won || err != nil {
		return offer, err
	}
	first, _, err := fetch[T](ctx, s, key)
	return first, err
}

// readSized reads one byte past the key's limit, since a bucket may send more than the size that it gave.
func readSized(key string, reader io.Reader, size int64) ([]byte, error) {
	if size > sizeLimit(key) {
		return nil, errTooLarge
	}
	buffer := bytes.NewBuffer(make([]byte, 0, max(size, 0)+bytes.MinRead))
	_, err := buffer.ReadFrom(io.LimitReader(reader, sizeLimit(key)+1))
	return buffer.Bytes(), err
}
