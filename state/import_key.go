package state

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"gocloud.dev/secrets"
)

// ErrOldKeeper means that an import was not given the keeper that opens the backup's key.
var ErrOldKeeper = errors.New("the backup holds secrets, and needs the keeper that it was made under")

// keyMove is a backup's data key on its way to the store's keeper. It is nil for a backup that has none.
type keyMove struct{ dataKey []byte }

// prepareKey proves, before anything is written, that the old keeper opens the key and that the new one can hold it.
func (s *Store) prepareKey(ctx context.Context, stored *wrappedKey, oldKeeper string) (*keyMove, error) {
	switch oldKeeper = cmp.Or(oldKeeper, s.options.Keeper); {
	case stored == nil:
		return nil, nil
	case s.place.isRemote() && s.options.Keeper == "":
		return nil, ErrNoKeeper
	case oldKeeper == "":
		return nil, ErrOldKeeper
	}
	old, err := openKeeperURL(ctx, oldKeeper)
	if err != nil {
		return nil, err
	}
	defer func() { _ = old.Close() }()
	move := &keyMove{}
	if move.dataKey, err = old.Decrypt(ctx, stored.Wrapped); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOldKeeper, err)
	}
	if s.options.Keeper == "" {
		// The folder's own key is made with the rest.
		return move, nil
	}
	return move, withKeeper(ctx, s, false, func(keeper *secrets.Keeper) error {
		if _, err := wrap(ctx, keeper, move.dataKey); err != nil {
			return fmt.Errorf("wrapping the backup's key with the keeper: %w", err)
		}
		return nil
	})
}

func withKeeper(ctx context.Context, s *Store, create bool, use func(*secrets.Keeper) error) error {
	keeper, err := s.openKeeper(ctx, create)
	if err != nil {
		return err
	}
	defer func() { _ = keeper.Close() }()
	return use(keeper)
}

func (m *keyMove) store(ctx context.Context, s *Store) error {
	if m == nil {
		return nil
	}
	err := withKeeper(ctx, s, true, func(keeper *secrets.Keeper) error {
		wrapped, err := wrap(ctx, keeper, m.dataKey)
		if err == nil {
			_, err = createDocument(ctx, s, dataKeyKey, wrapped)
		}
		return err
	})
	if err != nil {
		return err
	}
	return m.check(ctx, s)
}

// check catches a key that an earlier import wrapped with another keeper.
func (m *keyMove) check(ctx context.Context, s *Store) error {
	if m == nil {
		return nil
	}
	stored, _, err := getDocument[wrappedKey](ctx, s, dataKeyKey)
	if err != nil {
		return err
	}
	return withKeeper(ctx, s, false, func(keeper *secrets.Keeper) error {
		if key, err := keeper.Decrypt(ctx, stored.Wrapped); err != nil || !bytes.Equal(key, m.dataKey) {
			return errors.Join(fmt.Errorf("%w at %s, which an import does not replace: use that keeper, or import into an empty folder or prefix",
				ErrWrongKeeper, s.place.name(dataKeyKey)), err)
		}
		return nil
	})
}
