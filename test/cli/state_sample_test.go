package cli

import (
	"flag"
	"strings"
	"testing"
)

var sampleFlag = flag.String("sample", "", "the folder of a state format's sample, beside which TestWriteBackupSample leaves a backup")

// TestWriteBackupSample takes the sample of a new state format through a restore, a use of another stack and a forget.
// Leases name their host, so give it another name:
//
//	unshare -ru sh -c 'hostname sample && go test ./test/cli -run TestWriteBackupSample -sample "$PWD/state/testdata/format-N"'
func TestWriteBackupSample(t *testing.T) {
	if *sampleFlag == "" {
		t.Skip("give a folder with -sample")
	}
	p := newProject(t)
	p.MustRun("state", "export", "first.tgz", "--state", *sampleFlag)
	p.Env = []string{"TRUEUP_KEEPER=" + strings.TrimSpace(p.Read("first.tgz.key"))}
	p.MustRun("state", "import", "first.tgz")
	p.shareDirectory("v1", file("forgotten", "1"))
	p.MustRun("apply", "--yes", "--after-restore")
	p.MustRun("state", "forget", "forgotten", "--yes")
	p.MustRun("state", "export", *sampleFlag+".tgz")
}
