// Package action tests action.yml, its install script and the workflows that `trueup init` writes.
package action
