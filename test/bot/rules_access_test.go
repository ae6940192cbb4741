package bot

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

func TestAnApplyActsOnlyOnTheStacksThatItsAuthorMayCommand(t *testing.T) {
	w := newWorld(t)
	w.repo.MakePublic()
	w.push(tier("dev", "1"), tier("prod", "1"), ruled(`stacks { ["prod"] { commands { apply { users { "@ALICE"; "reader" } } } } }`))
	status := w.statusIssue().Number

	w.repo.AddUser("reader", fakegithub.Read).Comment(status, "/apply")
	w.say(status, "/apply")
	comments := w.repo.BotComments(status)
	require.Contains(t, comments[len(comments)-2].Body, "`prod`: the command is for `alice`, `reader`")
	w.requireDisk(files{"dev": "1"})

	// An open pull request's rules are not asked.
	w.propose(ruled())
	w.say(status, "/apply prod")
	w.requireSaid(status, "`/apply` was refused")

	w.repo.AddUser("Alice", fakegithub.Write).Comment(status, "/apply")
	w.settle()
	w.requireApplied(files{"dev": "1", "prod": "1"})
}

func TestAPatchNeedsTheRightToEveryStackThatItChanges(t *testing.T) {
	w := newWorld(t)
	w.deploy(tier("dev", "1"), tier("prod", "1"), ruled(`stacks { ["dev"] { commands { patch { permission = "write" } } } }`))
	pull := w.propose(tier("dev", "2"), tier("prod", "2"), ruled(`commands { patch { permission = "write" } }`))
	w.say(pull, "/patch")
	w.requireSaid(pull, "`prod`: the command needs admin permission")
	w.requireDisk(files{"dev": "1", "prod": "1"})

	w.amend(pull, tier("prod", "1"))
	w.settle()
	w.say(pull, "/patch")
	w.requireDisk(files{"dev": "2", "prod": "1"})
}

func TestADecisionIsJudgedWhenGivenAndAgainAtTheMerge(t *testing.T) {
	w := newWorld(t)
	pull := w.stopped()
	w.push(ruled(`commands { absorb { permission = "admin" } }`))
	head := w.head(pull)
	w.say(pull, "/absorb")
	w.requireSaid(pull, "`/absorb` was refused", "needs admin permission")
	require.Equal(t, head, w.head(pull))

	w.say(pull, "/revert")
	w.requireCheck(head, "success")
	w.atOnce(func() {
		w.writer.Commit(main, "Tighten", ruled(`commands { revert { permission = "admin" } }`))
		w.writer.Merge(pull, fakegithub.Squash)
	})
	w.requireCheck(main, "action_required", "changed outside the code")
	w.requireDisk(files{"a": "hand a", "b c": "hand b"})
}

func TestATeamThatCannotBeReadAdmitsNobody(t *testing.T) {
	w := newWorld(t)
	w.push(tier("prod", "1"), ruled(`commands { apply { teams { "no-such-team" } } }`))
	w.repo.CreateTeam("platform", w.writer)
	w.say(w.statusIssue().Number, "/apply")
	w.requireSaid(w.statusIssue().Number, "could not read `no-such-team`", "`GITHUB_TOKEN` can read no team")
	w.requireDisk(files{})
}

func TestMembershipOfATeamIsCheckedAgainWhenAStacksTurnComes(t *testing.T) {
	w, _ := newServed(t)
	member := w.repo.AddUser("member", fakegithub.Write)
	team := w.repo.CreateTeam("platform", member)
	team.Invite(w.writer)
	w.push(tier("dev", "1"), tier("staging", "1"), tier("prod", "1"), pipeline(`commands { apply { teams { "@Acme/Platform" } } }`))
	status := w.statusIssue().Number
	w.say(status, "/apply prod")
	require.NotContains(t, w.requireSaid(status, "members of `acme/platform`"), "could not read")

	member.Comment(status, "/apply prod")
	w.settle()
	w.requireSaid(status, "`prod`: it is waiting for `dev`, `staging`")
	team.Remove(member)
	w.say(status, "/apply dev staging")
	w.requireDisk(files{"dev": "1", "staging": "1"})

	w.repo.CreateTeam("on-call", w.writer)
	w.push(pipeline(`commands { apply { teams { "platform"; "On-Call" } } }`))
	w.say(status, "/apply")
	w.requireApplied(files{"dev": "1", "staging": "1", "prod": "1"})
}
