package record_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"phax.dev/phax/exec/repo/record"
)

// A change to this makes every user pay for their finished phases again.
func TestKeysKeepTheirForm(t *testing.T) {
	var key record.Key
	key.Add("prompt", "é")
	key.Add("unset", "")
	key.Add("model", "opus")
	sum := sha256.Sum256([]byte("6:prompt2:é5:model4:opus"))
	if want := fmt.Sprintf("%x", sum[:16]); key.Sum() != want {
		t.Errorf("the sum is %s, want %s", key.Sum(), want)
	}
}

func TestKeysDifferExactlyWhenTheyCanSayWhere(t *testing.T) {
	// The values are such as could run together, or pass for a length.
	value := rapid.SampledFrom([]string{"", "a", "b", "ab", "1:b", "a1:b"})
	key := rapid.Custom(func(t *rapid.T) record.Key {
		var key record.Key
		for _, name := range []string{"a", "ab", "b"} {
			key.Add(name, value.Draw(t, name))
		}
		return key
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := key.Draw(t, "a"), key.Draw(t, "b")
		same := slices.Equal(a, b)
		if (a.Sum() == b.Sum()) != same || (len(a.Differences(b)) == 0) != same {
			t.Fatalf("the sums are %s and %s, and the differences %v", a.Sum(), b.Sum(), a.Differences(b))
		}
	})
}
