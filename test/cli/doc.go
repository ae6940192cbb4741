// Package cli tests the command line end to end: the real binary, the real pkl, and real files as the cloud.
package cli
