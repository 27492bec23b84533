//go:build cli

package realcli

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"phax.dev/phax/cmd/internal/standin"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers"
)

// behindProxy has every HTTPS request to the given hosts end at handler, through a proxy
// on loopback and with a certificate authority in the home folder. It returns the variables for that.
func (s *scratch) behindProxy(handler http.Handler, hosts ...string) []string {
	authority, leaf := certificates(s.t, hosts)
	s.write("home/certs/ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authority})))
	service := httptest.NewUnstartedServer(handler)
	service.TLS = &tls.Config{Certificates: []tls.Certificate{leaf}}
	service.StartTLS()
	s.t.Cleanup(service.Close)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		inner, _, _ := http.NewResponseController(w).Hijack()
		defer func() { _ = inner.Close() }()
		outer, err := net.Dial("tcp", service.Listener.Addr().String())
		if err != nil {
			return
		}
		_, _ = io.WriteString(inner, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			_, _ = io.Copy(outer, inner)
			_ = outer.Close()
		}()
		_, _ = io.Copy(inner, outer)
	}))
	s.t.Cleanup(proxy.Close)
	ca := s.path("home/certs/ca.pem")
	return []string{
		"HTTPS_PROXY=" + proxy.URL,
		"NO_PROXY=127.0.0.1",
		"NODE_EXTRA_CA_CERTS=" + ca,
		"CODEX_CA_CERTIFICATE=" + ca,
	}
}

func certificates(t *testing.T, hosts []string) (authority []byte, leaf tls.Certificate) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	from, to := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	root := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "Test"}, NotBefore: from, NotAfter: to,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	server := &x509.Certificate{
		SerialNumber: big.NewInt(2),
		Subject:      pkix.Name{CommonName: hosts[0]},
		NotBefore:    from,
		NotAfter:     to,
		DNSNames:     hosts,
	}
	authority, rootErr := x509.CreateCertificate(rand.Reader, root, root, &key.PublicKey, key)
	signed, err := x509.CreateCertificate(rand.Reader, server, root, &key.PublicKey, key)
	if rootErr != nil || err != nil {
		t.Fatal(rootErr, err)
	}
	return authority, tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}
}

// unsignedToken is a JSON web token that expires at the given time.
func unsignedToken(expires time.Time) string {
	const account = `{"chatgpt_plan_type": "plus", "chatgpt_account_id": "account"}`
	claims := fmt.Sprintf(`{"exp": %d, "https://api.openai.com/auth": %s}`, expires.Unix(), account)
	return "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".c2ln"
}

// The logins as the CLIs store them, and what their services answer. Each %q takes a token.
const (
	claudeLogin = `{"claudeAiOauth": ` +
		`{"accessToken": "old", "refreshToken": "first", "expiresAt": 1, "scopes": ["user:inference"]}}`
	codexLogin = `{"tokens": ` +
		`{"id_token": %[1]q, "access_token": %[1]q, "refresh_token": "first", "account_id": "account"}, ` +
		`"last_refresh": "2020-01-01T00:00:00Z"}`
	codexAccounts = `{"accounts": [{"id": "account", ` +
		`"workspace_backend_origin": "https://chatgpt.com", "account_routing_override": "NO_CONSTRAINT"}]}`
	refreshedLogin = `{"id_token": %[1]q, "access_token": %[1]q, "refresh_token": "second", ` +
		`"expires_in": 28800, "scope": "user:inference"}`
)

// A refresh token can be spent once, so phases that start together must agree on who does it.
func TestCLIPhasesRefreshALoginOnce(t *testing.T) {
	expired, fresh := unsignedToken(time.Now().Add(-time.Hour)), unsignedToken(time.Now().Add(24*time.Hour))
	logins := map[string]struct{ file, stored string }{
		dag.Hub:   {"home/.claude/.credentials.json", claudeLogin},
		dag.Codex: {"home/.codex/auth.json", fmt.Sprintf(codexLogin, expired)},
	}
	each(t, confinedModes, func(t *testing.T, r *rig) {
		model := standin.Start(t, on("Work", handoff))
		target, _ := url.Parse(model.URL)
		var refreshes atomic.Int32
		service := http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if strings.HasSuffix(request.URL.Path, "/accounts/check") {
				_, _ = io.WriteString(w, codexAccounts)
				return
			}
			if !strings.HasSuffix(request.URL.Path, "/oauth/token") {
				// Codex compresses what it sends to its own service, and only the headers matter here.
				const work = `[{"role": "user", "content": "Work"}]`
				const plain = `{"messages": ` + work + `, "input": ` + work + `}`
				request.Body, request.ContentLength = io.NopCloser(strings.NewReader(plain)), int64(len(plain))
				httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, request)
				return
			}
			refreshes.Add(1)
			time.Sleep(2 * time.Second) // for the other phase to find the login expired too
			_, _ = fmt.Fprintf(w, refreshedLogin, fresh)
		})
		hosts := []string{"platform.claude.com", "api.anthropic.com", "auth.openai.com", "chatgpt.com"}
		r.env = append(r.env, r.behindProxy(service, hosts...)...)
		r.env = append(r.env, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
		r.write(logins[r.provider].file, logins[r.provider].stored)
		r.write("home/.codex/config.toml",
			"check_for_update_on_startup = false\nanalytics.enabled = false\notel.metrics_exporter = 'none'\n")
		r.write("home/.claude/settings.json", "{}")
		r.write("home/.phax/providers.cue", enableAll)
		r.write("repo/plan.cue", `name: "p", for id in ["a", "b"] {phases: (id): {prompt: "Work.", allowEmpty: true}}`)
		r.commit()
		r.run(phax, "run", "plan.cue", "--provider-priority", r.provider, "--security", string(r.mode))
		stored, _ := os.ReadFile(r.path(logins[r.provider].file))
		if refreshes.Load() != 1 || !strings.Contains(string(stored), `"second"`) {
			t.Errorf("after %d refreshes, the user's login is %s", refreshes.Load(), stored)
		}
		for _, request := range model.Requests() {
			holds(t, "the request's login", request.Header.Get("Authorization"), fresh)
		}
	}, dag.Hub, dag.Codex)
}

func TestCLIClaudeKeyHelperHasTheUsersFiles(t *testing.T) {
	each(t, confinedModes, func(t *testing.T, r *rig) {
		r.write("home/scripts/key.sh", "#!/bin/sh\ncat ~/vault/key\n")
		r.write("home/vault/key", "key-from-helper")
		r.start(on("hello", standin.Step{Shell: "cat ~/vault/key; ~/scripts/key.sh"}, standin.Step{Text: "Done."}))
		r.must(os.Unsetenv("ANTHROPIC_API_KEY"))
		r.write("home/.claude/settings.json", `{"apiKeyHelper": "~/scripts/key.sh"}`)
		r.ask("Say hello.", "")
		holds(t, "the key", r.last().Header.Get("X-Api-Key"), "key-from-helper")
		holds(t, "a command's output", r.results(), "!key-from-helper")
	}, dag.Hub)
}

func TestCLIClaudeSignsForBedrock(t *testing.T) {
	each(t, confinedModes, func(t *testing.T, r *rig) {
		var mu sync.Mutex
		var seen string
		service := http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			seen += request.Host + request.URL.Path + " " + request.Header.Get("Authorization") + "\n"
			w.WriteHeader(http.StatusBadRequest)
		})
		hosts := []string{"bedrock-runtime.eu-west-1.amazonaws.com", "bedrock.eu-west-1.amazonaws.com"}
		r.env = append(r.env, r.behindProxy(service, hosts...)...)
		r.env = append(r.env,
			"CLAUDE_CODE_USE_BEDROCK=1", "AWS_REGION=eu-west-1", "AWS_PROFILE=work", "AWS_EC2_METADATA_DISABLED=true")
		r.write("home/.aws/credentials", "[work]\naws_access_key_id = DUMMYKEYID\naws_secret_access_key = dummy\n")
		r.start()
		r.must(os.Unsetenv("ANTHROPIC_API_KEY"))
		r.must(os.Unsetenv("ANTHROPIC_BASE_URL"))
		t.Setenv("ANTHROPIC_DEFAULT_SONNET_MODEL", "eu.my-sonnet")
		r.ask("Say hello.", providers.Fatal)
		mu.Lock()
		defer mu.Unlock()
		holds(t, "the requests", seen,
			"bedrock-runtime.eu-west-1.amazonaws.com/model/eu.my-sonnet/", "Credential=DUMMYKEYID/")
	}, dag.Hub)
}
