package state

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// place is a parsed state URL.
type place struct {
	scheme string
	bucket string
	// path is an absolute folder, or the prefix within the bucket.
	path string
	// query holds the driver's settings.
	query url.Values
}

func parsePlace(text, prefix string) (place, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return place{}, errors.New("the state URL is empty")
	}
	if !strings.Contains(text, "://") {
		return folderPlace(text, prefix)
	}
	parsed, err := url.Parse(text)
	if err != nil {
		// The parser's message would repeat the URL, with any password in it.
		return place{}, errors.New("the state URL is malformed: write a path, or scheme://bucket/prefix")
	}
	if parsed.User != nil {
		return place{}, errors.New("the state URL holds credentials: pass them in the cloud's own environment variables")
	}
	query, err := url.ParseQuery(parsed.RawQuery)
	if err != nil {
		return place{}, fmt.Errorf("reading the query of the state URL: %w", err)
	}
	prefix = query.Get("prefix") + "/" + prefix
	query.Del("prefix")
	switch parsed.Scheme {
	case "file":
		if len(query) > 0 || parsed.Host+parsed.Path == "" {
			return place{}, errors.New("a file URL for state is a folder with no settings: write file:///path")
		}
		return folderPlace(parsed.Host+parsed.Path, prefix)
	case "s3", "gs", "azblob", "mem":
		if parsed.Host == "" && parsed.Scheme != "mem" {
			return place{}, fmt.Errorf("the state URL names no bucket: write %s://bucket/prefix", parsed.Scheme)
		}
		prefix, err = cleanPrefix(parsed.Path + "/" + prefix)
		return place{scheme: parsed.Scheme, bucket: parsed.Host, path: prefix, query: query}, err
	}
	return place{}, fmt.Errorf("state cannot be kept at %s://: use a path, file, s3, gs, azblob or mem", parsed.Scheme)
}

func folderPlace(dir, prefix string) (place, error) {
	prefix, err := cleanPrefix(prefix)
	if err != nil {
		return place{}, err
	}
	dir, err = filepath.Abs(filepath.Join(dir, prefix))
	return place{scheme: "file", path: dir}, err
}

// cleanPrefix drops empty segments and the slashes at both ends.
func cleanPrefix(prefix string) (string, error) {
	if slices.Contains(strings.Split(prefix, "/"), "..") {
		return "", fmt.Errorf("the state prefix %q holds \"..\"", strings.Trim(prefix, "/"))
	}
	// The drivers decode this in the keys that they list, so that none would seem to be under the prefix.
	if strings.Contains(prefix, "__0x") {
		return "", fmt.Errorf("the state prefix %q holds \"__0x\"", strings.Trim(prefix, "/"))
	}
	return path.Clean("/" + prefix)[1:], nil
}

func (p place) isFolder() bool { return p.scheme == "file" }

func (p place) isRemote() bool { return !p.isFolder() && p.scheme != "mem" }

func (p place) String() string {
	return p.scheme + "://" + path.Join(p.bucket, filepath.ToSlash(p.path))
}

// name returns the full name of an object, for messages.
func (p place) name(key string) string { return p.String() + "/" + key }
