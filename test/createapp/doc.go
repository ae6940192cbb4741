// Package createapp tests `trueup create-app` through the real binary, with a browser's part played against the
// stand-in GitHub.
package createapp
