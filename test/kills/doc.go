// Package kills kills, pauses and races the real binary, through each door and on each kind of store, and then counts
// what the cloud holds.
//
// TRUEUP_TEST_KILLS is the number of kills that must land in the middle of an apply, and TRUEUP_TEST_SEED chooses their
// moments. Both have defaults that suit CI.
package kills
