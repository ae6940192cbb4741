// Package awstypes takes a generated instance of every AWS resource type through its whole life, with the real
// binary, the Pkl that it generates and the Cloud Control stand-in. It needs TRUEUP_TEST_DATA.
package awstypes
