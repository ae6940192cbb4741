package fakegithub

import (
	"fmt"
	"slices"
	"time"

	"github.com/google/go-github/v62/github"
)

// issue is an issue, or the part of a pull request that is one. They share their numbers.
type issue struct {
	repo        *Repository
	id          int64
	number      int
	author      *account
	title, body string
	labels      []string
	closedAt    time.Time
	closedBy    *account
	pull        *pull
	timestamps
}

type timestamps struct{ createdAt, updatedAt time.Time }

func newTimestamps() timestamps {
	at := now()
	return timestamps{at, at}
}

func (t *timestamps) times() timestamps { return *t }
func (t *timestamps) touch()            { t.updatedAt = now() }

type comment struct {
	issue     *issue
	id        int64
	author    *account
	body      string
	reactions []*reaction
	timestamps
}

type reaction struct {
	id      int64
	author  *account
	content string
}

func (r *Repository) addIssue(who *account, title, body string) *issue {
	i := &issue{
		repo: r, id: r.server.nextID(), number: len(r.issues) + 1,
		author: who, title: title, body: body, timestamps: newTimestamps(),
	}
	r.issues = append(r.issues, i)
	return i
}

func (r *Repository) issue(number int) *issue {
	return find(r.issues, func(i *issue) bool { return i.number == number })
}

func (r *Repository) comment(id int64) *comment {
	return find(r.comments, func(c *comment) bool { return c.id == id })
}

func (i *issue) isOpen() bool { return i.closedAt.IsZero() }

func (i *issue) state() string {
	if i.isOpen() {
		return "open"
	}
	return "closed"
}

func (i *issue) htmlURL() string {
	if i.pull != nil {
		return fmt.Sprintf("%s/pull/%d", i.repo.htmlURL(), i.number)
	}
	return fmt.Sprintf("%s/issues/%d", i.repo.htmlURL(), i.number)
}

func (i *issue) setOpen(who *account, open bool) {
	if open == i.isOpen() {
		return
	}
	i.touch()
	action := "closed"
	i.closedAt, i.closedBy = i.updatedAt, who
	if open {
		action = "reopened"
		i.closedAt, i.closedBy = time.Time{}, nil
	}
	if i.pull != nil {
		i.pull.emit(who, action, nil)
	}
}

// changeState closes or reopens, and says why if GitHub would refuse.
func (i *issue) changeState(who *account, open bool) error {
	if open && !i.isOpen() && i.pull != nil {
		if err := i.pull.prepareReopening(); err != nil {
			return err
		}
	}
	i.setOpen(who, open)
	return nil
}

// reword changes the title and the body, where they are given.
func (i *issue) reword(who *account, title, body *string) {
	var changes github.EditChange
	if title != nil && *title != i.title {
		changes.Title, i.title = &github.EditTitle{From: new(i.title)}, *title
	}
	if body != nil && *body != i.body {
		changes.Body, i.body = &github.EditBody{From: new(i.body)}, *body
	}
	if changes.Title == nil && changes.Body == nil {
		return
	}
	i.touch()
	if i.pull != nil {
		i.pull.emit(who, "edited", &changes)
	}
}

func (i *issue) comments() []*comment {
	return filter(i.repo.comments, func(c *comment) bool { return c.issue == i })
}

func (i *issue) addComment(who *account, body string) *comment {
	c := &comment{issue: i, id: i.repo.server.nextID(), author: who, body: body, timestamps: newTimestamps()}
	i.repo.comments = append(i.repo.comments, c)
	i.touch()
	c.emit(who, "created", nil)
	return c
}

func (c *comment) edit(who *account, body string) {
	if body == c.body {
		return
	}
	changes := &github.EditChange{Body: &github.EditBody{From: new(c.body)}}
	c.body = body
	c.touch()
	c.emit(who, "edited", changes)
}

func (c *comment) delete(who *account) {
	repo := c.issue.repo
	repo.comments = slices.DeleteFunc(repo.comments, func(other *comment) bool { return other == c })
	c.emit(who, "deleted", nil)
}
