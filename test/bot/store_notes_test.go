package bot

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/state"
	"github.com/trueup-iac/trueup/test/rig"
)

func stateFolder(w *world, service *rig.Service) string {
	return filepath.Join(strings.TrimPrefix(service.StateURL, "file://"), strconv.FormatInt(w.repo.ID, 10))
}

func TestBadNotesOfAPullRequestStopNoMerge(t *testing.T) {
	w, service := newServed(t)
	store, notes := openState(w, service), filepath.Join(stateFolder(w, service), "notes", "pulls")
	bystander, pull := w.propose(stack("other", file("b", "1"))), w.propose(stack("app", file("a", "1")))

	// In the ledger, an operation with no address could never be read again.
	review := map[string]any{"head": w.head(pull), "stacks": map[string]any{"app": map[string]any{"operations": []struct{}{{}}}}}
	require.NoError(t, state.PutNote(t.Context(), store, review, "pulls", "reviews", strconv.Itoa(pull)))
	require.NoError(t, os.Truncate(filepath.Join(notes, "simulations", fmt.Sprint(bystander, ".json")), 1<<30))
	for _, stray := range []string{"junk.json", "0.json", "999.json"} {
		require.NoError(t, os.WriteFile(filepath.Join(notes, "simulations", stray), nil, 0o600))
	}

	w.merge(pull)
	w.requireDisk(files{})
	w.requireSaid(pull, "/apply")
	w.say(pull, "/apply")
	w.requireApplied(files{"a": "1"})
	require.Contains(t, service.Log(), fmt.Sprintf("notes/pulls/reviews/%d.json", pull))
	require.Contains(t, service.Log(), fmt.Sprintf("notes/pulls/simulations/%d.json is over the limit", bystander))
	require.NoFileExists(t, filepath.Join(notes, "simulations", "999.json"))

	w.merge(bystander)
	w.requireApplied(files{"a": "1", "b": "1"})
}

func TestADamagedLedgerIsRefusedByName(t *testing.T) {
	w, service := newServed(t)
	pull := w.propose(stack("app", file("a", "1")))
	path := filepath.Join(stateFolder(w, service), "notes", "bot", "ledger.json")
	good, err := os.ReadFile(path)
	require.NoError(t, err)

	require.NoError(t, os.WriteFile(path, nil, 0o600))
	w.merge(pull)
	w.requireCheck(main, "failure", "ledger.json", "truncated or corrupt")
	w.requireDisk(files{})

	require.NoError(t, os.WriteFile(path, good, 0o600))
	w.sweep()
	w.requireDisk(files{"a": "1"})
}
