package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyAReleaseIsNamedByItsVersion(t *testing.T) {
	const commit = "0123456789abcdef0123456789abcdef01234567"
	for version, want := range map[string]string{
		"1.2.3": "v1.2.3", "v1.2.3": "v1.2.3", "v2.0.0-rc.1": "v2.0.0-rc.1",
		"dev": commit, "0123456": commit, "v1.2.3-4-g0123456": commit, "v1.2.3-dirty": commit,
		"0.0.1-SNAPSHOT-0123456": commit, "v0.0.0-20270101000000-0123456789ab": commit,
	} {
		assert.Equal(t, want, refOf(commit, version), version)
	}
	assert.Equal(t, "main", refOf("", "dev", "(devel)"))
}
