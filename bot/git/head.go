package git

import (
	"context"
	"errors"
	"os/exec"
	"strings"
)

// Head returns the commit that dir is a checkout of. It returns "" where there is no git, no checkout or no commit yet.
func Head(ctx context.Context, dir string) (string, error) {
	head, err := output(inCheckout(ctx, dir, "rev-parse", "--verify", "--quiet", "HEAD^{commit}"))
	// Git has no status of its own for this, and its other refusals must not pass for it.
	outside := err != nil && strings.Contains(err.Error(), "not a git repository")
	if outside || answeredNo(err) || errors.Is(err, exec.ErrNotFound) {
		return "", nil
	}
	return strings.TrimSpace(head), err
}

// Contains reports whether commit is head or one of its ancestors, as far as the checkout in dir can tell.
func Contains(ctx context.Context, dir, head, commit string) (bool, error) {
	return contains(head, commit, func(args ...string) *exec.Cmd { return inCheckout(ctx, dir, args...) })
}

func contains(head, commit string, git func(args ...string) *exec.Cmd) (bool, error) {
	_, err := output(git("rev-parse", "--verify", "--quiet", "--end-of-options", commit+"^{commit}"))
	if err == nil {
		_, err = output(git("merge-base", "--is-ancestor", "--end-of-options", commit, head))
	}
	if answeredNo(err) {
		return false, nil
	}
	return err == nil, err
}
