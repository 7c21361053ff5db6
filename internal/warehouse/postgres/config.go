package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
)

const (
	// connectTimeout is dbt's default.
	connectTimeout = 10 * time.Second
	// cancelGrace is how long the server has to confirm that it stopped a statement.
	cancelGrace = 10 * time.Second
)

// Config says where to connect. What it leaves out comes from libpq's environment variables and password file.
type Config struct {
	// DSN is a URL or a list of key=value. If it is empty, Profile holds the settings of a dbt-postgres output.
	DSN     string
	Profile map[string]string
	// Connections is how many statements may run at once.
	Connections int
}

func (c Config) pool(spellings *warehouse.SQL) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(cmp.Or(c.DSN, profileDSN(c.Profile)))
	if err != nil {
		// The error quotes the DSN, and in one that is malformed nothing can find the password to mask it.
		if c.DSN != "" {
			return nil, errors.New("--dsn is not of the form postgres://user:password@host:5432/database, " +
				"or names an option or a file that cannot be used")
		}
		return nil, fmt.Errorf("the profile's connection settings cannot be used: %w", cmp.Or(errors.Unwrap(err), err))
	}
	config.MaxConns = int32(c.Connections)
	// A connection that was lost while idle must not fail the next statement, least of all the clearing of scratch.
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return true }
	connection := config.ConnConfig
	connection.ConnectTimeout = cmp.Or(connection.ConnectTimeout, connectTimeout)
	connection.RuntimeParams["application_name"] = cmp.Or(connection.RuntimeParams["application_name"], "sqlimpact")
	// The guard reads strings as the standard does, so the server must too.
	connection.RuntimeParams["standard_conforming_strings"] = "on"
	connection.RuntimeParams["client_encoding"] = "UTF8"
	// By default pgx only drops the connection, and the statement goes on holding its locks.
	connection.BuildContextWatcherHandler = func(connection *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: connection, DeadlineDelay: cancelGrace}
	}
	config.AfterConnect = func(ctx context.Context, connection *pgx.Conn) error {
		// This stops the statement of a killed run. Servers before 14, and those on Windows, refuse it.
		_, _ = connection.Exec(ctx, "set client_connection_check_interval = '1s'")
		_, err := connection.Exec(ctx, c.session(spellings))
		return err
	}
	return config, nil
}

// session returns the statements that start each session.
func (c Config) session(spellings *warehouse.SQL) string {
	statements := "set datestyle to iso"
	if role := c.Profile["role"]; role != "" {
		// dbt writes the role in SET ROLE as it stands, so it is folded unless it holds its own quotes.
		if !strings.HasPrefix(role, `"`) {
			role = spellings.Fold(role)
		}
		statements += "; set role " + spellings.Name(strings.Trim(role, `"`))
	}
	if path := c.Profile["search_path"]; path != "" {
		statements += "; select pg_catalog.set_config('search_path', " + spellings.String(path) + ", false)"
	}
	return statements
}

func profileDSN(profile map[string]string) string {
	var pairs []string
	escape := strings.NewReplacer(`\`, `\\`, "'", `\'`)
	add := func(key, value string) {
		if value != "" {
			pairs = append(pairs, key+"='"+escape.Replace(value)+"'")
		}
	}
	add("dbname", cmp.Or(profile["dbname"], profile["database"]))
	add("password", cmp.Or(profile["password"], profile["pass"]))
	for _, key := range []string{
		"host", "port", "user", "connect_timeout", "sslmode", "sslcert", "sslkey", "sslrootcert", "application_name",
	} {
		add(key, profile[key])
	}
	return strings.Join(pairs, " ")
}
