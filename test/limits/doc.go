// Package limits runs the real binary at and past the limits of docs/limits.md, and checks the tests that the docs name.
package limits
