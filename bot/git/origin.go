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
	url, err := output(inCheckout(ctx, dir, "config", "--get", "remote.origin.url"))
	if answeredNo(err) || errors.Is(err, exec.ErrNotFound) {
		return "", nil
	}
	if match := ownerAndName.FindStringSubmatch(strings.TrimSpace(url)); match != nil {
		return match[1], err
	}
	return "", err
}

// inCheckout prepares a command in a person's own checkout, where their own environment and configuration count.
func inCheckout(ctx context.Context, dir string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "git", slices.Concat(settings, args)...)
	command.Dir = dir
	command.Env = append(command.Environ(), "LC_ALL=C")
	return command
}
