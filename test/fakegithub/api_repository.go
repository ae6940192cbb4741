package fakegithub

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"
)

func getRepository(c *call) error { return c.ok(c.repo.json()) }

var (
	roleNames = map[Permission]string{None: "", Read: "read", Triage: "triage", Write: "write", Maintain: "maintain", Admin: "admin"}
	// The permission field is older than the triage and maintain roles, and rounds them down.
	permissionNames = map[Permission]string{None: "none", Read: "read", Triage: "read", Write: "write", Maintain: "write", Admin: "admin"}
)

func getPermission(c *call) error {
	if !c.token.covers(c.repo) {
		return errForbidden
	}
	who := c.server.accounts[strings.ToLower(c.text("login"))]
	if who == nil {
		return refuse(http.StatusNotFound, c.text("login")+" is not a user")
	}
	role := c.repo.role(who)
	return c.ok(struct {
		Permission string       `json:"permission"`
		RoleName   string       `json:"role_name"`
		User       *github.User `json:"user"`
	}{permissionNames[role], roleNames[role], c.server.userJSON(who)})
}

func listBranches(c *call) error {
	return c.ok(convert(page(c, slices.Sorted(maps.Keys(c.repo.branches))), c.repo.branchJSON))
}

func getBranch(c *call) error {
	if c.repo.branches[c.text("*")] == "" {
		return refuse(http.StatusNotFound, "Branch not found")
	}
	return c.ok(c.repo.branchJSON(c.text("*")))
}

func getRef(c *call) error {
	if c.repo.branches[c.text("*")] == "" {
		return errNotFound
	}
	return c.ok(c.repo.refJSON(c.text("*")))
}

func createRef(c *call) error {
	var request struct{ Ref, SHA string }
	if err := c.decode(&request); err != nil {
		return err
	}
	branch, isBranch := strings.CutPrefix(request.Ref, branchRef(""))
	if _, err := c.repo.git.run("check-ref-format", branchRef(branch)); err != nil || !isBranch {
		return unprocessable("%s is not a valid ref name.", request.Ref)
	}
	if c.repo.branches[branch] != "" {
		return unprocessable("Reference already exists")
	}
	if sha, ok := c.repo.git.resolve(request.SHA); !ok || sha != request.SHA {
		return unprocessable("Object does not exist")
	}
	if err := c.repo.moveBranch(c.token.actor, branch, request.SHA); err != nil {
		return err
	}
	return c.created(c.repo.refJSON(branch))
}

func deleteRef(c *call) error {
	branch := c.text("*")
	switch {
	case c.repo.branches[branch] == "":
		return unprocessable("Reference does not exist")
	case branch == DefaultBranch:
		return unprocessable("Cannot delete the default branch")
	}
	if err := c.repo.moveBranch(c.token.actor, branch, ""); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}
