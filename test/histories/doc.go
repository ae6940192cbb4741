// Package histories runs the bot's flows through seeded random histories of what people do and what goes wrong, and
// judges them only by what people could see: comments, checks, the default branch and the cloud.
//
// The flows, git, Pkl and state are real. GitHub and the cloud are stand-ins.
package histories
