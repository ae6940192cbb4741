package fakegithub

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// gitDir is a folder that holds a bare repository, and a work tree of it in
// which the stand-in makes commits and merges.
type gitDir string

// webFlow is who commits what GitHub itself makes.
var webFlow = &account{login: "web-flow"}

func branchRef(branch string) string { return "refs/heads/" + branch }

func (g gitDir) bare() string { return filepath.Join(string(g), "bare.git") }
func (g gitDir) work() string { return filepath.Join(string(g), "work") }

// environment keeps the machine's own git settings out.
func (g gitDir) environment() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + string(g), "GIT_CONFIG_NOSYSTEM=1"}
}

func (g gitDir) output(dir string, who *account, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(context.Background(), "git", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(g.environment(),
		"GIT_AUTHOR_NAME="+who.login, "GIT_AUTHOR_EMAIL="+who.email(),
		"GIT_COMMITTER_NAME="+who.login, "GIT_COMMITTER_EMAIL="+who.email())
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return string(out), nil
}

func (a *account) email() string { return a.login + "@users.noreply.example.com" }

// run runs git in the bare repository and returns its trimmed output.
func (g gitDir) run(args ...string) (string, error) {
	out, err := g.output(g.bare(), webFlow, args...)
	return strings.TrimSpace(out), err
}

// inWorkTree runs git commands in the work tree and returns the commit that it ends on.
func (g gitDir) inWorkTree(who *account, commands ...[]string) (string, error) {
	for _, args := range commands {
		if _, err := g.output(g.work(), who, args...); err != nil {
			return "", err
		}
	}
	head, err := g.output(g.work(), who, "rev-parse", "HEAD")
	return strings.TrimSpace(head), err
}

const gitConfig = `[uploadpack]
	allowAnySHA1InWant = true
	allowFilter = true
[receive]
	hideRefs = refs/pull
	fsckObjects = true
	autoGC = false
[http]
	receivePack = true
	getAnyFile = false
[gc]
	auto = 0
[maintenance]
	auto = false
[core]
	fsync = none
`

func (g gitDir) create() error {
	if err := os.MkdirAll(g.bare(), 0o750); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(string(g), ".gitconfig"), []byte(gitConfig), 0o600); err != nil {
		return err
	}
	if _, err := g.run("init", "--bare", "--template=", "--initial-branch="+DefaultBranch); err != nil {
		return err
	}
	// A work tree has to start from a commit. No branch ever points at this one.
	const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
	seed, err := g.run("commit-tree", "-m", "Empty", emptyTree)
	if err != nil {
		return err
	}
	_, err = g.run("worktree", "add", "--detach", g.work(), seed)
	return err
}

func checkout(sha string) []string { return []string{"checkout", "--force", "--detach", sha} }

// commit makes a commit on parent and moves no branch. Only a new repository's
// first commit has no parent.
func (g gitDir) commit(who *account, parent, message string, edits []Edit) (string, error) {
	commit := []string{"commit", "--allow-empty", "-m", message}
	if parent == "" {
		commit = append(commit, "--amend", "--reset-author")
	} else if _, err := g.output(g.work(), who, checkout(parent)...); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(g.work())
	if err != nil {
		return "", err
	}
	defer root.Close()
	for _, edit := range edits {
		if err := edit.apply(root); err != nil {
			return "", err
		}
	}
	return g.inWorkTree(who, []string{"add", "--all", "--force"}, commit)
}

// MergeMethod is one of the choices on GitHub's merge button.
type MergeMethod string

// The merge methods.
const (
	MergeCommit MergeMethod = "merge"
	Squash      MergeMethod = "squash"
	Rebase      MergeMethod = "rebase"
)

// merge returns the commit that base would move to, and moves no branch.
func (g gitDir) merge(method MergeMethod, base, head, message string) (string, error) {
	switch method {
	case MergeCommit:
		return g.inWorkTree(webFlow, checkout(base), []string{"merge", "--no-ff", "-m", message, head})
	case Squash:
		return g.inWorkTree(webFlow, checkout(base), []string{"merge", "--squash", head},
			[]string{"commit", "--allow-empty", "-m", message})
	case Rebase:
		tip, err := g.inWorkTree(webFlow, checkout(head), []string{"rebase", "--force-rebase", "--no-keep-empty", base})
		if err != nil {
			_, abortErr := g.inWorkTree(webFlow, []string{"rebase", "--abort"})
			return "", errors.Join(err, abortErr)
		}
		return tip, nil
	}
	return "", fmt.Errorf("unknown merge method %q", method)
}

// setRef points ref at sha, or deletes it if sha is empty.
func (g gitDir) setRef(ref, sha string) error {
	args := []string{"update-ref", ref, sha}
	if sha == "" {
		args = []string{"update-ref", "-d", ref}
	}
	_, err := g.run(args...)
	return err
}

// resolve returns the commit that a branch, ref or hash names.
func (g gitDir) resolve(ref string) (sha string, ok bool) {
	sha, err := g.run("rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	return sha, err == nil
}

func (g gitDir) isAncestor(ancestor, descendant string) bool {
	_, err := g.run("merge-base", "--is-ancestor", ancestor, descendant)
	return err == nil
}

// between lists the commits that to has and from lacks, oldest first.
func (g gitDir) between(from, to string) ([]string, error) {
	out, err := g.run("rev-list", "--reverse", from+".."+to)
	return strings.Fields(out), err
}

func (g gitDir) branches() (map[string]string, error) {
	out, err := g.run("for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads")
	branches := map[string]string{}
	for line := range strings.Lines(out) {
		name, sha, _ := strings.Cut(strings.TrimSpace(line), " ")
		branches[name] = sha
	}
	return branches, err
}

func (g gitDir) files(ref string) (Files, error) {
	names, err := g.output(g.bare(), webFlow, "ls-tree", "-r", "-z", "--name-only", ref)
	if err != nil {
		return nil, err
	}
	files := Files{}
	for _, name := range splitAtNUL(names) {
		if files[name], err = g.output(g.bare(), webFlow, "cat-file", "blob", ref+":"+name); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func splitAtNUL(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
