package action

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/templates"
)

// The runner drops a step's later annotations of a level, and cuts a longer message.
const (
	annotationsALevel = 10
	annotationLength  = 4096
)

type level string

const (
	noticeLevel  level = "notice"
	warningLevel level = "warning"
	errorLevel   level = "error"
)

var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Runner is the only writer of the job's log, in which some lines are commands. It is safe for concurrent use.
type Runner struct {
	mutex     sync.Mutex
	out       io.Writer
	annotated map[level]int
}

// NewRunner takes the step's standard output.
func NewRunner(out io.Writer) *Runner { return &Runner{out: out, annotated: map[level]int{}} }

// Mask makes the runner hide a value from here on. It goes through the log by lines, so each is masked by itself too.
func (r *Runner) Mask(secret string) {
	lines := strings.FieldsFunc(secret, func(c rune) bool { return c == '\n' || c == '\r' })
	if len(lines) > 1 {
		lines = append(lines, secret)
	}
	for _, line := range lines {
		if line = strings.TrimSpace(line); line != "" {
			r.write("::add-mask::" + escapeData.Replace(line))
		}
	}
}

// Fail shows why the job is red.
func (r *Runner) Fail(cause error) { r.annotate(errorLevel, github.Annotation{Message: cause.Error()}) }

// annotate shows a message on the run's page, and beside the line if it has one. Past the runner's limit it is only logged.
func (r *Runner) annotate(at level, note github.Annotation) {
	r.mutex.Lock()
	r.annotated[at]++
	full := r.annotated[at] > annotationsALevel
	r.mutex.Unlock()
	var properties, place string
	if note.File != "" {
		properties = fmt.Sprintf(" file=%s,line=%d", escapeProperty.Replace(templates.Printable(note.File)), note.Line)
		place = fmt.Sprintf("%s:%d: ", note.File, note.Line)
	}
	if full {
		r.say(fmt.Sprintf("%s: %s%s", at, place, note.Message))
		return
	}
	message := fmt.Sprintf("%.*s", annotationLength, templates.PrintableLines(note.Message))
	r.write(fmt.Sprintf("::%s%s::%s", at, properties, escapeData.Replace(message)))
}

// say logs any text as text.
func (r *Runner) say(text string) { r.write(templates.PrintableLines(text)) }

func (r *Runner) write(line string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	fmt.Fprintln(r.out, line)
}

// appendTo adds to one of the files that the runner reads after the step. Outside a runner there is none.
func appendTo(path, text string) error {
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if _, err := file.WriteString(text); err != nil {
		file.Close()
		return err
	}
	return file.Close()
}
