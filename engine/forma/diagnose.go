package forma

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apple/pkl-go/pkl"

	"github.com/trueup-iac/trueup/engine/model"
)

const (
	maxReportSize    = 4 << 20
	maxMessageLength = 1000
	maxExcerptWidth  = 160
	overflowMessage  = "a value is defined in terms of itself, or a recursion never ends (stack overflow)"
)

var (
	// framePattern finds a source line, the carets under it and the module. Repeated frames are drawn in a box.
	framePattern   = regexp.MustCompile(`(?m)^[│ ]*(\d+) \| (.*)\n(?:│ )*([ \t]*)(\^*)\n[│ ]*at .*? \((\w+:\S*?)(?:, line \d+)?\)$`)
	assignment     = regexp.MustCompile(`(\w+)\s*=\s*(\w+)`)
	internalNames  = regexp.MustCompile(regexp.QuoteMeta(packageURI) + `([^@]+)@[\d.]+#|` + scheme + `:[^\s` + "`" + `]*`)
	missingPackage = regexp.MustCompile("^Cannot find (?:a )?dependency named `(.*?)`")
	missingSchema  = regexp.MustCompile("^I/O error loading module `(@.*?)`\\.\n(schemas/.*): file does not exist")
	refusedURI     = regexp.MustCompile("^Refusing to (?:read resource|load module|import module) `(.*?)` because")
)

// frame is one step of a Pkl stack trace.
type frame struct {
	module       location
	line, column int
	width        int
	source       string
}

// diagnose turns Pkl's report into a problem that points at the user's own code. Its position is empty if the report
// names no file of the project.
func diagnose(tree *tree, failure *pkl.EvalError) model.Problem {
	report := strings.TrimPrefix(failure.ErrorOutput, "–– Pkl Error ––\n")
	if len(report) > maxReportSize {
		// The message comes first and the frames last.
		report = report[:maxReportSize/2] + report[len(report)-maxReportSize/2:]
	}
	message, frames := report, []frame{}
	for i, span := range framePattern.FindAllStringSubmatchIndex(report, -1) {
		group := func(n int) string { return report[span[2*n]:span[2*n+1]] }
		if i == 0 {
			message, _, _ = strings.Cut(report[:span[0]], "┌─")
		}
		line, _ := strconv.Atoi(group(1)) // The pattern admits digits only.
		frames = append(frames, frame{
			module: tree.find(group(5)), line: line, source: group(2), width: len(group(4)),
			column: max(len(group(3))-len(group(1)+" | "), 0) + 1,
		})
	}
	problem := model.Problem{Message: plainMessage(tree, message)}
	if _, guesses, found := strings.Cut(report, "Did you mean any of the following?\n"); found {
		guesses, _, _ = strings.Cut(strings.TrimSpace(guesses), "\n\n")
		problem.Advice = "Did you mean " + strings.ReplaceAll(guesses, "\n", " or ") + "?"
	}
	if own, ok := usersFrame(frames, problem.Message); ok {
		// Pkl shows the line without its indentation.
		problem.Position = model.Position{File: own.module.name, Line: own.line, Column: own.column + own.indentation()}
		problem.Excerpt = own.excerpt()
	}
	advise(&problem)
	return problem
}

// usersFrame returns the innermost frame in the project. A value that breaks a schema's rule is the user's fault, and
// not the schema's.
func usersFrame(frames []frame, message string) (frame, bool) {
	frames = slices.DeleteFunc(slices.Clone(frames), func(f frame) bool { return !f.module.inProject() })
	if len(frames) == 0 {
		return frame{}, false
	}
	if strings.HasPrefix(message, "Expected value of type") || strings.HasPrefix(message, "Type constraint") {
		at := slices.IndexFunc(frames, func(f frame) bool { return !strings.HasPrefix(f.module.name, schemasFolder+"/") })
		return frames[max(at, 0)], true
	}
	return frames[0], true
}

func (f frame) indentation() int {
	number := 0
	for line := range strings.Lines(f.module.source()) {
		if number++; number == f.line {
			return max(strings.Index(line, f.source), 0)
		}
	}
	return 0
}

// excerpt returns the frame's line and carets, cut to a window where the line is long.
func (f frame) excerpt() string {
	source := []rune(strings.ReplaceAll(f.source, "\t", " "))
	at := min(f.column-1, len(source))
	from := max(0, min(at-maxExcerptWidth/2, len(source)-maxExcerptWidth))
	until := min(from+maxExcerptWidth, len(source))
	gutter := strconv.Itoa(f.line) + " | "
	return gutter + string(source[from:until]) + "\n" +
		strings.Repeat(" ", len(gutter)+at-from) + strings.Repeat("^", max(1, min(f.width, until-at)))
}

// plainMessage names files as the user does, and bounds the length, since Pkl quotes whole values.
func plainMessage(tree *tree, message string) string {
	message = internalNames.ReplaceAllStringFunc(message, func(uri string) string {
		if name := internalNames.FindStringSubmatch(uri)[1]; name != "" {
			return "@" + name
		}
		if module := tree.find(uri); module.tree != nil {
			return module.importName()
		}
		return strings.Replace(strings.TrimPrefix(uri, scheme+":"), rootPath, "..", 1)
	})
	message = strings.NewReplacer("IOException: ", "", "\n\n", "\n").Replace(strings.TrimSpace(message))
	return fmt.Sprintf("%.*s", maxMessageLength, message)
}

// advise rewords the errors whose own text leads nowhere here, such as those that name Pkl's command-line flags.
func advise(problem *model.Problem) {
	const vendor = "Remote packages are not fetched: copy one into schemas/NAME/ to import it as @NAME."
	if match := missingPackage.FindStringSubmatch(problem.Message); match != nil {
		problem.Message = fmt.Sprintf("there is no package @%s: the project has no folder schemas/%[1]s", match[1])
		problem.Advice = "`trueup schema` generates a plugin's schemas. " + vendor
	}
	if match := missingSchema.FindStringSubmatch(problem.Message); match != nil {
		problem.Message = fmt.Sprintf("there is no module %s: %s does not exist", match[1], match[2])
		problem.Advice = "Run `trueup schema` to generate the schemas that the project imports, and commit them."
	}
	if strings.HasPrefix(problem.Message, "Error parsing CA certificate") {
		problem.Message = "a module on the network is outside the project, and Pkl may read only the project's own files"
		problem.Advice = vendor
	}
	if match := refusedURI.FindStringSubmatch(problem.Message); match != nil {
		problem.Message = fmt.Sprintf("`%s` is outside the project, and Pkl may read only the project's own files", match[1])
		switch kind, _, _ := strings.Cut(match[1], ":"); kind {
		case "env", "prop":
			problem.Advice = `Write the value in the code, or use formae.secret("NAME") for one that must stay out of it.`
		case "package", "projectpackage":
			problem.Advice = vendor
		}
	}
	if strings.HasPrefix(problem.Message, "A stack overflow") || strings.Contains(problem.Message, "java.lang.StackOverflowError") {
		problem.Message = overflowMessage
		blameSelfAssignment(problem, problem.Excerpt)
	}
}

// blameSelfAssignment looks in code for the usual cause of a stack overflow. It returns its line, or zero.
func blameSelfAssignment(problem *model.Problem, code string) int {
	number := 0
	for line := range strings.Lines(code) {
		number++
		for _, match := range assignment.FindAllStringSubmatch(commentOrString.ReplaceAllString(line, `""`), -1) {
			if match[1] == match[2] {
				problem.Advice = fmt.Sprintf("In `%s = %[1]s` the right side means the property itself: "+
					"give the outer value another name.", match[1])
				return number
			}
		}
	}
	return 0
}
