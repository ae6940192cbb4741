// Package bot holds the bot's end-to-end scenarios: the real binary, real git and real Pkl against the stand-in GitHub.
package bot
