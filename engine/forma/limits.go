package forma

import "time"

// The limits of one evaluation. docs/forma.md lists them.
const (
	defaultTimeout = time.Minute
	defaultMemory  = 4 << 30
	maxFileSize    = 64 << 20
	maxHeaderSize  = 1 << 20
	maxResultSize  = 256 << 20
	maxEntries     = 100_000
	maxNesting     = 100
	maxLabelLength = 512
	maxLinks       = 40
	// maxFailedFiles ends an evaluation early when a shared module breaks every file.
	maxFailedFiles = 10
	maxRulesSize   = 256 << 10
	// maxCachedRules is how many versions of trueup.pkl an evaluator remembers.
	maxCachedRules = 256
)
