package trino

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/trinodb/trino-go-client/trino"
)

// retries is how often a request is sent. The client's default would wait two minutes for a mistyped host.
const retries = 5

// Config says where to connect.
type Config struct {
	// DSN is a URL, such as https://user:password@host:443?catalog=lake. If it is empty, Profile holds the settings of
	// a dbt-trino output.
	DSN     string
	Profile map[string]string
}

// Follows reports whether this engine can connect as a dbt-trino output says. The dbt engine can with any.
func Follows(profile map[string]string) bool {
	for key := range profile {
		if key == "impersonation_user" || strings.HasPrefix(key, "http_headers.") {
			return false
		}
	}
	switch strings.ToLower(profile["method"]) {
	case "", "none", "ldap", "jwt", "certificate":
		return true
	}
	return false
}

func (c Config) client() (*trino.Config, error) {
	read := c.fromProfile
	if c.DSN != "" {
		read = c.fromDSN
	}
	config, err := read()
	if err != nil {
		return nil, err
	}
	if config.Catalog == "" {
		return nil, errors.New("no Trino catalog is named; add ?catalog=NAME to --dsn, or database to the profile")
	}
	config.Source = "sqlimpact"
	config.RequestRetryMaxAttempts = cmp.Or(config.RequestRetryMaxAttempts, new(retries))
	return config, nil
}

func (c Config) fromDSN() (*trino.Config, error) {
	config, err := trino.ParseDSN(c.DSN)
	if err != nil || !strings.HasPrefix(c.DSN, "http://") && !strings.HasPrefix(c.DSN, "https://") {
		// The client's error can quote the DSN.
		return nil, errors.New("--dsn is not of the form https://user:password@host:443?catalog=NAME, or has a bad option")
	}
	return config, nil
}

func (c Config) fromProfile() (*trino.Config, error) {
	profile := c.Profile
	if !Follows(profile) {
		return nil, errors.New("the trino engine cannot log in as the profile says; use --engine dbt")
	}
	if profile["host"] == "" || profile["port"] == "" {
		return nil, errors.New("the profile needs a host and a port")
	}
	config := &trino.Config{
		Catalog: cmp.Or(profile["database"], profile["catalog"]), Schema: profile["schema"], TimeZone: profile["timezone"],
		SessionProperties: section(profile, "session_properties."), Roles: section(profile, "roles."),
	}
	for i := 0; profile[fmt.Sprint("client_tags.", i)] != ""; i++ {
		config.ClientTags = append(config.ClientTags, profile[fmt.Sprint("client_tags.", i)])
	}
	server := url.URL{Scheme: "https", Host: net.JoinHostPort(profile["host"], profile["port"]), User: url.User(profile["user"])}
	switch strings.ToLower(profile["method"]) {
	case "ldap":
		server.User = url.UserPassword(profile["user"], profile["password"])
	case "jwt":
		config.AccessToken = profile["jwt_token"]
	case "certificate":
		config.SSLClientCertPath, config.SSLClientKeyPath = profile["client_certificate"], profile["client_private_key"]
	default:
		server.Scheme = cmp.Or(profile["http_scheme"], "http")
	}
	switch cert := profile["cert"]; {
	case server.Scheme != "https" || cert == "" || strings.EqualFold(cert, "true"):
	case strings.EqualFold(cert, "false"):
		config.SSLVerification = trino.SSLVerificationNone
	default:
		config.SSLCertPath = cert
	}
	config.ServerURI = server.String()
	return config, nil
}

// section returns the settings under a key, without that key.
func section(profile map[string]string, prefix string) map[string]string {
	settings := map[string]string{}
	for key, value := range profile {
		if name, ok := strings.CutPrefix(key, prefix); ok {
			settings[name] = value
		}
	}
	return settings
}
