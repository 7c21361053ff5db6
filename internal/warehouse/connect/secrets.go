package connect

import (
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
)

// secrets gathers every credential that a connection could use.
func (o Options) secrets() warehouse.Secrets {
	secrets := append(secretsIn(o.DSN), os.Getenv("PGPASSWORD"))
	if o.Profile == nil {
		return secrets
	}
	for key, value := range o.Profile.Settings {
		if sensitive(key) && !strings.EqualFold(value, "true") && !strings.EqualFold(value, "false") {
			secrets = append(secrets, value)
		}
		// A path can hold one too: md:shop?motherduck_token=...
		secrets = append(secrets, secretsIn(value)...)
	}
	return secrets
}

// SecretsIn finds the credentials in those of some texts that are URLs.
func SecretsIn(texts ...string) (secrets warehouse.Secrets) {
	for _, text := range texts {
		if strings.Contains(text, "://") {
			secrets = append(secrets, secretsIn(text)...)
		}
	}
	return secrets
}

// sensitive reports whether the name of a setting suggests a credential.
func sensitive(key string) bool {
	key = strings.ToLower(key[strings.LastIndex(key, ".")+1:])
	return slices.ContainsFunc([]string{"pass", "pwd", "secret", "token", "key", "credential", "authorization"},
		func(word string) bool { return strings.Contains(key, word) })
}

// secretsIn finds the credentials in a URL or a list of key=value, as written and as meant.
func secretsIn(dsn string) []string {
	var secrets []string
	if _, rest, ok := strings.Cut(dsn, "://"); ok && strings.Contains(rest, "@") {
		_, password, _ := strings.Cut(rest[:strings.LastIndex(rest, "@")], ":")
		secrets = append(secrets, password)
	}
	if !strings.Contains(dsn, "=") {
		return withDecoded(secrets)
	}
	value := `[^\s&]*`
	if question := strings.Index(dsn, "?"); question < 0 || question > strings.Index(dsn, "=") {
		value = `\S*` // only in a URL does & end a value
	}
	pair := regexp.MustCompile(`(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|(` + value + `))`)
	for _, match := range pair.FindAllStringSubmatch(dsn, -1) {
		if sensitive(match[1]) {
			secrets = append(secrets, match[2]+match[3])
		}
	}
	return withDecoded(secrets)
}

func withDecoded(secrets []string) []string {
	unescape := strings.NewReplacer(`\\`, `\`, `\'`, "'")
	for _, secret := range secrets {
		decoded, _ := url.PathUnescape(secret) // empty if it is not percent-encoded
		secrets = append(secrets, decoded, unescape.Replace(secret))
	}
	return secrets
}

// ambiguousURL reports whether a driver could take part of a URL's password for the host or the database, and print it.
func ambiguousURL(dsn string) bool {
	scheme, rest, ok := strings.Cut(dsn, "://")
	at := strings.LastIndex(rest, "@")
	return ok && !strings.Contains(scheme, "=") && at >= 0 && strings.ContainsAny(rest[:at], "@/?#")
}
