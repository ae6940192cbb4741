package state

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
)

const keySize = 32

// Keyring seals and digests secrets under one state's data key. It is safe for concurrent use.
type Keyring struct {
	sealer    cipher.AEAD
	digestKey []byte
}

func newKeyring(dataKey []byte) (*Keyring, error) {
	keys, err := hkdf.Key(sha256.New, dataKey, nil, "trueup seal and digest", 2*keySize)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(keys[:keySize])
	if err != nil {
		return nil, err
	}
	sealer, err := cipher.NewGCMWithRandomNonce(block)
	return &Keyring{sealer: sealer, digestKey: keys[keySize:]}, err
}

// Digest is the same for the same data within one state. Without the key, a guess cannot be tested against it.
func (k *Keyring) Digest(data []byte) string {
	mac := hmac.New(sha256.New, k.digestKey)
	mac.Write(data)
	return hex.EncodeToString(mac.Sum(nil))
}

// Seal encrypts data, differently each time.
func (k *Keyring) Seal(data []byte) string {
	return base64.StdEncoding.EncodeToString(k.sealer.Seal(nil, nil, data, nil))
}

// Open is the inverse of Seal.
func (k *Keyring) Open(sealed string) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(sealed)
	if err == nil {
		data, err = k.sealer.Open(nil, nil, data, nil)
	}
	if err != nil {
		return nil, errors.New("a sealed secret is damaged, or was sealed under another state's key")
	}
	return data, nil
}

// String keeps the keys out of logs.
func (k *Keyring) String() string { return "keyring" }
