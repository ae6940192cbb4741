package forma

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/trueup-iac/trueup/engine/model"
)

// The limits of one evaluation. docs/limits.md lists them.
const (
	defaultTimeout = time.Minute
	defaultMemory  = 4 << 30
	maxFileSize    = 64 << 20
	maxHeaderSize  = 1 << 20
	maxReadSize    = 1 << 30
	// minReadSize is what a read counts as at the least, since an empty file takes time too.
	minReadSize   = 4 << 10
	maxResultSize = 256 << 20
	maxEntries    = 100_000
	// maxValues bounds the decoded result. A value of one byte in Pkl's encoding takes dozens here.
	maxValues      = 10_000_000
	maxTextSize    = 32 << 20
	maxNesting     = 100
	maxLabelLength = 512
	maxLinks       = 40
	// maxFailedFiles ends an evaluation early when a shared module breaks every file.
	maxFailedFiles = 10
	// maxFaults is how many of one entry's values are reported, since a loop can repeat a fault millions of times.
	maxFaults    = 20
	maxRulesSize = 256 << 10
	// maxCachedRules is how many versions of trueup.pkl an evaluator remembers.
	maxCachedRules = 256
)

var (
	errTimeout       = errors.New("out of time")
	errTooLarge      = errors.New("too large")
	errTooManyValues = errors.New("too many values")
	errReadTooMuch   = fmt.Errorf("the files that were read pass the limit of %d GiB in all", maxReadSize>>30)
)

// readMeter adds up what is read of a project. Git stores equal files once, so a small commit can hold any amount.
type readMeter struct{ total atomic.Int64 }

func (m *readMeter) add(size int) error {
	if m.total.Add(int64(max(size, minReadSize))) > maxReadSize {
		return errReadTooMuch
	}
	return nil
}

// explainLimit turns a spent limit into a problem of the file that was being evaluated.
func (e *Evaluator) explainLimit(err error, file string) error {
	problem := model.Problem{
		Position: model.Position{File: file},
		Advice:   "Look for a loop or a recursion that never ends, or one that makes far more than was meant.",
	}
	switch {
	case errors.Is(err, errTimeout):
		problem.Message = fmt.Sprintf("the evaluation did not finish within its time limit of %s", e.options.Timeout)
	case errors.Is(err, errOutOfMemory):
		problem.Message = fmt.Sprintf("the evaluation needs more than its memory limit of %d MiB", e.options.MaxMemory>>20)
	case errors.Is(err, errCrowdedOut):
		// It depends on what else ran, so it must not pass for a fault in the code, which a merge never tries again.
		return fmt.Errorf("evaluations passed the memory limit of %d MiB that they share on this machine, "+
			"and this project's held the most", e.options.SharedMemory>>20)
	case errors.Is(err, errTooLarge):
		problem.Message = fmt.Sprintf("the declarations pass the limit of %d entries or %d MiB", maxEntries, maxResultSize>>20)
	case errors.Is(err, errTooManyValues):
		problem.Message = fmt.Sprintf("the declarations pass the limit of %d values", maxValues)
	default:
		return err
	}
	return model.Problems{problem}
}
