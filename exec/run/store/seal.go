package store

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/json"
	"slices"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/secret"
)

// A run must resume with its commands as they were, secrets included, though the config may have changed since.
// So a journal holds each secret encrypted, with a key that lies in the repository's git directory:
// neither that nor the state folder gives a secret away without the other.
const (
	keyPurpose = "journal"
	// sealStart reads as "[sealed:". No encoder escapes a bracket, so no text of an event is written like this.
	sealStart = `\u005bsealed:`
	sealEnd   = "]"
)

// Lost stands for a secret of a journal whose key is gone.
const Lost = "[lost secret]"

// SecretLost is the error for a run that needs a secret which is Lost. again is the command that starts it anew.
func (s Store) SecretLost(again string) error {
	const gone = "the run's commands or prompts hold a secret that its journal keeps encrypted, " +
		"and the key %s is gone or replaced; %s reads it anew, and keeps the finished phases"
	return fault.New(fault.Preflight, gone, s.key, again).Then("%s", again)
}

// seal returns a line of a journal with its secrets encrypted. A repository that has none gets no key.
func (s Store) seal(line []byte) ([]byte, error) {
	var failure error
	sealed := secret.OfAssignments(assignmentsIn(line)).Replace(line, func(value []byte) []byte {
		box, err := cipherOf(s.key.ReadOrMake(keyPurpose))
		if err != nil {
			failure = err
			return nil
		}
		return []byte(sealStart + base64.RawURLEncoding.EncodeToString(box.Seal(nil, nil, value, nil)) + sealEnd)
	})
	return sealed, failure
}

// assignmentsIn returns the VAR=x words of the commands in a line.
func assignmentsIn(line []byte) []string {
	var all []string
	for _, rest := range bytes.Split(line, []byte(`"env":`))[1:] {
		var words []string
		_ = json.NewDecoder(bytes.NewReader(rest)).Decode(&words) // anything else holds no words
		all = append(all, words...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// unseal returns a line as it was before seal, with Lost for any secret that cannot be decrypted.
func (s Store) unseal(line []byte) (whole []byte, lost bool) {
	whole = replaceSeals(line, func(sealed []byte) []byte {
		value, err := s.decrypt(sealed)
		if err != nil {
			lost = true
			return []byte(Lost)
		}
		return value
	})
	return whole, lost
}

func replaceSeals(line []byte, with func(sealed []byte) []byte) []byte {
	var out []byte
	for {
		before, rest, found := bytes.Cut(line, []byte(sealStart))
		sealed, after, closed := bytes.Cut(rest, []byte(sealEnd))
		if !found || !closed {
			return append(out, line...)
		}
		out = append(out, before...)
		backslashes := len(before) - len(bytes.TrimRight(before, `\`))
		if backslashes%2 == 1 {
			// The backslash is itself escaped: this is text that quotes a journal.
			out = append(out, sealStart...)
			line = rest
			continue
		}
		out = append(out, with(sealed)...)
		line = after
	}
}

func (s Store) decrypt(sealed []byte) ([]byte, error) {
	data, err := base64.RawURLEncoding.AppendDecode(nil, sealed)
	if err != nil {
		return nil, err
	}
	box, err := cipherOf(s.key.Read(keyPurpose))
	if err != nil {
		return nil, err
	}
	return box.Open(nil, nil, data, nil)
}

func cipherOf(key []byte, readErr error) (cipher.AEAD, error) {
	if readErr != nil {
		return nil, readErr
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
