package git

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// Checkout is what a person's checkout says about its repository.
type Checkout struct {
	// Subfolder is the way from the top of the checkout to the folder that was asked about.
	Subfolder     string
	DefaultBranch string
}

// Inspect looks at the checkout that dir belongs to, without contacting a remote. What git cannot tell, as outside a
// checkout, stays empty.
func Inspect(ctx context.Context, dir string) Checkout {
	ask := func(args ...string) string {
		answer, _ := output(inCheckout(ctx, dir, args...))
		return strings.TrimSpace(answer)
	}
	const origin, own = "refs/remotes/origin/", "refs/heads/"
	branch := strings.TrimPrefix(ask("symbolic-ref", "--quiet", origin+"HEAD"), origin)
	// A remote that was added by hand has no HEAD. Its only branch, or one with a usual name, is the next best sign.
	for _, prefix := range []string{origin, own} {
		names := strings.Fields(ask("for-each-ref", "--format=%(refname)", prefix))
		for _, usual := range []string{"main", "master", "trunk", "develop"} {
			if slices.Contains(names, prefix+usual) {
				branch = cmp.Or(branch, usual)
			}
		}
		if len(names) == 1 {
			branch = cmp.Or(branch, strings.TrimPrefix(names[0], prefix))
		}
	}
	return Checkout{Subfolder: ask("rev-parse", "--show-prefix"), DefaultBranch: cmp.Or(branch, ask("branch", "--show-current"))}
}
