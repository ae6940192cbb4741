package fakegithub

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// scope names a permission of the App.
type scope string

const (
	metadata     scope = "metadata"
	contents     scope = "contents"
	issues       scope = "issues"
	pullRequests scope = "pull_requests"
	checks       scope = "checks"
	members      scope = "members"
	actions      scope = "actions"
)

type level string

const (
	read  level = "read"
	write level = "write"
)

type needs struct {
	scope scope
	level level
}

type grants map[scope]level

func (g grants) allow(n needs) bool {
	return g[n.scope] == write || g[n.scope] == read && n.level == read
}

var appGrants = grants{metadata: read, contents: write, issues: write, pullRequests: write, checks: write, members: read}

type installation struct {
	id     int64
	owner  *account
	grants grants
}

func (s *Server) installationFor(owner *account) *installation {
	found := find(s.installations, func(i *installation) bool { return i.owner == owner })
	if found == nil {
		found = &installation{id: s.nextID(), owner: owner, grants: appGrants}
		s.installations = append(s.installations, found)
	}
	return found
}

type token struct {
	// actor is the App's bot, or that of Actions.
	actor        *account
	installation *installation
	// repositories is empty if the token covers the whole installation.
	repositories []*Repository
	grants       grants
	expiresAt    time.Time
}

func (t *token) covers(r *Repository) bool {
	return r.installation == t.installation && (len(t.repositories) == 0 || slices.Contains(t.repositories, r))
}

func (t *token) sees(r *Repository) bool { return r != nil && (r.public || t.covers(r)) }

func (t *token) may(r *Repository, n needs) bool {
	return r.public && n.level == read || t.covers(r) && t.grants.allow(n)
}

func (s *Server) liveToken(secret string) *token {
	if t := s.tokens[secret]; t != nil && now().Before(t.expiresAt) {
		return t
	}
	return nil
}

// GrantOnly makes the repository's installation one that has accepted only these of the App's permissions.
func (r *Repository) GrantOnly(names ...string) {
	defer r.server.lock()()
	r.installation.grants = grants{}
	for _, name := range names {
		r.installation.grants[scope(name)] = appGrants[scope(name)]
	}
}

// PermissionsOf returns what a token was issued with.
func (s *Server) PermissionsOf(secret string) map[string]string {
	s.host.Helper()
	defer s.lock()()
	s.expect(s.tokens[secret] != nil, "there is no token %q", secret)
	permissions := map[string]string{}
	for name, given := range s.tokens[secret].grants {
		permissions[string(name)] = string(given)
	}
	return permissions
}

// ExpireTokens ends all installation tokens issued so far, as if their hour had passed.
func (s *Server) ExpireTokens() {
	defer s.lock()()
	for _, t := range s.tokens {
		t.expiresAt = now()
	}
}

// appKey is shared by a process's servers, because making one is slow.
var appKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

// AppKey returns the App's private key in the PEM form that GitHub hands out.
func (s *Server) AppKey() []byte {
	s.host.Helper()
	key, err := appKey()
	s.must(err)
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
}

func verifyAppJWT(text string) error {
	key, err := appKey()
	if err != nil {
		return err
	}
	claims := jwt.MapClaims{}
	_, err = jwt.ParseWithClaims(text, claims, func(*jwt.Token) (any, error) { return &key.PublicKey, nil },
		jwt.WithValidMethods([]string{"RS256"}), jwt.WithExpirationRequired(), jwt.WithIssuedAt(), jwt.WithJSONNumber())
	if err != nil {
		return refuse(http.StatusUnauthorized, "A JSON web token could not be decoded")
	}
	expires, err := claims.GetExpirationTime()
	switch {
	case err != nil || time.Until(expires.Time) > 10*time.Minute:
		return refuse(http.StatusUnauthorized, "'Expiration time' claim ('exp') is too far in the future")
	case claims["iat"] == nil:
		return refuse(http.StatusUnauthorized, "Missing 'issued at' claim ('iat') in assertion")
	case fmt.Sprint(claims["iss"]) != strconv.FormatInt(AppID, 10):
		return refuse(http.StatusUnauthorized, "'Issuer' claim ('iss') is not this App")
	}
	return nil
}
