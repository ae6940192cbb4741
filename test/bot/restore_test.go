package bot

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/rig"
)

func TestAReviewInABackupApprovesNoSecondCreate(t *testing.T) {
	w, service := newServed(t)
	operator := rig.NewProject(t)
	w.deploy(stack("app", file("a", "1")))
	pull := w.propose(stack("app", file("a", "1"), file("b", "1")))
	operator.MustRun("state", "export", "backup.tgz", "--state", fmt.Sprint(service.StateURL, "/", w.repo.ID))
	w.merge(pull)
	w.requireApplied(files{"a": "1", "b": "1"})

	service.Stop()
	// A file cannot be made twice, as a cloud's resource can. Without it, a second create would show.
	require.NoError(t, os.Remove(filepath.Join(service.LocalRoot(w.repo), "b")))
	service.StateURL += "-restored"
	operator.MustRun("state", "import", "backup.tgz", "--state", fmt.Sprint(service.StateURL, "/", w.repo.ID))
	service.Start()
	w.settle()
	w.requireSaid(pull, "NOT REVIEWED", "restored from a backup")
	w.requireDisk(files{"a": "1"})

	w.say(pull, "/apply")
	w.deploy(stack("app", file("a", "1"), file("b", "1"), file("c", "1")))
	w.requireApplied(files{"a": "1", "b": "1", "c": "1"})
}

// What restored state takes for deleted may have been made again, under another id, after the backup.
func TestAutoReconcileCreatesNothingAfterARestore(t *testing.T) {
	w, service := newServed(t)
	operator := rig.NewProject(t)
	w.deploy(reconciling(twoFiles("1", "1")))
	service.Stop()
	operator.MustRun("state", "export", "backup.tgz", "--state", fmt.Sprint(service.StateURL, "/", w.repo.ID))
	service.StateURL += "-restored"
	operator.MustRun("state", "import", "backup.tgz", "--state", fmt.Sprint(service.StateURL, "/", w.repo.ID))
	require.NoError(t, os.Remove(filepath.Join(service.LocalRoot(w.repo), "b")))
	service.Start()
	w.settle()
	w.checkDrift()
	w.requireDisk(files{"a": "1"})
	w.onlyDriftPull()
}
