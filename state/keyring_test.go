package state

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var password = []byte("hunter2")

func keyring(t *testing.T, url string, options Options) *Keyring {
	t.Helper()
	k, err := open(t, url, options).Keyring(t.Context(), true)
	require.NoError(t, err)
	return k
}

// raceForKey has several stores make a key at once, and checks that they agree with a later one, which it returns.
func raceForKey(t *testing.T, url string, options Options) *Keyring {
	var sealed sync.Map
	race(t, url, options, func(s *Store) {
		if k, err := s.Keyring(t.Context(), true); assert.NoError(t, err) {
			sealed.Store(k.Seal(password), k.Digest(password))
		}
	})
	later := keyring(t, url, options)
	for text, digest := range sealed.Range {
		opened, err := later.Open(fmt.Sprint(text))
		require.NoError(t, err)
		assert.Equal(t, password, opened)
		assert.Equal(t, later.Digest(password), digest)
	}
	return later
}

func oneKeyPerState(t *testing.T, url string) {
	options := Options{Keeper: newKeeperURL()}
	first := raceForKey(t, url, options)
	_, err := open(t, url, Options{Keeper: newKeeperURL()}).Keyring(t.Context(), true)
	require.ErrorIs(t, err, ErrWrongKeeper)
	keeperless := open(t, url, Options{})
	_, err = keeperless.Keyring(t.Context(), true)
	require.Error(t, err)
	assert.NotContains(t, allKeys(t, keeperless), ownKeeperKey)
	assert.Equal(t, first.Digest(password), keyring(t, url, options).Digest(password))
}

func TestLocalStateMakesItsOwnKey(t *testing.T) {
	url := fileURL(t)
	raceForKey(t, url, Options{})
	require.NoError(t, os.Remove(filepath.Join(url, ownKeeperKey)))
	_, err := open(t, url, Options{}).Keyring(t.Context(), true)
	require.ErrorIs(t, err, ErrWrongKeeper)
	assert.NoFileExists(t, filepath.Join(url, ownKeeperKey))
}

func TestKeyringsOfTwoStatesShareNothing(t *testing.T) {
	options := Options{Keeper: newKeeperURL() + "\r\n"}
	ours, theirs := keyring(t, memURL(), options), keyring(t, memURL(), options)
	assert.NotEqual(t, ours.Digest(password), theirs.Digest(password))
	assert.NotEqual(t, ours.Digest(password), ours.Digest([]byte("hunter3")))
	assert.NotEqual(t, ours.Seal(password), ours.Seal(password))
	for _, sealed := range []string{theirs.Seal(password), ours.Seal(password)[4:], "", "not base64"} {
		_, err := ours.Open(sealed)
		require.ErrorContains(t, err, "damaged")
	}
}

func TestABadKeeperIsRefusedAndNotRepeated(t *testing.T) {
	for _, keeper := range []string{"base64key://", "base64key://c2VjcmV0", "base64://c2VjcmV0", "c2VjcmV0"} {
		s := open(t, memURL(), Options{Keeper: keeper})
		_, err := s.Keyring(t.Context(), true)
		require.ErrorContains(t, err, "keeper")
		assert.NotContains(t, err.Error(), "c2VjcmV0")
		assert.NotContains(t, allKeys(t, s), dataKeyKey)
	}
}
