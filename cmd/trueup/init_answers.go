package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

var (
	regionSyntax = regexp.MustCompile(`^[a-z]{2,}(-[a-z]+)+-\d+$`)
	roleSyntax   = regexp.MustCompile(`^arn:aws[a-z-]*:iam::(\d{12}):role/[\w+=,.@/-]+$`)
	branchSyntax = regexp.MustCompile(`^[^ ~^:?*\[\\]+$`)
	usesSyntax   = regexp.MustCompile(`^\w[\w.-]*/[\w.-]+@\w[\w./-]*$`)
	hostedLabel  = regexp.MustCompile(`(?i)^(\s*$|(ubuntu|macos|windows)-(latest|slim|\d))`)
)

// initSetting is one thing that init needs to know. One with no prompt is never asked for.
type initSetting struct {
	flag, prompt, otherwise string
	value                   *string
	check                   func(value string) error
}

// settle checks what the flags gave, and then fills in the rest from answers or defaults.
func settle(ctx context.Context, c *console, s *templates.Scaffold, branch string, canAsk bool) error {
	list := initSettings(s, branch)
	var problems model.Problems
	for _, setting := range list {
		if err := setting.take(*setting.value); err != nil {
			problems = append(problems, model.Problem{Message: fmt.Sprintf("--%s: %v", setting.flag, err)})
		}
	}
	if err := problems.Err(); err != nil {
		return err
	}
	for _, setting := range list {
		if canAsk && *setting.value == "" && setting.prompt != "" {
			if err := setting.ask(ctx, c.err); err != nil {
				return err
			}
		}
		*setting.value = cmp.Or(*setting.value, setting.otherwise)
	}
	if match := roleSyntax.FindStringSubmatch(s.ApplyRole); match != nil {
		s.Account = match[1]
	}
	return nil
}

func initSettings(s *templates.Scaffold, branch string) []initSetting {
	forAWS := func(prompt string) string {
		if s.SignsIn() {
			return prompt
		}
		return ""
	}
	checkRole := func(role string) error {
		if strings.EqualFold(s.ReadRole, s.ApplyRole) {
			return errors.New("the two roles must differ, or any pull request could change the cloud")
		}
		return matching(roleSyntax, "arn:aws:iam::111111111111:role/NAME")(role)
	}
	checkFolder := func(folder string) error {
		if hostedLabel.MatchString(s.Runner) {
			return errors.New("GitHub's runners lose their folders after each job: name one that keeps them with --runner")
		}
		if !path.IsAbs(folder) {
			return errors.New("a folder on the runner needs an absolute path")
		}
		return nil
	}
	checkState := func(state string) error {
		if folder := strings.TrimPrefix(state, "file://"); path.IsAbs(folder) {
			return checkFolder(folder)
		}
		return checkURL(state, "s3", "gs", "azblob")
	}
	region := cmp.Or(regionSyntax.FindString(os.Getenv("AWS_REGION")), "us-east-1")
	return []initSetting{
		{"runner", "", hostedRunner, &s.Runner, func(string) error { return nil }},
		{"uses", "", actionRepository + "@" + ownRef(), &s.Uses, matching(usesSyntax, actionRepository+"@main")},
		{"local-root", "", "", &s.LocalRoot, checkFolder},
		{"keeper", "", "", &s.Keeper, checkKeeper},
		{"default-branch", "Default branch", branch, &s.Branch, matching(branchSyntax, "main")},
		{"region", forAWS("AWS region"), region, &s.Region, matching(regionSyntax, "eu-west-1")},
		{"state", "State, as s3://BUCKET/PREFIX", "", &s.State, checkState},
		{"read-role", forAWS("ARN of the role that simulates"), "", &s.ReadRole, checkRole},
		{"apply-role", forAWS("ARN of the role that applies"), "", &s.ApplyRole, checkRole},
	}
}

// take stores a value and checks it. Its errors do not repeat the value, which may hold a key.
func (i initSetting) take(value string) error {
	value = strings.TrimSpace(value)
	*i.value = value
	switch {
	case value == "":
		return nil
	case !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl):
		return errors.New("it must be one line of UTF-8 text")
	case strings.Contains(value, "${{"):
		return errors.New("GitHub would take ${{ for the start of an expression")
	}
	return i.check(value)
}

func (i initSetting) ask(ctx context.Context, s *screen) error {
	for {
		s.write(bold.of(i.prompt), plain.of(" [", cmp.Or(i.otherwise, "set later"), "]: "))
		line, err := readLine(ctx, s)
		if errors.Is(err, errDeclined) {
			return errors.New("the questions were not answered, so nothing was written")
		}
		if err != nil {
			return err
		}
		if err = i.take(line); err == nil {
			return nil
		}
		s.line(yellow.of("  Try again: ", err.Error(), "."))
	}
}

func matching(syntax *regexp.Regexp, example string) func(string) error {
	return func(value string) error {
		if !syntax.MatchString(value) {
			return fmt.Errorf("write it like %s", example)
		}
		return nil
	}
}

func checkKeeper(keeper string) error {
	if strings.HasPrefix(strings.ToLower(keeper), "base64key:") {
		return errors.New("this URL is itself a key, and must not be committed: leave it out, and run `gh secret set TRUEUP_KEEPER`")
	}
	return checkURL(keeper, "awskms", "gcpkms", "azurekeyvault")
}

func checkURL(text string, schemes ...string) error {
	parsed, err := url.Parse(text)
	if err != nil || !slices.Contains(schemes, parsed.Scheme) || parsed.Host+parsed.Path == "" {
		return fmt.Errorf("write a URL that starts with %s://", strings.Join(schemes, ":// or "))
	}
	if parsed.User != nil {
		return errors.New("a user name or password must not be committed")
	}
	return nil
}
