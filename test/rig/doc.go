// Package rig runs the real trueup binary for end-to-end tests and the demo:
// on the command line in a [Project], or as a service against the stand-in GitHub.
package rig
