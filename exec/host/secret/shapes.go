package secret

// tokenRules knows the tokens that their issuers mark with a prefix.
func tokenRules() []rule {
	var rules []rule
	add := func(kind string, word bool, tail func([]byte) int, prefixes ...string) {
		for _, prefix := range prefixes {
			rules = append(rules, rule{kind: kind, prefix: prefix, tail: tail, word: word})
		}
	}
	add("anthropic-key", false, atLeast(20, base64url), "sk-ant-")
	add("openai-key", true, atLeast(20, base64url), "sk-proj-", "sk-svcacct-", "sk-admin-")
	add("openrouter-key", true, atLeast(32, alnum), "sk-or-v1-")
	add("openai-key", true, atLeast(32, alnum), "sk-")
	add("github-token", false, atLeast(30, alnum), "ghp_", "gho_", "ghu_", "ghs_", "ghr_")
	add("github-token", false, atLeast(50, base64url), "github_pat_")
	add("gitlab-token", false, atLeast(20, base64url), "glpat-")
	add("aws-key", true, exactly(16, capitals), "AKIA", "ASIA", "ABIA", "ACCA")
	add("google-key", true, exactly(35, base64url), "AIza")
	add("stripe-key", true, atLeast(20, alnum), "sk_live_", "rk_live_", "sk_prod_", "rk_prod_")
	add("slack-token", true, atLeast(24, base64url), "xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-1-")
	add("npm-token", true, exactly(36, alnum), "npm_")
	add("pypi-token", false, atLeast(50, base64url), "pypi-AgE")
	add("huggingface-token", true, exactly(34, alnum), "hf_")
	for _, t := range otherTokens() {
		add(t.kind, true, generatedTail(t.shortest, t.body), t.prefixes...)
	}
	// Test suites are full of the weak ones.
	return append(rules,
		rule{kind: "stripe-key", prefix: "sk_test_", tail: atLeast(20, alnum), word: true, weak: true},
		rule{kind: "jwt", prefix: "eyJ", tail: jwtTail, word: true, weak: true},
		rule{kind: privateKey, prefix: keyHeader},
		rule{kind: privateKey, prefix: "PRIVATE KEY BLOCK-----"},
	)
}

// tokenShape is a prefix and a body that looks generated, which tells a token from a name that starts alike.
type tokenShape struct {
	kind     string
	shortest int
	body     *class
	prefixes []string
}

func otherTokens() []tokenShape {
	return []tokenShape{
		{"1password-token", 100, base64, []string{"ops_eyJ"}},
		{"age-key", 58, capitals, []string{"AGE-SECRET-KEY-1"}},
		{"alibaba-key", 20, alnum, []string{"LTAI"}},
		{"artifactory-token", 59, alnum, []string{"AKCp", "cmVmdGtu"}},
		{"atlassian-token", 100, base64url, []string{"ATATT3"}},
		{"bedrock-key", 100, base64, []string{"ABSK", "bedrock-api-key-"}},
		{"brevo-key", 64, base64url, []string{"xkeysib-"}},
		{"clojars-token", 60, alnum, []string{"CLOJARS_"}},
		{"databricks-token", 32, hex, []string{"dapi"}},
		{"digitalocean-token", 64, hex, []string{"dop_v1_", "doo_v1_", "dor_v1_"}},
		{"docker-token", 27, base64url, []string{"dckr_pat_", "dckr_oat_"}},
		{"doppler-token", 40, dotted, []string{"dp.pt.", "dp.st.", "dp.sa.", "dp.ct."}},
		{"dynatrace-token", 80, dotted, []string{"dt0c01."}},
		{"fly-token", 43, base64url, []string{"fo1_"}},
		{"fly-token", 100, base64, []string{"fm1a_", "fm1r_", "fm2_"}},
		{"gitlab-token", 20, dotted, []string{
			"glagent-", "glcbt-", "gldt-", "glffct-", "glft-", "glimt-", "gloas-", "glptt-", "glrt-", "glsoat-",
			"GR1348941",
		}},
		{"google-secret", 28, base64url, []string{"GOCSPX-"}},
		{"google-token", 40, dotted, []string{"ya29."}},
		{"grafana-token", 32, base64, []string{"glc_", "eyJrIjoi"}},
		{"grafana-token", 41, base64url, []string{"glsa_"}},
		{"groq-key", 48, alnum, []string{"gsk_"}},
		{"heroku-key", 36, base64url, []string{"HRKU-"}},
		{"huggingface-token", 34, alnum, []string{"api_org_"}},
		{"linear-key", 40, alnum, []string{"lin_api_"}},
		{"notion-token", 40, alnum, []string{"ntn_"}},
		{"openshift-token", 43, base64url, []string{"sha256~"}},
		{"perplexity-key", 48, alnum, []string{"pplx-"}},
		{"planetscale-token", 32, dotted, []string{"pscale_tkn_", "pscale_oauth_", "pscale_pw_"}},
		{"postman-key", 59, base64url, []string{"PMAK-"}},
		{"prefect-key", 36, alnum, []string{"pnu_"}},
		{"pulumi-token", 40, hex, []string{"pul-"}},
		{"rubygems-key", 48, hex, []string{"rubygems_"}},
		{"sendgrid-key", 60, dotted, []string{"SG."}},
		{"sentry-token", 64, hex, []string{"sntryu_"}},
		{"sentry-token", 60, credential, []string{"sntrys_"}},
		{"shopify-token", 32, hex, []string{"shpat_", "shpca_", "shppa_", "shpss_"}},
		{"slack-token", 24, base64url, []string{"xoxe-", "xoxr-", "xoxo-"}},
		{"sonar-token", 40, hex, []string{"squ_", "sqp_", "sqa_"}},
		{"sourcegraph-token", 40, base64url, []string{"sgp_"}},
		{"square-token", 22, base64url, []string{"sq0atp-", "sq0csp-"}},
		{"stripe-secret", 32, base64, []string{"whsec_"}},
		{"supabase-key", 30, base64url, []string{"sbp_", "sb_secret_"}},
		{"tailscale-key", 30, base64url, []string{"tskey-"}},
		{"vault-token", 24, base64url, []string{"hvs.", "hvb."}},
		{"xai-key", 60, alnum, []string{"xai-"}},
	}
}
