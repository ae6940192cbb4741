package templates

import "errors"

// GitHub counts a comment in characters and a check in bytes. Counting bytes is safe for both.
const (
	// MarkerRoom is how many characters a Report's comment leaves free, for the bot's hidden marker.
	MarkerRoom   = 1024
	commentLimit = 65536 - MarkerRoom
	checkLimit   = 65535
)

// Report is one result, worded for a comment and for a check run. Each part is within GitHub's limit.
type Report struct {
	// Title is the check's title: one short line of plain text.
	Title   string
	Comment string
	// Summary and Text are the check's overview and its details. Text may be empty.
	Summary string
	Text    string
}

// report renders the templates kind.title, kind.comment, kind.summary and kind.text.
func report[V any](kind string, view V) (Report, error) {
	title, titleErr := Render(kind+".title", view)
	comment, commentErr := fit(kind+".comment", view, commentLimit)
	summary, summaryErr := fit(kind+".summary", view, checkLimit)
	text, textErr := fit(kind+".text", view, checkLimit)
	return Report{title, comment, summary, text}, errors.Join(titleErr, commentErr, summaryErr, textErr)
}
