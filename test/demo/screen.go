package main

import (
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/fatih/color"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

var (
	bold       = color.New(color.Bold)
	faint      = color.New(color.Faint)
	signColors = map[byte]*color.Color{'+': color.New(color.FgGreen), '-': color.New(color.FgRed), '~': color.New(color.FgYellow), '@': faint}

	// GitHub does not show these either.
	htmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)
)

// screen lays the demo out for a terminal.
type screen struct{ out io.Writer }

func (s screen) heading(number int, title string) {
	fmt.Fprintf(s.out, "\n%s\n\n", bold.Sprintf("%d. %s", number, title))
}

func (s screen) say(format string, args ...any) {
	fmt.Fprintf(s.out, "   "+format+"\n", args...)
}

// showComment prints Markdown as the bot wrote it.
func (s screen) showComment(body string) {
	s.frame(fakegithub.BotLogin, strings.TrimSpace(htmlComment.ReplaceAllString(body, "")))
}

func (s screen) showDiff(name, before, after string) {
	// The frame names the file, so the diff's own two header lines go.
	_, hunks, _ := strings.Cut(udiff.Unified("", "", before, after), "@@")
	s.frame(name, colorBySign("@@"+hunks))
}

func (s screen) showChangedFiles(before, after fakegithub.Files) {
	signs := map[string]string{}
	for path := range before {
		signs[path] = "-"
	}
	for path, content := range after {
		switch old, existed := before[path]; {
		case !existed:
			signs[path] = "+"
		case old != content:
			signs[path] = "~"
		default:
			signs[path] = " "
		}
	}
	var list strings.Builder
	for _, path := range slices.Sorted(maps.Keys(signs)) {
		fmt.Fprintln(&list, signs[path], path)
	}
	s.frame("files", colorBySign(list.String()))
}

func colorBySign(text string) string {
	var colored strings.Builder
	for line := range strings.Lines(text) {
		if ink := signColors[line[0]]; ink != nil {
			line = ink.Sprint(strings.TrimSuffix(line, "\n")) + "\n"
		}
		colored.WriteString(line)
	}
	return colored.String()
}

func (s screen) frame(title, text string) {
	fmt.Fprintf(s.out, "\n   %s %s\n", faint.Sprint("╭─"), bold.Sprint(title))
	for line := range strings.Lines(text) {
		s.say("%s %s", faint.Sprint("│"), strings.TrimSuffix(line, "\n"))
	}
	s.say("%s\n", faint.Sprint("╰─"))
}
