package limits

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../.."

var namedTest = regexp.MustCompile("`([\\w/]+)\\.(Test\\w+)`")

func TestEachGuardNamesATestThatExists(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(root, "docs", "security.md"))
	require.NoError(t, err)
	_, guards, _ := strings.Cut(string(page), "\n## Guards\n")
	guards, _, _ = strings.Cut(guards, "\n## ")
	require.Regexp(t, namedTest, guards)
	for row := range strings.Lines(guards) {
		if strings.HasPrefix(row, "| ") && !strings.HasSuffix(row, "| Test |\n") {
			assert.Regexp(t, namedTest, row)
		}
	}
	named := namedTest.FindAllStringSubmatch(string(page), -1)
	assert.Len(t, regexp.MustCompile(`\bTest[A-Z]`).FindAllString(string(page), -1), len(named), "a test is named without its package")
	for _, match := range named {
		assert.True(t, hasTest(t, match[1], match[2]), "%s does not exist", match[0])
	}
}

func hasTest(t *testing.T, folder, name string) bool {
	paths, err := filepath.Glob(filepath.Join(root, folder, "*_test.go"))
	require.NoError(t, err)
	for _, path := range paths {
		code, err := os.ReadFile(path)
		require.NoError(t, err)
		if strings.Contains(string(code), "\nfunc "+name+"(t *testing.T)") {
			return true
		}
	}
	return false
}
