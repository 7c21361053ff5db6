//go:build unix

package warehouse_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/connect"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/warehousetest"
)

var (
	onServers  = []string{connect.Postgres, connect.Trino, connect.Dbt}
	onPostgres = []string{connect.Postgres, connect.Dbt}
)

// endless returns a query that would run for hours.
func endless(dialect string) string {
	switch dialect {
	case "postgres":
		return "select 1 as endless from pg_sleep(10000)"
	case "trino":
		return `select sum(a % (b + c)) as endless
			from unnest(sequence(1, 9999)) as x (a), unnest(sequence(1, 9999)) as y (b), unnest(sequence(1, 9999)) as z (c)`
	}
	return "select max(hash(range)) as endless from range(10000000000000)"
}

// awaitEndless waits until the server runs that many endless queries.
func awaitEndless(t *testing.T, db *warehousetest.Database, count string) {
	t.Helper()
	query := "select count(*) from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'"
	switch db.Options.Engine {
	case connect.DuckDB:
		time.Sleep(100 * time.Millisecond) // it cannot be asked, and its calls return only once they have stopped
		return
	case connect.Trino:
		query = "select count(*) from system.runtime.queries where state not in ('FINISHED', 'FAILED')" +
			" and regexp_like(query, '(?s)^create table \"" + db.Name + "\".*endless')"
	}
	for deadline := time.Now().Add(time.Minute); db.Query(t, query)[0] != count; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the server does not come to run %s endless queries", count)
		}
	}
}

func TestTimeLimit(t *testing.T) {
	onEngines(t, warehousetest.Engines(), func(t *testing.T, db *warehousetest.Database) {
		options := db.Options
		options.Timeout, options.Threads, options.Schema = 300*time.Millisecond, 1, "raw"
		s := open(t, db, options)
		_, queryErr := s.Query(t.Context(), endless(s.SQL.Dialect))
		for _, err := range []error{queryErr, s.CreateTable(t.Context(), s.Place("slow"), endless(s.SQL.Dialect))} {
			if !errors.Is(err, warehouse.ErrTimeout) {
				t.Errorf("got %v, want the time limit", err)
			}
		}
		awaitEndless(t, db, "0")
		s.finish()
	})
}

func TestInterrupt(t *testing.T) {
	onEngines(t, warehousetest.Engines(), func(t *testing.T, db *warehousetest.Database) {
		s := open(t, db, db.Options)
		s.table("done", "select 1 as a")
		ctx, interrupt := context.WithCancel(t.Context())
		stopped := make(chan error)
		for _, ctx := range []context.Context{ctx, t.Context()} {
			go func() { stopped <- s.CreateTable(ctx, s.Place("slow"), endless(s.SQL.Dialect)) }()
		}
		awaitEndless(t, db, "2")
		interrupt()
		if err := <-stopped; !errors.Is(err, context.Canceled) {
			t.Errorf("after the interrupt: %v", err)
		}
		awaitEndless(t, db, "1")
		s.expect("select 1 as a", "1")
		// Close stops the other.
		s.finish()
		if err := <-stopped; !errors.Is(err, context.Canceled) {
			t.Errorf("after Close: %v", err)
		}
		awaitEndless(t, db, "0")
	})
}

// elsewhere names the scratch of a run that started on another machine.
func elsewhere(age time.Duration, suffix string) string {
	return fmt.Sprintf("sqlimpact_%07s%s", strconv.FormatInt(time.Now().Add(-age).Unix(), 36), "abcdefg_"+suffix)
}

func TestRunsOfOtherMachines(t *testing.T) {
	onEngines(t, []string{connect.Postgres, connect.Trino}, func(t *testing.T, db *warehousetest.Database) {
		old, recent := elsewhere(25*time.Hour, "1"), elsewhere(time.Hour, "1")
		kept := []string{recent, "sqlimpact_ci", "sqlimpact_results_backup_1"}
		for _, schema := range append(kept, old) {
			db.Exec(t, "create schema "+schema, "create table "+schema+".t as select 1 as a")
		}
		must(t, open(t, db, db.Options).Close())
		if db.Options.Engine == connect.Postgres {
			kept = kept[1:] // the server knows that it is dead
		}
		equal(t, "schemas", db.Scratch(t), kept...)
	})
}

// runFolder gives the folder that a run has on this machine.
func runFolder(s session) string {
	return filepath.Join(os.TempDir(), strings.TrimSuffix(s.Place("unused").Schema, "_1"))
}

func TestLiveRunOfAnotherMachine(t *testing.T) {
	onEngines(t, []string{connect.Postgres}, func(t *testing.T, db *warehousetest.Database) {
		live := open(t, db, db.Options)
		theirs := live.table("orders", "select 'live' as who")
		// Without its lock's file, only the server knows of the run.
		must(t, os.Remove(runFolder(live)+".lock"))
		must(t, open(t, db, db.Options).Close())
		equal(t, "its table", db.Query(t, "select who from "+theirs), "live")
	})
}

func TestExistingSchema(t *testing.T) {
	onEngines(t, onServers, func(t *testing.T, db *warehousetest.Database) {
		db.Exec(t, "create schema ci", "create table ci.orders as select 7 as id",
			"create table ci."+elsewhere(48*time.Hour, "1_orders")+" as select 1 as a")
		options := db.Options
		options.Schema = "CI"
		s := open(t, db, options)
		equal(t, "a dead run's table", db.Scratch(t))
		base, head := s.table("orders", "select 1 as id"), s.table("orders", "select 2 as id")
		s.expect("select b.id as b, h.id as h from "+base+" b, "+head+" h", "1|2")
		s.expect("select orders.id, o.id as o from "+base+" join "+head+" o on orders.id < o.id", "1|2")
		s.expect("select "+head+".id from "+head+"\nwhere orders.id > 0", "2")
		s.expect("select count(*) from "+base+" cross join "+head, "1")
		equal(t, "columns", s.families(base), "id integer")
		s.finish()
		equal(t, "the schema's own table", db.Query(t, "select id from ci.orders"), "7")
	})
}

func TestLeastPrivileges(t *testing.T) {
	onEngines(t, []string{connect.Postgres}, func(t *testing.T, db *warehousetest.Database) {
		role := "ci_" + db.Name
		db.Exec(t, "create role "+role+" login password '"+strings.ReplaceAll(warehousetest.Password, "'", "''")+"'",
			"grant usage on schema raw to "+role, "grant select on all tables in schema raw to "+role,
			"create schema ci authorization "+role, "create table raw.salaries as select 1 as a")
		for _, profile := range []map[string]any{{"user": role}, {"role": strings.ToUpper(role)}} {
			options := db.With(t, profile)
			s := open(t, db, options)
			err := s.CreateTable(t.Context(), s.Place("orders"), "select 1 as a")
			if !errors.Is(err, warehouse.ErrUnavailable) || !strings.Contains(err.Error(), "scratch_schema") {
				t.Errorf("with no right to create a schema: %v", err)
			}
			options.Schema = "nowhere"
			if _, err := connect.Open(t.Context(), options); err == nil || !strings.Contains(err.Error(), `"nowhere"`) {
				t.Errorf("with a missing schema: %v", err)
			}
			options.Schema = "ci"
			s = open(t, db, options)
			s.expect("select count(*) from "+s.table("orders", "select * from raw.orders"), "2")
			if _, err := s.Query(t.Context(), "select * from raw.salaries"); !errors.Is(err, warehouse.ErrUnavailable) {
				t.Errorf("a missing right is not the SQL's fault: %v", err)
			}
			s.finish()
		}
	})
}

func TestFunctionsCannotWrite(t *testing.T) {
	onEngines(t, onPostgres, func(t *testing.T, db *warehousetest.Database) {
		db.Exec(t, "create sequence raw.ids",
			"create function raw.wipe() returns int language sql as 'delete from raw.orders; select 1'",
			"create function raw.mislabelled() returns int immutable language plpgsql as 'begin return raw.wipe(); end'",
			"create view raw.innocent as select raw.wipe() as a")
		s := open(t, db, db.Options)
		place := s.Place("target")
		must(t, s.CreateTable(t.Context(), place, "select 1 as a"))
		for _, query := range []string{
			"select raw.wipe() as a",
			"select nextval('raw.ids') as a",
			"select a from raw.innocent",
			"with w as materialized (select raw.wipe() as a) select a from w",
			"select id as a from raw.orders where id = (select raw.wipe())",
			"select raw.mislabelled() as a",
			"select raw.wipe() as a where set_config('transaction_read_only', 'off', true) = 'off'",
		} {
			_, queryErr := s.Query(t.Context(), query)
			for i, err := range []error{
				queryErr, s.CreateTable(t.Context(), s.Place("model"), query), s.Insert(t.Context(), place, []string{"a"}, query),
			} {
				if err == nil || !strings.Contains(err.Error(), "read-") {
					t.Errorf("%s (%d): %v", query, i, err)
				}
			}
		}
		s.finish()
		equal(t, "the sequence", db.Query(t, "select is_called from raw.ids"), "false")
	})
}

func TestPasswordStaysHidden(t *testing.T) {
	onEngines(t, onPostgres, func(t *testing.T, db *warehousetest.Database) {
		hidden := func(err error, cause string) {
			t.Helper()
			if text := fmt.Sprintf("%v %#v", err, err); !strings.Contains(text, cause) || strings.Contains(text, "s3cr3t") {
				t.Errorf("want %q and no password: %s", cause, text)
			}
		}
		_, err := connect.Open(t.Context(), db.With(t, map[string]any{"password": "wrong s3cr3t"}))
		hidden(err, "authentication failed")
		if !errors.Is(err, warehouse.ErrUnavailable) {
			t.Errorf("got %v, want unavailable", err)
		}

		options := db.Options
		if options.Engine == connect.Postgres {
			options.Profile, options.DSN = nil, db.DSN
		}
		s := open(t, db, options)
		_, err = s.Query(t.Context(), "select cast("+s.SQL.String(warehousetest.Password)+" as integer)")
		hidden(err, "*****")
		files, err := filepath.Glob(filepath.Join(runFolder(s), "*.*"))
		must(t, err)
		for _, file := range files {
			if text, err := os.ReadFile(file); err != nil || strings.Contains(string(text), "s3cr3t") {
				t.Errorf("%s holds the password, or: %v", file, err)
			}
		}
	})
}
