package git

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The address is in a reserved domain, so GitHub credits these commits to nobody's account.
const (
	ownName  = "trueup"
	ownEmail = "bot@trueup.invalid"
)

// Commit makes a commit on top of parent that gives files new contents, and keeps their modes. With no files it is
// an empty commit. A file that is a symbolic link is written where it leads.
func (m *Mirror) Commit(ctx context.Context, parent string, files map[string][]byte, message string) (string, error) {
	var entries strings.Builder
	if err := m.storeFiles(ctx, parent, files, &entries); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(m.dir, "index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	var tree string
	for _, args := range [][]string{{"read-tree", "--end-of-options", parent}, {"update-index", "-z", "--index-info"}, {"write-tree"}} {
		command := m.command(ctx, args...)
		command.Env = append(command.Env, "GIT_INDEX_FILE="+filepath.Join(scratch, "index"))
		command.Stdin = strings.NewReader(entries.String())
		if tree, err = output(command); err != nil {
			return "", err
		}
	}
	return m.CommitTree(ctx, strings.TrimSpace(tree), message, parent)
}

// storeFiles stores the contents, and writes the index entry of each.
func (m *Mirror) storeFiles(ctx context.Context, parent string, files map[string][]byte, entries *strings.Builder) error {
	tree, err := m.Tree(ctx, parent)
	if err != nil {
		return err
	}
	defer tree.Close()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		place, mode, err := tree.placeOf(name)
		if err != nil {
			return fmt.Errorf("writing %s: %w", name, err)
		}
		store := m.command(ctx, "hash-object", "-w", "--no-filters", "--stdin")
		store.Stdin = bytes.NewReader(files[name])
		blob, err := output(store)
		if err != nil {
			return err
		}
		fmt.Fprintf(entries, "%s %s\t%s\x00", mode, strings.TrimSpace(blob), place)
	}
	return nil
}

// CommitTree makes a commit with the files of a tree, or of another commit.
func (m *Mirror) CommitTree(ctx context.Context, id, message string, parents ...string) (string, error) {
	args := []string{"commit-tree"}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	command := m.command(ctx, append(args, "--end-of-options", id+"^{tree}")...)
	command.Env = append(command.Env,
		"GIT_AUTHOR_NAME="+ownName, "GIT_AUTHOR_EMAIL="+ownEmail, "GIT_COMMITTER_NAME="+ownName, "GIT_COMMITTER_EMAIL="+ownEmail)
	command.Stdin = strings.NewReader(strings.TrimSpace(message) + "\n")
	commit, err := output(command)
	return strings.TrimSpace(commit), err
}

// Push moves a branch of the remote to id, provided that it is still at expected. An empty expected means that there
// is no such branch yet, and an empty id deletes it.
func (m *Mirror) Push(ctx context.Context, branch, expected, id string) error {
	ref := "refs/heads/" + branch
	_, err := m.contact(ctx, "push", "--quiet", "--force-with-lease="+ref+":"+expected, "--end-of-options", m.remote.URL, id+":"+ref)
	return err
}

// FindBranch is FetchBranch for a branch that may not exist, whose head is then empty.
func (m *Mirror) FindBranch(ctx context.Context, name string) (string, error) {
	listed, err := m.contact(ctx, "ls-remote", "--end-of-options", m.remote.URL, "refs/heads/"+name)
	if listed == "" || err != nil {
		return "", err
	}
	return m.FetchBranch(ctx, name)
}

// Change is one commit of a branch.
type Change struct {
	ID, Message string
	// Own is set when a mirror committed it. Amending or rebasing a commit makes it that person's.
	Own bool
}

// Changes lists the commits that head has and base lacks, children before their parents.
func (m *Mirror) Changes(ctx context.Context, base, head string) ([]Change, error) {
	var changes []Change
	list := m.command(ctx, "log", "-z", "--topo-order", "--format=%H%n%ce%n%B", "--end-of-options", base+".."+head)
	err := eachRecord(list, maxListing, func(record string) error {
		id, rest, _ := strings.Cut(record, "\n")
		committer, message, _ := strings.Cut(rest, "\n")
		changes = append(changes, Change{ID: id, Message: strings.TrimSpace(message), Own: committer == ownEmail})
		return nil
	})
	return changes, err
}
