package bot

import (
	"context"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/engine/rules"
	"github.com/trueup-iac/trueup/templates"
)

// authority says whose commands count under one rulebook. It asks GitHub each thing once, so it serves one decision
// and is then dropped.
type authority struct {
	client      *github.Client
	book        rulebook
	threads     map[int][]github.Comment
	permissions map[string]github.Permission
	memberships map[[2]string]github.Membership
}

func (r *Repository) authorityUnder(book rulebook) *authority {
	return &authority{r.GitHub, book, map[int][]github.Comment{}, map[string]github.Permission{}, map[[2]string]github.Membership{}}
}

func (r *Repository) currentAuthority(ctx context.Context) (*authority, error) {
	book, err := r.currentRules(ctx)
	return r.authorityUnder(book), err
}

// remembered returns what known holds for a key, or asks for it.
func remembered[K comparable, V any](known map[K]V, key K, ask func() (V, error)) (V, error) {
	if value, found := known[key]; found {
		return value, nil
	}
	value, err := ask()
	if err == nil {
		known[key] = value
	}
	return value, err
}

func (a *authority) permission(ctx context.Context, login string) (github.Permission, error) {
	return remembered(a.permissions, login, func() (github.Permission, error) { return a.client.Permission(ctx, login) })
}

// claim is what a note says of a comment.
type claim struct {
	thread  int
	comment int64
	author  string
	verb    verb
	// arguments is compared only if exact is set.
	arguments []string
	exact     bool
}

// stands reports whether a claim holds: the comment is there, unedited, is that command by that person, and they
// still have write permission.
func (a *authority) stands(ctx context.Context, claimed claim) (bool, error) {
	comments, err := remembered(a.threads, claimed.thread, func() ([]github.Comment, error) {
		return a.client.Comments(ctx, claimed.thread)
	})
	if err != nil && !github.Refused(err) {
		return false, err
	}
	i := slices.IndexFunc(comments, func(c github.Comment) bool { return c.ID == claimed.comment })
	if i < 0 || !comments[i].Person || comments[i].Edited || !strings.EqualFold(comments[i].Author, claimed.author) {
		return false, nil
	}
	given, _ := parseCommand(comments[i].Body)
	if given.verb != claimed.verb || given.mistyped || claimed.exact && !slices.Equal(given.arguments, claimed.arguments) {
		return false, nil
	}
	permission, err := a.permission(ctx, comments[i].Author)
	return permission >= github.Write, err
}

// counts reports whether a claim stands, and the rules allow it for a stack.
func (a *authority) counts(ctx context.Context, claimed claim, stack string) (bool, error) {
	if stands, err := a.stands(ctx, claimed); !stands {
		return false, err
	}
	verdict, err := a.judge(ctx, claimed.author, claimed.verb, stack)
	return err == nil && !verdict.Refuses(), err
}

// judge says for which of some stacks the rules refuse a person's command. With no stack the general rule decides.
func (a *authority) judge(ctx context.Context, login string, given verb, stacks ...string) (templates.Verdict, error) {
	verdict := templates.Verdict{Command: string(given), Broken: a.book.fault}
	if verdict.Refuses() {
		return verdict, nil
	}
	if len(stacks) == 0 {
		stacks = []string{""}
	}
	for _, stack := range slices.Compact(slices.Sorted(slices.Values(stacks))) {
		refusal, refused, err := a.refusal(ctx, login, rules.Command(strings.TrimPrefix(string(given), "/")), stack)
		if err != nil {
			return verdict, err
		} else if refused {
			verdict.Refusals = append(verdict.Refusals, refusal)
		}
	}
	return verdict, nil
}

func (a *authority) refusal(ctx context.Context, login string, given rules.Command, stack string) (templates.Refusal, bool, error) {
	refusal := templates.Refusal{Stack: stack}
	if given == rules.Apply || given == rules.Patch {
		if refusal.Frozen = a.book.Frozen(stack); refusal.Frozen != "" {
			return refusal, true, nil
		}
	}
	access, needed := a.book.Access(given, stack), github.Admin
	if access.Permission == rules.Write {
		needed = github.Write
	}
	if permission, err := a.permission(ctx, login); err != nil || permission < needed {
		refusal.Permission = string(access.Permission)
		return refusal, true, err
	}
	if !access.NamesPeople() || access.NamesUser(login) {
		return refusal, false, nil
	}
	refusal.Teams, refusal.Users = access.Teams, access.Users
	for _, team := range access.Teams {
		membership, err := remembered(a.memberships, [2]string{team, login}, func() (github.Membership, error) {
			return a.client.Membership(ctx, team, login)
		})
		switch {
		case err != nil:
			return refusal, true, err
		case membership == github.Member:
			return refusal, false, nil
		case membership == github.Unreadable:
			refusal.Unreadable = append(refusal.Unreadable, team)
		}
	}
	return refusal, true, nil
}

// permits answers a command that the rules refuse for any of some stacks, and reports whether they allow it.
func (r *Repository) permits(ctx context.Context, s summons, stacks []string) (bool, error) {
	court, err := r.currentAuthority(ctx)
	if err != nil {
		return false, err
	}
	court.permissions[s.comment.Author] = s.permission
	verdict, err := court.judge(ctx, s.comment.Author, s.verb, stacks...)
	if err != nil || !verdict.Refuses() {
		return err == nil, err
	}
	body, err := templates.Refused(verdict)
	return false, r.reply(ctx, s, body, err)
}
