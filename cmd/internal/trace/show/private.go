package show

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/providers/transcript"
)

// Mask returns a function that hides the literals, and secrets too if asked.
func Mask(literals []string, secrets bool) func(string) string {
	hide := func(s string) string { return s }
	if secrets {
		hide = func(s string) string { return secret.Default().String(s) }
	}
	var forms []string
	for _, literal := range slices.DeleteFunc(slices.Clone(literals), func(s string) bool { return s == "" }) {
		// Calls and many results are JSON, which spells the same text in several ways.
		escaped, _ := json.Marshal(literal)
		forms = append(forms, literal, hide(literal))
		for _, quoted := range []string{string(escaped), strconv.Quote(literal), strconv.QuoteToASCII(literal)} {
			forms = append(forms, quoted[1:len(quoted)-1])
		}
	}
	if forms == nil {
		return hide
	}
	slices.SortStableFunc(forms, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, form := range forms {
		pairs = append(pairs, form, "[REDACTED]")
	}
	redact := strings.NewReplacer(pairs...)
	return func(s string) string { return redact.Replace(hide(s)) }
}

// Finding is something in a step that a person may not want to share.
type Finding struct {
	Step int    `json:"step"`
	Kind string `json:"kind"`
	// Text is an address in full, so that it can be redacted, or only the start of a secret.
	Text string `json:"text"`
}

// ScanPII looks through a transcript that was opened without masking secrets.
func ScanPII(ctx context.Context, t *transcript.Transcript) ([]Finding, error) {
	findings := []Finding{}
	err := t.Each(ctx, func(i int, step transcript.Step) error {
		body := Body(step)
		end := 0
		found := append(secret.Default().Scan(body), secret.ScanPII(body)...)
		slices.SortStableFunc(found, func(a, b secret.Finding) int { return a.Start - b.Start })
		seen := map[Finding]bool{}
		for _, f := range found {
			if f.Start < end {
				continue
			}
			finding := Finding{i + 1, f.Kind, body[f.Start:f.End]}
			if f.Kind != "email" && f.Kind != "ipv4" {
				finding.Text = strings.ToValidUTF8(finding.Text[:min(len(finding.Text)/4, 7)], "") + "…"
			}
			end = f.End
			if !seen[finding] {
				seen[finding] = true
				findings = append(findings, finding)
			}
		}
		return nil
	})
	return findings, err
}
