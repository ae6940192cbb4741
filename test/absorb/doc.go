// Package absorb tests the editing of Pkl source, with real Pkl and the real engine.
package absorb
