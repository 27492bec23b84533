package claude

import (
	"cmp"

	"phax.dev/phax/providers"
)

// cloud is a service other than Anthropic's own through which Claude Code can be paid.
type cloud struct {
	variable, name string
	// fileEnv are the variables that name files with its login; read and write are the usual places.
	fileEnv, read, write []string
	domains              func(providers.Launch) []string
}

var clouds = []cloud{
	{
		variable: "CLAUDE_CODE_USE_BEDROCK",
		name:     "Amazon Bedrock",
		fileEnv: []string{
			"AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE",
			"AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
		},
		read:  []string{"~/.aws"},
		write: []string{"~/.aws/sso/cache"},
		domains: func(launch providers.Launch) []string {
			// Other names below amazonaws.com are anyone's buckets.
			region := cmp.Or(launch.Getenv("AWS_REGION"), launch.Getenv("AWS_DEFAULT_REGION"), "us-east-1")
			domains := []string{"sts.amazonaws.com"}
			for _, service := range []string{"bedrock-runtime", "bedrock", "sts", "oidc", "portal.sso"} {
				domains = append(domains, service+"."+region+".amazonaws.com")
			}
			return domains
		},
	},
	{
		variable: "CLAUDE_CODE_USE_VERTEX",
		name:     "Google Vertex AI",
		fileEnv:  []string{"GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_CONFIG"},
		read:     []string{"~/.config/gcloud"},
		domains: func(providers.Launch) []string {
			return []string{
				"*aiplatform.googleapis.com",
				"oauth2.googleapis.com",
				"sts.googleapis.com",
				"iamcredentials.googleapis.com",
			}
		},
	},
	{
		variable: "CLAUDE_CODE_USE_FOUNDRY",
		name:     "Microsoft Foundry",
		fileEnv:  []string{"AZURE_FEDERATED_TOKEN_FILE", "AZURE_CLIENT_CERTIFICATE_PATH"},
		write:    []string{"~/.azure"},
		domains: func(launch providers.Launch) []string {
			resource := cmp.Or(launch.Getenv("ANTHROPIC_FOUNDRY_RESOURCE"), "*")
			return []string{resource + ".services.ai.azure.com", "login.microsoftonline.com"}
		},
	},
}

func cloudOf(launch providers.Launch) (c cloud, uses bool) {
	for _, c := range clouds {
		if on := launch.Getenv(c.variable); on != "" && on != "0" && on != "false" {
			return c, true
		}
	}
	return cloud{}, false
}
