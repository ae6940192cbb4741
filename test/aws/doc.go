// Package aws tests the real binary, with schemas that it generates itself, against the stand-in for Cloud Control.
package aws
