package fakegithub

import (
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// DefaultBranch is the default branch of every repository.
const DefaultBranch = "main"

// Permission is a person's role in a repository.
type Permission int

// The roles, weakest first.
const (
	None Permission = iota
	Read
	Triage
	Write
	Maintain
	Admin
)

type account struct {
	id    int64
	login string
	kind  string // User, Bot or Organization
}

// account returns the account with that login, which it creates on first use.
func (s *Server) account(login, kind string) *account {
	key := strings.ToLower(login)
	// No person can have such a name.
	if strings.HasSuffix(key, "[bot]") {
		kind = "Bot"
	}
	if s.accounts[key] == nil {
		s.accounts[key] = &account{id: s.nextID(), login: login, kind: kind}
	}
	return s.accounts[key]
}

func (s *Server) bot() *account { return s.account(BotLogin, "Bot") }

// Repository is a real git repository with its issues, pull requests and checks.
type Repository struct {
	ID          int64
	Owner, Name string
	// FullName is "owner/name".
	FullName string
	CloneURL string

	server       *Server
	git          gitDir
	owner        *account
	parent       *Repository
	installation *installation
	public       bool
	createdAt    time.Time
	roles        map[*account]Permission
	// queuedSuites holds the commits on which a re-run was asked for, and no check run has been written since.
	queuedSuites []string
	// branches is what has been announced so far, by branch name.
	branches  map[string]string
	issues    []*issue
	comments  []*comment
	checkRuns []*checkRun
	queue     []*queued
	workflows workflows
}

// CreateRepository makes the private repository "owner/name" with the App
// installed. Its first commit holds the edits and causes no event.
func (s *Server) CreateRepository(fullName string, edits ...Edit) *Repository {
	s.host.Helper()
	defer s.lock()()
	owner, name, ok := strings.Cut(fullName, "/")
	s.expect(ok, "%q is not owner/name", fullName)
	r := s.addRepository(s.account(owner, "Organization"), name)
	first, err := r.git.commit(r.owner, "", "Initial commit", edits)
	s.must(err)
	s.must(r.git.setRef(branchRef(DefaultBranch), first))
	r.branches[DefaultBranch] = first
	r.installation = s.installationFor(r.owner)
	return r
}

func (s *Server) addRepository(owner *account, name string) *Repository {
	s.host.Helper()
	fullName := owner.login + "/" + name
	s.expect(s.repository(fullName) == nil, "%s already exists", fullName)
	r := &Repository{
		ID: s.nextID(), Owner: owner.login, Name: name, FullName: fullName,
		CloneURL: s.URL + "/" + fullName + ".git",
		server:   s, owner: owner, createdAt: now(),
		roles:    map[*account]Permission{},
		branches: map[string]string{},
	}
	r.git = gitDir(filepath.Join(s.dir, strconv.FormatInt(r.ID, 10)))
	s.must(r.git.create())
	s.repositories = append(s.repositories, r)
	return r
}

func (s *Server) repository(fullName string) *Repository {
	return find(s.repositories, func(r *Repository) bool { return strings.EqualFold(r.FullName, fullName) })
}

// MakePublic lets everyone read the repository, comment in it and fork it.
func (r *Repository) MakePublic() {
	defer r.server.lock()()
	r.public = true
}

// Uninstall takes the repository away from the App, and with it events and access.
func (r *Repository) Uninstall() {
	defer r.server.lock()()
	r.installation = nil
}

// InstallationID returns the id of the App's installation on the repository's owner.
func (r *Repository) InstallationID() int64 {
	r.server.host.Helper()
	defer r.server.lock()()
	r.server.expect(r.installation != nil, "the App is not installed on %s", r.FullName)
	return r.installation.id
}

func (r *Repository) role(who *account) Permission {
	if r.public {
		return max(r.roles[who], Read)
	}
	return r.roles[who]
}

func (r *Repository) htmlURL() string { return r.server.URL + "/" + r.FullName }
func (r *Repository) apiURL() string  { return r.server.APIURL + "repos/" + r.FullName }
