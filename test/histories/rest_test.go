package histories

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/bot"
	"github.com/trueup-iac/trueup/test/fakegithub"
)

// rest gives the bot one sweep with nothing going wrong, after which it must owe nobody anything.
func (w *world) rest() {
	w.note("rest")
	w.settle(bot.Task{Flow: bot.Sweep})
	w.requireChecksEnded()
	w.requireNothingDoubled()
	w.requireAnswers()
	w.requireGreenMeansApplied()
}

func (w *world) checkOn(ref, subject string) fakegithub.CheckRun {
	for _, run := range slices.Backward(w.repo.CheckRuns(ref)) {
		if subject == "" || run.ExternalID == subject {
			return run
		}
	}
	w.broken(7, "%s has no check", ref)
	return fakegithub.CheckRun{}
}

func (w *world) mainCheck() fakegithub.CheckRun { return w.checkOn(main, "0") }

func (w *world) requireChecksEnded() {
	for commit := range w.commits {
		for _, run := range w.repo.CheckRuns(commit) {
			if !run.Completed() {
				w.broken(7, "a check is pending: %+v", run)
			}
		}
	}
	for _, pull := range w.openPulls() {
		w.checkOn(pull.HeadSHA, "")
	}
}

func (w *world) requireNothingDoubled() {
	var openers []string
	for _, thread := range w.threads() {
		if thread.Author == fakegithub.BotLogin && thread.Open {
			openers = append(openers, thread.Title)
		}
		for _, comment := range w.repo.BotComments(thread.Number) {
			// The first line is the hidden marker, which names what the comment answers.
			if marker, _, _ := strings.Cut(comment.Body, "\n"); strings.Count(w.visibleOn(thread.Number), marker) > 1 {
				w.broken(7, "#%d has %s twice", thread.Number, marker)
			}
		}
	}
	if slices.Sort(openers); len(slices.Compact(slices.Clone(openers))) < len(openers) {
		w.broken(7, "the bot has opened something twice: %q", openers)
	}
}

func (w *world) requireAnswers() {
	for _, said := range w.commands {
		later := func(comment fakegithub.Comment) bool { return comment.ID > said.id }
		if said.deleted == 0 && !slices.ContainsFunc(w.repo.BotComments(said.thread), later) {
			w.broken(7, "%s has no answer", said)
		}
	}
	for _, m := range w.restored {
		var rows []string
		for _, issue := range w.repo.Issues() {
			for _, comment := range w.repo.BotComments(issue.Number) {
				if strings.Contains(comment.Body, "Auto-reconcile") {
					rows = append(rows, driftRows(comment.Body)...)
				}
			}
		}
		if !showsDrift(rows, m.label, m.before[m.changed()[0]]) {
			w.broken(3, "%v, and the policy has not said so", m)
		}
	}
}

// disagreements returns the last change to each value in which the cloud differs from the default branch.
func (w *world) disagreements() (found []mutation) {
	declared, live, labels := w.heads[len(w.heads)-1].things, map[string]thing{}, map[string]bool{}
	for _, is := range w.cloud.things() {
		live[is["Name"]], labels[is["Name"]] = is, true
	}
	for label := range declared {
		labels[label] = true
	}
	for label := range labels {
		for _, property := range compared {
			if last := lastChange(w.cloud.log, label, property); live[label][property] != declared[label][property] {
				last.label = label
				found = append(found, last)
			}
		}
	}
	return found
}

func (w *world) requireGreenMeansApplied() {
	if w.mainCheck().Conclusion != "success" {
		return
	}
	for _, last := range w.disagreements() {
		if !last.byHand() && !last.isPatch() {
			w.broken(4, "the default branch's check has passed, but %s is not as declared", last.label)
		}
	}
}

// converge has a person settle all that waits, with nothing but the bot's own commands. The cloud must then be
// exactly what the code says.
func (w *world) converge() {
	w.note("converge")
	for _, pull := range w.openPulls() {
		w.close(pull)
	}
	if w.heads[len(w.heads)-1].rules != "" {
		w.admin.Commit(main, "Lift the rules", fakegithub.Remove(rulesFile))
		w.noteHead()
	}
	const rounds = 6
	for round := 0; ; round++ {
		w.settle(bot.Task{Flow: bot.Drift, Force: true})
		drifted := w.openPulls()
		if len(drifted) == 0 && w.mainCheck().Conclusion == "success" {
			break
		} else if round == rounds {
			w.broken(5, "no command gets the stacks applied: %s", w.mainCheck().Summary)
		}
		for _, pull := range drifted {
			w.settleDrift(pull.Number)
		}
		// The first may only have the plan shown there.
		for tries := 0; tries < 2 && w.mainCheck().Conclusion != "success"; tries++ {
			w.say(w.repo.Issues()[0].Number, "/apply")
			w.settle()
		}
	}
	w.requireAgreement()
	w.rest()
	w.requireSecretHidden()
}

func (w *world) settleDrift(number int) {
	if pull := w.repo.Pull(number); pull.Open && (w.chance(30) || w.checkOn(pull.HeadSHA, "").Conclusion != "success") {
		w.say(number, "/revert")
		w.settle()
	}
	w.merge(number)
	w.settle()
}

func (w *world) requireAgreement() {
	for _, last := range w.disagreements() {
		w.broken(5, "%s is orphaned, missing or not as declared, and nothing says so", last.label)
	}
	if live, declared := len(w.cloud.IDs()), len(w.heads[len(w.heads)-1].things); live != declared {
		w.broken(5, "the cloud has %d resources for %d that are declared", live, declared)
	}
	before := len(w.cloud.log)
	w.settle(bot.Task{Flow: bot.Merge, Force: true})
	if title := w.mainCheck().Title; title != "Nothing to apply" || len(w.cloud.log) > before {
		w.broken(4, "a second simulation says: %s", title)
	}
}

func (w *world) requireSecretHidden() {
	public := []string{w.story(), w.botLog.String(), w.stored.String()}
	for commit := range w.commits {
		public = append(public, w.repo.Files(commit)[codeFile])
		for _, run := range w.repo.CheckRuns(commit) {
			public = append(public, run.Summary, run.Text)
		}
	}
	require.NotContains(w.t, strings.Join(public, "\n"), secret, "promise 6 is broken")
}
