package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/state"
)

// recollection is what a script reads from history, show and the state commands.
type recollection struct {
	Runs []struct {
		ID, Mode, Result, Actor, Commit string
		PullRequests                    []int
		Planned                         model.Counts
		Recorded                        int
		Failures                        []model.Failure
		Changes                         []struct {
			Address, From       model.Address
			Action              string
			Restored            []string
			Properties, Options []struct {
				Path          string
				Before, After json.RawMessage
			}
		}
	}
	Records []struct {
		Address, Former    model.Address
		NativeID           string
		Target             struct{ Label string }
		Options            struct{ Protect bool }
		Declared, Observed map[string]json.RawMessage
		Uses, UsedBy       []model.Address
		Intent             *struct {
			Action  string
			Unknown bool
		}
	}
	Forgotten []model.Address
	Backup    struct {
		KeyFile, Repository string
		Stacks              map[string]int
		Notes               int
	}
}

func (p project) recall(args ...string) (r recollection) {
	p.t.Helper()
	result := p.MustRun(append(args, "--output", "json")...)
	require.NotContains(p.t, result.Stdout, ": null")
	require.NoError(p.t, json.Unmarshal([]byte(result.Stdout), &r), result)
	return r
}

// story lists the changes of all runs as "action stack/label", with the move of Content if there is one.
func (r recollection) story() (lines []string) {
	for _, run := range r.Runs {
		for _, change := range run.Changes {
			line := change.Action + " " + change.Address.Stack + "/" + change.Address.Label
			for _, property := range change.Properties {
				if property.Path == "Content" {
					line += strings.ReplaceAll(fmt.Sprintf(" %s>%s", property.Before, property.After), `"`, "")
				}
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func (p project) openState(url string, options state.Options) *state.Store {
	p.t.Helper()
	store, err := state.Open(p.t.Context(), url, options)
	require.NoError(p.t, err)
	p.t.Cleanup(func() { _ = store.Close() })
	return store
}

// startRun takes the lease on stack "app", as a run of the bot does, and records events.
func (p project) startRun(run model.Run, events ...model.Event) (*state.Store, *state.Writer) {
	p.t.Helper()
	store := p.openState(p.Path(".trueup/state"), state.Options{LeaseTerm: time.Hour})
	contents, err := store.Load(p.t.Context())
	require.NoError(p.t, err)
	log, err := store.Begin(p.t.Context(), contents.Stacks["app"], run)
	require.NoError(p.t, err)
	require.NoError(p.t, log.Append(events...))
	return store, log
}

func reconciling() model.Run { return model.Run{Mode: model.Reconcile, Started: time.Now()} }

func TestHistoryListsRunsOfAllStacksNewestFirst(t *testing.T) {
	p := newProject(t)
	require.Empty(t, p.recall("history").Runs)
	require.False(t, p.Exists(".trueup"))
	p.declare(file("a", "1"))
	p.apply()
	p.Write("other.pkl", forma("other", file("b", "1"), file("c", "1")))
	p.apply()
	merge := reconciling()
	merge.Origin = model.Origin{Commit: "0123456789abcdef", PullRequests: []int{7, 9}, Actor: "octo\x1b[2Jcat\n::error::x"}
	store, _ := p.startRun(merge)

	runs := p.recall("history").Runs
	require.Len(t, runs, 3)
	require.Equal(t, []string{"running", "other@1", "app@1"}, []string{runs[0].Result, runs[1].ID, runs[2].ID})
	require.Equal(t, merge.Origin, model.Origin{Commit: runs[0].Commit, PullRequests: runs[0].PullRequests, Actor: runs[0].Actor})
	require.Equal(t, model.Counts{Create: 2}, runs[1].Planned)
	if me, err := user.Current(); err == nil {
		require.Equal(t, me.Username, runs[1].Actor)
	}
	require.NoError(t, store.Close())
	printed := p.MustRun("history").Stdout
	require.Regexp(t, `app@\d+ +reconcile +killed +octo.* 0123456789 +#7,#9 .*\n.*other@1 +reconcile +succeeded .* 2 created\n`, printed)
	require.NotRegexp(t, `(?m)\x1b|^::`, printed)

	require.Len(t, p.recall("history", "--limit", "2").Runs, 2)
	require.Len(t, p.recall("history", "--stack", "other").Runs, 1)
	require.ErrorContains(t, p.json("history", "--stack", "typo").Errors, "app, other")
	require.ErrorContains(t, p.json("history", "--limit", "0").Errors, "--limit")
	require.ErrorContains(t, p.json("history", "typo").Errors, `"typo" is not`)
	p.apply()
}

func TestHistoryFollowsAResourceThroughItsLife(t *testing.T) {
	p := newProject(t)
	declared := func(label, content, more string) string {
		return fmt.Sprintf(`new fs.File { label = %q; name = "a.txt"; content = %q; %s }`, label, content, more)
	}
	p.declare(declared("a", "1", ""), file("bystander", "1"))
	p.apply()
	p.declare(declared("a", "2", ""), file("bystander", "2"))
	p.apply()
	p.declare(declared("b", "3", `alias = "a"`), file("bystander", "2"))
	p.apply()
	p.Write("a.txt", "by hand")
	id := p.json("drift").Drift[0].ID
	require.Len(t, p.recall("history", id).Runs, 3)
	p.MustRun("apply", "--yes", "--force")
	p.Write("a.txt", "4")
	p.MustRun("apply", "--yes", "--absorb", "all")
	p.declare(file("bystander", "2"))
	p.Write("other.pkl", forma("other", declared("c", "4", `alias = "app/Local::FS::File/b"`)))
	p.apply()
	p.Write("other.pkl", forma("other"))
	p.apply()

	life := p.recall("history", " C ")
	require.ElementsMatch(t, []string{"rename other/c", "forget app/b"}, life.story()[1:3])
	require.Equal(t, "delete other/c 4>", life.story()[0])
	require.Equal(t, []string{"absorb app/b 3>4", "update app/b", "update app/b 2>3", "update app/a 1>2", "create app/a >1"}, life.story()[3:])
	require.Equal(t, []string{"Content"}, life.Runs[4].Changes[0].Restored)
	require.Equal(t, "a", life.Runs[5].Changes[0].From.Label)
	require.Equal(t, life.story(), p.recall("history", "a").story())
	require.Equal(t, life.story()[3:], p.recall("history", "app/Local::FS::File/a").story()[1:])
	require.Regexp(t, `(?s)update app/\S+/b\n.*renamed from app/\S+/a\n.*- Content: "2"\n.*\+ Content: "3"`, p.MustRun("history", "b").Stdout)
}

func TestHistoryReadsNoFurtherThanItShows(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"))
	p.apply()
	for range 40 {
		run := reconciling()
		_, log := p.startRun(run)
		run.Result = model.Succeeded
		require.NoError(t, log.End(run))
	}
	for _, content := range []string{"2", "3"} {
		p.declare(file("a", content))
		p.apply()
	}
	old, err := filepath.Glob(p.Path(".trueup/state/stacks/app/*/*-60.entry"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(old[0], []byte("damaged"), 0o600))

	newest := p.recall("history", "--limit", "5").Runs
	require.Len(t, newest, 5)
	require.Equal(t, []string{"update app/a 2>3"}, p.recall("history", "a", "--limit", "1").story())
	require.Equal(t, []string{"update app/a 2>3"}, p.recall("show", newest[0].ID).story())
	require.Equal(t, []string{"create app/a >1"}, p.recall("show", "app@2").story())
	require.ErrorContains(t, p.json("history", "--limit", "100").Errors, "-60.entry")
	require.ErrorContains(t, p.json("state", "export", "backup.tgz").Errors, "-60.entry")
	require.False(t, p.Exists("backup.tgz"))
	p.requireSettled()
}

func TestHistoryTellsOfAKillAndItsRecovery(t *testing.T) {
	p := newProject(t)
	running := p.startStalledApply()
	require.NoError(t, running.cmd.Process.Kill())
	running.requireExit(-1)
	p.apply()

	runs := p.recall("history", "all").Runs
	require.Equal(t, []string{"succeeded", "killed"}, []string{runs[0].Result, runs[len(runs)-1].Result})
	recorded := 0
	for i, run := range runs {
		recorded += run.Recorded
		require.Equal(t, i > 0 && i < len(runs)-1, run.Result == "recovered")
		for _, change := range run.Changes {
			require.Equal(t, "create", change.Action)
		}
	}
	require.Equal(t, manyFiles, recorded)
}
