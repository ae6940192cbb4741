package git

import (
	"context"
	"errors"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// ownerAndName matches the end of a URL, or of the form user@host:owner/name.git.
var ownerAndName = regexp.MustCompile(`[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/*$`)

// Origin returns the "owner/name" of the remote called origin, in the checkout that dir belongs to. It returns ""
// where there is no git, no checkout or no such remote.
func Origin(ctx context.Context, dir string) (string, error) {
	// This is a person's own checkout, so their own environment and configuration count.
	command := exec.CommandContext(ctx, "git", slices.Concat(settings, []string{"config", "--get", "remote.origin.url"})...)
	command.Dir = dir
	url, err := output(command)
	if answeredNo(err) || errors.Is(err, exec.ErrNotFound) {
		return "", nil
	}
	if match := ownerAndName.FindStringSubmatch(strings.TrimSpace(url)); match != nil {
		return match[1], err
	}
	return "", err
}
