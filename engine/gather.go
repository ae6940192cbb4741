package engine

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/vault"
	"github.com/trueup-iac/trueup/state"
)

// world is what a simulation starts from.
type world struct {
	forma *model.Forma
	// base is nil unless this is a pull request whose base evaluates.
	base     *model.Forma
	contents *state.Contents
	vault    vault.Vault
}

// gather evaluates the code and loads the state side by side.
func (e *Engine) gather(ctx context.Context, request Request) (world, error) {
	var w world
	var keeperErr error
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		w.forma, err = request.Source(ctx)
		return err
	})
	group.Go(func() (err error) {
		w.contents, err = e.config.Store.Load(ctx)
		return err
	})
	group.Go(func() error {
		if request.Base == nil {
			w.vault, keeperErr = e.unlock(ctx, false)
			return nil
		}
		base, err := request.Base(ctx)
		if _, broken := errors.AsType[model.Problems](err); broken {
			return nil
		}
		w.base = base
		return err
	})
	if err := group.Wait(); err != nil {
		return world{}, err
	}
	// With no keeper secrets compare by name. A keeper that fails matters only where there is a secret.
	if keeperErr != nil && !errors.Is(keeperErr, state.ErrNoKeeper) && !errors.Is(keeperErr, state.ErrNoKey) && w.recordsSecrets() {
		return world{}, keeperErr
	}
	return w, nil
}

// unlock returns the vault of a run that may see secrets. Beside an error it returns one with no key.
func (e *Engine) unlock(ctx context.Context, create bool) (vault.Vault, error) {
	unlocked := vault.Vault{Lookup: e.config.Secrets}
	keyring, err := e.config.Store.Keyring(ctx, create)
	if err == nil {
		unlocked.Keyring = keyring
	}
	return unlocked, err
}

func (w world) recordsSecrets() bool {
	for _, stack := range w.contents.Stacks {
		for _, record := range stack.Records {
			if record.HoldsSecret() {
				return true
			}
		}
	}
	return false
}
