package fakeaws

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// Access is what a role may do.
type Access int

// A role may do everything, or everything but create, update and delete.
const (
	ReadWrite Access = iota
	ReadOnly
)

// caller is the owner of an access key.
type caller struct {
	account, role, session, sessionToken string
	access                               Access
}

func (c caller) arn() string {
	if c.role == "" {
		return fmt.Sprintf("arn:aws:iam::%s:user/%s", c.account, dummyKey)
	}
	return fmt.Sprintf("arn:aws:sts::%s:assumed-role/%s/%s", c.account, c.role[strings.LastIndex(c.role, "/")+1:], c.session)
}

// AddRole lets every caller assume a new role in an account, and returns its ARN.
func (s *Server) AddRole(account, name string, access Access) string {
	arn := fmt.Sprintf("arn:aws:iam::%s:role/%s", account, name)
	s.locked(func() { s.roles[arn] = access })
	return arn
}

func (s *Server) callerIdentity(x *exchange, _ url.Values) (any, *refusal) {
	return struct {
		Account, Arn string
		User         string `xml:"UserId"`
	}{x.Account, x.caller.arn(), "AIDAEXAMPLE"}, nil
}

var sessionNameSyntax = regexp.MustCompile(`^[\w+=,.@-]{2,64}$`)

func (s *Server) assumeRole(x *exchange, form url.Values) (any, *refusal) {
	role, session := form.Get("RoleArn"), form.Get("RoleSessionName")
	if !sessionNameSyntax.MatchString(session) {
		return nil, refuse("ValidationError", "Value at 'roleSessionName' failed to satisfy constraint: %s", sessionNameSyntax)
	}
	access, exists := s.roles[role]
	if !exists {
		return nil, refuse("AccessDenied", "User: %s is not authorized to perform: sts:AssumeRole on resource: %s", x.caller.arn(), role)
	}
	key := "ASIA" + rand.Text()
	who := caller{account: strings.Split(role, ":")[4], role: role, session: session, sessionToken: rand.Text(), access: access}
	s.keys[key] = who
	return struct {
		Key        string    `xml:"Credentials>AccessKeyId"`
		Secret     string    `xml:"Credentials>SecretAccessKey"`
		Token      string    `xml:"Credentials>SessionToken"`
		Expiration time.Time `xml:"Credentials>Expiration"`
		Arn        string    `xml:"AssumedRoleUser>Arn"`
	}{key, dummyKey, who.sessionToken, time.Now().Add(time.Hour).UTC(), who.arn()}, nil
}
