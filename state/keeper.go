package state

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gocloud.dev/secrets"
	_ "gocloud.dev/secrets/awskms"        // awskms://
	_ "gocloud.dev/secrets/azurekeyvault" // azurekeyvault://
	_ "gocloud.dev/secrets/gcpkms"        // gcpkms://
	"gocloud.dev/secrets/localsecrets"

	"github.com/trueup-iac/trueup/engine/model"
)

var (
	// ErrNoKeeper means that remote state was asked for its key with no keeper.
	ErrNoKeeper = errors.New("remote state needs a keeper to hold secrets: set --keeper or TRUEUP_KEEPER")
	// ErrNoKey means that the state has never held a secret.
	ErrNoKey = errors.New("the state has no key yet")
	// ErrWrongKeeper means that the state has a key, which the keeper could not unwrap.
	ErrWrongKeeper = errors.New("the keeper cannot open the state's key")
)

// wrappedKey is the data key, encrypted by the keeper.
type wrappedKey struct {
	Wrapped []byte `json:"wrapped"`
}

// ownKeeper is the key file of local state that was given no keeper.
type ownKeeper struct {
	Key [keySize]byte `json:"key"`
}

// Keyring returns the state's keyring. If the state has no key it makes one, or without create returns ErrNoKey.
func (s *Store) Keyring(ctx context.Context, create bool) (*Keyring, error) {
	if keyring := s.keyring.Load(); keyring != nil {
		return keyring, nil
	}
	if s.place.isRemote() && s.options.Keeper == "" {
		return nil, ErrNoKeeper
	}
	stored, found, err := getDocument[wrappedKey](ctx, s, dataKeyKey)
	if err == nil && !found && create {
		stored, found, err = s.keyOfSealedSecrets(ctx)
	}
	switch {
	case err != nil:
	case found:
		_, err = s.checkMarker(ctx)
	case create:
		err = s.claim(ctx)
	default:
		err = ErrNoKey
	}
	if err != nil {
		return nil, err
	}
	keeper, err := s.openKeeper(ctx, !found)
	if err != nil {
		return nil, err
	}
	defer func() { _ = keeper.Close() }()
	if !found {
		if stored, err = s.createDataKey(ctx, keeper); err != nil {
			return nil, err
		}
	}
	dataKey, err := keeper.Decrypt(ctx, stored.Wrapped)
	if err != nil {
		return nil, fmt.Errorf("%w at %s; use the keeper that made it, with permission to decrypt: %w", ErrWrongKeeper, s.place.name(dataKeyKey), err)
	}
	keyring, err := newKeyring(dataKey)
	if err != nil {
		return nil, err
	}
	s.keyring.Store(keyring)
	return keyring, nil
}

// keyOfSealedSecrets keeps a second key from taking the place of one that was deleted. If the logs hold a sealed secret
// it returns the key, which another process must have only just made.
func (s *Store) keyOfSealedSecrets(ctx context.Context) (stored wrappedKey, found bool, err error) {
	contents, err := s.Load(ctx)
	if err != nil || !slices.ContainsFunc(slices.Collect(maps.Values(contents.Stacks)), (*model.StackState).HoldsSealed) {
		return stored, false, err
	}
	if stored, found, err = getDocument[wrappedKey](ctx, s, dataKeyKey); err == nil && !found {
		err = s.unreadable(dataKeyKey, "is missing, and the state holds secrets that were sealed with it: restore it from a backup")
	}
	return stored, found, err
}

// createDataKey returns the key of whichever process came first.
func (s *Store) createDataKey(ctx context.Context, keeper *secrets.Keeper) (wrappedKey, error) {
	key := randomKey()
	wrapped, err := wrap(ctx, keeper, key[:])
	if err != nil {
		return wrappedKey{}, fmt.Errorf("wrapping a new key with the keeper: %w", err)
	}
	return settleDocument(ctx, s, dataKeyKey, wrapped)
}

// wrap also unwraps: a key is stored for good, so it must not be bound to a keeper that only encrypts.
func wrap(ctx context.Context, keeper *secrets.Keeper, key []byte) (wrappedKey, error) {
	wrapped, err := keeper.Encrypt(ctx, key)
	if err == nil {
		_, err = keeper.Decrypt(ctx, wrapped)
	}
	return wrappedKey{wrapped}, err
}

func (s *Store) openKeeper(ctx context.Context, create bool) (*secrets.Keeper, error) {
	if s.options.Keeper != "" {
		return openKeeperURL(ctx, s.options.Keeper)
	}
	own, found, err := getDocument[ownKeeper](ctx, s, ownKeeperKey)
	if err == nil && !found {
		if !create {
			return nil, fmt.Errorf("%w: set the keeper that made it, or restore %s", ErrWrongKeeper, s.place.name(ownKeeperKey))
		}
		own, err = settleDocument(ctx, s, ownKeeperKey, ownKeeper{randomKey()})
	}
	if err != nil {
		return nil, err
	}
	return localsecrets.NewKeeper(own.Key), nil
}

// openKeeperURL keeps a URL that may be a key out of its errors.
func openKeeperURL(ctx context.Context, url string) (*secrets.Keeper, error) {
	url = strings.TrimSpace(url)
	switch scheme, rest, _ := strings.Cut(url, "://"); strings.ToLower(scheme) {
	case localsecrets.Scheme:
		// gocloud would make up a key for an empty URL, and forget it at exit. It also reads only the URL-safe alphabet.
		key, err := localsecrets.Base64Key(strings.NewReplacer("+", "-", "/", "_").Replace(rest))
		if err != nil {
			return nil, fmt.Errorf("a base64key keeper needs %d bytes in base64, such as `openssl rand -base64 %[1]d` prints", keySize)
		}
		return localsecrets.NewKeeper(key), nil
	case "awskms", "gcpkms", "azurekeyvault":
		keeper, err := secrets.OpenKeeper(ctx, url)
		if err != nil {
			return nil, fmt.Errorf("opening the keeper: %w", err)
		}
		return keeper, nil
	}
	return nil, errors.New("the keeper must be an awskms://, gcpkms://, azurekeyvault:// or base64key:// URL")
}

func randomKey() (key [keySize]byte) {
	_, _ = rand.Read(key[:]) // It never fails.
	return key
}
