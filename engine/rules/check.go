package rules

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/trueup-iac/trueup/engine/model"
)

// The limits of one file of rules. docs/rules.md lists them.
const (
	maxStacks   = 5000
	maxPatterns = 1000
	// maxBraces bounds one glob, since each pair multiplies the work of matching it.
	maxBraces = 4
	// maxTeams bounds one rule, since each team can cost requests to GitHub.
	maxTeams = 50
	// maxProblems ends a check early when a loop makes the same fault many times.
	maxProblems = 50
)

var (
	teamName = regexp.MustCompile(`^([\w-]+/)?\w[\w.-]*$`)
	userName = regexp.MustCompile(`^\w[\w-]*$`)
)

// checker collects the faults in rules.
type checker struct {
	Rules
	problems model.Problems
}

// fault blames the first line with some text on it.
func (c *checker) fault(near, advice, format string, arguments ...any) {
	if len(c.problems) < maxProblems {
		c.problems = append(c.problems,
			model.Problem{Position: c.Source.Find(near), Message: fmt.Sprintf(format, arguments...), Advice: advice})
	}
}

// Find returns the first line that has some text and is no comment. A computed value has none, and gets the first.
func (s Source) Find(text string) model.Position {
	for i, line := range strings.Split(s.Text, "\n") {
		if strings.Contains(line, text) && !strings.HasPrefix(strings.TrimSpace(line), "//") {
			return model.Position{File: s.Name, Line: i + 1}
		}
	}
	return model.Position{File: s.Name, Line: 1}
}

// Validate returns, as model.Problems, the faults that show without the formae.
func (r Rules) Validate() error {
	c := &checker{Rules: r}
	if len(r.Stacks) > maxStacks || len(r.Files) > maxPatterns {
		c.fault("", "", "the rules pass the limit of %d stacks or %d globs", maxStacks, maxPatterns)
		return c.problems
	}
	c.checkFiles()
	c.checkCommands(r.Commands)
	finished := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(r.Stacks)) {
		c.checkCommands(r.Stacks[name].Commands)
		c.checkOrder([]string{name}, finished)
	}
	if r.Freeze != nil {
		if strings.TrimSpace(r.Freeze.Reason) == "" {
			c.fault("freeze", `Add one, such as: reason = "Release week"`, "the freeze has no reason")
		}
		c.checkFilled("freeze", r.Freeze.Stacks, "the freeze's list of stacks", "Leave it out to freeze every stack.")
	}
	return c.problems.Err()
}

// checkFilled refuses an empty list, which could mean all as well as none.
func (c *checker) checkFilled(near string, list []string, what, advice string) {
	if list != nil && len(list) == 0 {
		c.fault(near, advice, "%s is empty", what)
	}
}

func (c *checker) checkFiles() {
	c.checkFilled("files", c.Files, "the list of files", "Leave it out to take every forma.")
	for _, pattern := range c.Files {
		switch glob, _ := globOf(pattern); {
		case strings.Count(glob, "{") > maxBraces:
			c.fault(strconv.Quote(pattern), "Write several globs.", "a glob passes the limit of %d pairs of braces", maxBraces)
		case glob == "" || !doublestar.ValidatePattern(glob):
			c.fault(strconv.Quote(pattern), `Write it like "stacks/**/*.pkl".`, "%q is not a glob", pattern)
		}
	}
}

func (c *checker) checkCommands(commands Commands) {
	for _, command := range slices.Sorted(maps.Keys(commands)) {
		access := commands[command]
		const advice = "Name somebody, or leave it out."
		c.checkFilled("teams", access.Teams, "the list of teams for /"+string(command), advice)
		c.checkFilled("users", access.Users, "the list of users for /"+string(command), advice)
		if len(access.Teams) > maxTeams {
			c.fault("teams", "", "the rule for /%s passes the limit of %d teams", command, maxTeams)
		}
		for _, team := range access.Teams {
			if !teamName.MatchString(plainName(team)) {
				c.fault(strconv.Quote(team), `Write it as in the team's URL, such as "platform-team".`, "%q is not a team's slug", team)
			}
		}
		for _, user := range access.Users {
			if !userName.MatchString(plainName(user)) {
				c.fault(strconv.Quote(user), "A team goes under `teams`.", "%q is not a login", user)
			}
		}
	}
}

// checkOrder walks on from the end of a path. A stack in finished is false while it is on the path.
func (c *checker) checkOrder(path []string, finished map[string]bool) {
	name := path[len(path)-1]
	if done, met := finished[name]; met {
		if !done {
			c.fault("["+strconv.Quote(name)+"]", "Take one of these out of `follows`.",
				"the order of stacks is a cycle: %s", strings.Join(path[slices.Index(path, name):], " follows "))
		}
		return
	}
	finished[name] = false
	for _, leader := range c.Stacks[name].Follows {
		c.checkOrder(append(path, leader), finished)
	}
	finished[name] = true
}

// CheckStacks refuses rules that name a stack which is not declared. With only a warning, a typo or a renamed stack
// would leave the real one unguarded.
func (r Rules) CheckStacks(declared []model.Stack) error {
	exists, byLowerCase := map[string]bool{}, map[string]string{}
	for _, stack := range declared {
		exists[stack.Name], byLowerCase[strings.ToLower(stack.Name)] = true, stack.Name
	}
	var named []string
	for name, stack := range r.Stacks {
		named = append(append(named, name), stack.Follows...)
	}
	if r.Freeze != nil {
		named = append(named, r.Freeze.Stacks...)
	}
	slices.Sort(named)
	c := &checker{Rules: r}
	for _, name := range slices.Compact(named) {
		if exists[name] {
			continue
		}
		advice := "Correct the name, or take the rule out together with its stack."
		if meant := byLowerCase[strings.ToLower(strings.TrimSpace(name))]; meant != "" {
			advice = fmt.Sprintf("Did you mean %q? Letter case and spaces count.", meant)
		}
		c.fault(strconv.Quote(name), advice, "a rule names the stack %q, which no forma declares", name)
	}
	return c.problems.Err()
}

// IdleGlobs warns of each glob that selects none of the formae.
func (r Rules) IdleGlobs(formae []string) (warnings []model.Warning) {
	for _, pattern := range r.Files {
		glob, excludes := globOf(pattern)
		if !excludes && !slices.ContainsFunc(formae, func(name string) bool { return doublestar.MatchUnvalidated(glob, name) }) {
			warnings = append(warnings, model.Warning{
				Message: fmt.Sprintf("%s: the glob %q selects no forma.", r.Source.Find(strconv.Quote(pattern)), pattern),
			})
		}
	}
	return warnings
}
