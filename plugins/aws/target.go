package aws

import (
	"regexp"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

// target holds checked settings. Its account may come from a role's ARN.
type target struct {
	region, account, readRole, applyRole string
}

var (
	// A region ends up in a host name, so anything looser could send signed requests elsewhere.
	regionPattern  = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]{1,16}){1,3}-\d{1,2}$`)
	accountPattern = regexp.MustCompile(`^\d{12}$`)
	rolePattern    = regexp.MustCompile(`^arn:aws[a-z-]*:iam::(\d{12}):role/[!-~]+$`)
)

func parseTarget(config model.Object) (target, error) {
	var t target
	settings := map[string]*string{"region": &t.region, "account": &t.account, "readRole": &t.readRole, "applyRole": &t.applyRole}
	for _, name := range config.Names() {
		if _, unset := config[name].(model.Null); unset {
			continue
		}
		if settings[name] == nil {
			return t, invalid("an AWS target has no setting %q; it has region, account, readRole and applyRole", name)
		}
		text, _ := model.ScalarText(config[name])
		if *settings[name] = strings.TrimSpace(text); *settings[name] == "" {
			return t, invalid("%s must be text that is not empty", name)
		}
	}
	t.region = strings.ToLower(t.region)
	switch {
	case t.region == "":
		return t, invalid(`an AWS target needs a region, such as "us-east-1"`)
	case !regionPattern.MatchString(t.region):
		return t, invalid(`region %q is not the name of an AWS region, such as "us-east-1"`, t.region)
	case t.account != "" && !accountPattern.MatchString(t.account):
		return t, invalid("account %q is not an AWS account id, which is 12 digits with no dashes", t.account)
	}
	for _, name := range []string{"readRole", "applyRole"} {
		if err := t.takeAccountOf(name, *settings[name]); err != nil {
			return t, err
		}
	}
	return t, nil
}

func (t *target) takeAccountOf(setting, role string) error {
	if role == "" {
		return nil
	}
	match := rolePattern.FindStringSubmatch(role)
	if match == nil {
		return invalid("%s %q is not a role's ARN, such as arn:aws:iam::123456789012:role/trueup", setting, role)
	}
	if t.account != "" && t.account != match[1] {
		return invalid("%s is in account %s, but the target's other settings name account %s", setting, match[1], t.account)
	}
	t.account = match[1]
	return nil
}

// role returns the role for one kind of access, which may be empty, and the name of its setting. Neither role ever
// stands in for the other.
func (t target) role(access resource.Access) (arn, setting string) {
	if access == resource.WriteAccess {
		return t.applyRole, "applyRole"
	}
	return t.readRole, "readRole"
}

func invalid(format string, args ...any) error {
	return resource.Errorf(resource.Invalid, format, args...)
}
