package git

// Shrink sets limits that a test can reach in no time.
func (m *Mirror) Shrink(fetch, memory, mirror int64, entries int) {
	m.limits = limits{branchFetch: 4 * fetch, pullFetch: fetch, memory: memory, mirror: mirror, slack: mirror, entries: entries}
}

// Age makes it seem that no pull request has been fetched, and nothing collected, for a long time.
func (m *Mirror) Age() {
	clear(m.pulls.used)
	m.upkeep = upkeep{size: m.upkeep.size}
}
