package register

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/trueup-iac/trueup/bot/github"
)

const (
	keyName    = "app.pem"
	secretName = "webhook-secret"
	// rehearsalSize is more than a key takes.
	rehearsalSize = 4 << 10
)

// Folder is where an App's credentials are saved.
type Folder string

// KeyFile holds the App's private key.
func (f Folder) KeyFile() string { return filepath.Join(string(f), keyName) }

// SecretFile holds the webhook secret, if the App has one.
func (f Folder) SecretFile() string { return filepath.Join(string(f), secretName) }

// rehearse writes both files and removes them. Holding them instead would leave them in the way after a kill.
func (f Folder) rehearse() error {
	if _, err := os.Lstat(string(f)); errors.Is(err, fs.ErrNotExist) {
		defer os.Remove(string(f))
	}
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	for _, file := range []string{f.KeyFile(), f.SecretFile()} {
		if err := create(file, strings.Repeat("\n", rehearsalSize)); err != nil {
			return err
		}
		if err := os.Remove(file); err != nil {
			return err
		}
	}
	return nil
}

func (f Folder) save(app *github.CreatedApp) error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	// The command is often run in a checkout, where the next `git add` would take the key.
	err := create(filepath.Join(string(f), ".gitignore"), "/"+keyName+"\n/"+secretName+"\n")
	if errors.Is(err, errTaken) {
		err = nil
	}
	return errors.Join(keep(f.KeyFile(), app.Key), keep(f.SecretFile(), app.WebhookSecret), err)
}

// keep skips what GitHub did not give, and what an earlier attempt saved.
func keep(file, content string) error {
	if saved, _ := os.ReadFile(file); content == "" || string(saved) == content {
		return nil
	}
	return create(file, content)
}

var errTaken = errors.New("already exists, and is never overwritten")

// create leaves either the whole file, which only its owner can read, or none.
func create(name, content string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s %w", name, errTaken)
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}
