package warehouse

import (
	"fmt"
	"strings"
)

// SQLFor returns the spellings of the dialect with the given name.
func SQLFor(dialect string) (*SQL, error) {
	s := standard()
	s.Dialect = dialect
	switch dialect {
	case "postgres":
		s.postgres()
	case "redshift":
		s.redshift()
	case "duckdb":
		s.duckdb()
	case "trino":
		s.trino()
	case "snowflake":
		s.snowflake()
	case "bigquery":
		s.bigquery()
	case "databricks":
		s.databricks()
	default:
		return nil, fmt.Errorf("unknown dialect %q", dialect)
	}
	return s, nil
}

// wideSum is for dialects whose sum of 64-bit integers is a 64-bit integer.
const wideSum = "sum(cast($1 as decimal(38, 0)))"

// standard holds the spellings that most dialects share.
func standard() *SQL {
	return &SQL{
		TextType: "varchar", DoubleType: "double precision", TimestampType: "timestamp",

		quote:     `"`,
		fold:      strings.ToLower,
		same:      "($1 is not distinct from $2)",
		bytewise:  "$1",
		digest:    "md5($1)",
		sum:       "sum($1)",
		seedTypes: seedTypes{"integer", "float8", "date", "timestamp without time zone", "boolean", "text"},
		instant:   "cast($1 as timestamp with time zone)",
		clock: map[string]string{
			"current_timestamp": "$1",
			"now(":              "$1",
			"current_date":      "cast($1 as date)",
			"localtimestamp":    "cast($1 as timestamp)",
		},
		createTable: "create table $1 as $2",
		fence:       "$1",
		cascades:    true,
	}
}

// readClock says that each of the functions gives the value.
func (s *SQL) readClock(value string, functions ...string) {
	for _, function := range functions {
		s.clock[function] = value
	}
}

func (s *SQL) postgres() {
	s.TextType = "text"
	s.awkwardString = "E$1"
	s.bytewise = `($1 collate "C")`
	// jsonb sorts keys and drops spaces, which json keeps as they were written.
	s.text = map[Family]string{JSON: "cast(cast($1 as jsonb) as text)"}
	s.hexNumber = "cast(cast('x' || $1 as bit(60)) as bigint)"
	s.readClock("$1", "transaction_timestamp(", "statement_timestamp(", "clock_timestamp(")
	s.readClock("cast($1 as time with time zone)", "current_time")
	s.readClock("cast($1 as time)", "localtime")
	s.createTable, s.analyze = "create unlogged table $1 as $2", "analyze $1"
	// A read-only transaction cannot start a CREATE TABLE AS, but can finish one. OFFSET is evaluated before the query
	// under it, so that query runs read-only, with every function that it calls, and cannot switch back.
	s.fence = "select * from (\n$1\n) as fenced offset length(pg_catalog.set_config('transaction_read_only', 'on', true)) - 2"
	s.explain = "explain (costs off) $1"
	s.bareSchemas = true
	s.readOnly = "set transaction read only"
}

func (s *SQL) redshift() {
	s.TextType = "varchar(65535)"
	s.backslashes = true
	s.same = "coalesce($1 = $2, $1 is null and $2 is null)"
	s.bytewise = "collate($1, 'case_sensitive')"
	s.text = map[Family]string{
		Boolean:  "(case when $1 then 'true' when not $1 then 'false' end)",
		JSON:     "json_serialize($1)",
		Geometry: "st_asewkt($1)",
		Binary:   "to_hex($1)",
	}
	s.hexNumber = "strtol($1, 16)"
	s.sum = wideSum
	s.seedTypes.text = "varchar(65535)"
	s.readClock("cast($1 as timestamp)", "sysdate")
	s.readClock("date_trunc('second', cast($1 as timestamp))", "getdate(")
	s.bareSchemas = true
	s.readOnly = "set transaction read only"
}

func (s *SQL) duckdb() {
	s.DoubleType, s.fold = "double", nil
	s.hexNumber = "cast('0x' || $1 as bigint)"
	s.text = map[Family]string{JSON: "cast(json($1) as varchar)"}
	s.tagged = "cast(to_json($1) as varchar)"
	s.bytewise = `($1 collate "binary")`
	s.readClock("$1", "get_current_timestamp(", "transaction_timestamp(")
	s.readClock("cast($1 as date)", "today(")
	s.readClock("cast($1 as timestamp)", "current_localtimestamp(")
}

func (s *SQL) trino() {
	s.DoubleType, s.TimestampType = "double", "timestamp(6)"
	s.text = map[Family]string{
		JSON:     "json_format($1)",
		Nested:   "json_format(cast($1 as json))",
		Geometry: "to_geojson_geometry(to_spherical_geography($1))",
		Binary:   "to_hex($1)",
	}
	s.digest = "lower(to_hex(md5(to_utf8($1))))"
	s.hexNumber = "from_base($1, 16)"
	s.sum = wideSum
	s.seedTypes = seedTypes{"integer", "double", "date", "timestamp", "boolean", "varchar"}
	s.instant = "at_timezone(cast($1 as timestamp(3) with time zone), current_timezone())"
	s.jsonRows = "select $1 from unnest(cast(json_parse($2) as array(array(varchar)))) as seed (cells)"
	s.cascades = false // only some connectors can
}

func (s *SQL) snowflake() {
	s.TimestampType = "timestamp_ntz"
	s.backslashes, s.fold = true, strings.ToUpper
	s.bytewise = "collate($1, '')"
	s.writers = []string{"nextval", "getnextval", "system$"}
	s.text = map[Family]string{
		JSON:      "to_json(cast($1 as variant))",
		Nested:    "to_json(cast($1 as variant))",
		Geometry:  "st_asewkt($1)",
		Binary:    "hex_encode($1)",
		Timestamp: "to_varchar($1, 'YYYY-MM-DD HH24:MI:SS.FF9')",
	}
	s.hexNumber = "to_number($1, 'XXXXXXXXXXXXXXX')"
	s.instant = "cast($1 as timestamp_ltz)"
	s.readClock("$1", "localtimestamp", "getdate(", "systimestamp(")
	s.readClock("cast(convert_timezone('UTC', $1) as timestamp_ntz)", "sysdate(")
	s.createTable = "create transient table $1 as $2"
}

func (s *SQL) bigquery() {
	s.TextType, s.DoubleType = "string", "float64"
	s.quote, s.backslashes, s.nameBackslashes, s.fold = "`", true, true, nil
	s.text = map[Family]string{
		JSON:     "if($1 is null, null, to_json_string($1))",
		Nested:   "if($1 is null, null, to_json_string($1))",
		Geometry: "st_astext($1)",
		Binary:   "to_hex($1)",
	}
	s.bytewise = "collate($1, '')"
	s.digest = "to_hex(md5($1))"
	s.hexNumber = "cast('0x' || $1 as int64)"
	s.sum = "sum(cast($1 as bignumeric))"
	s.seedTypes = seedTypes{"int64", "float64", "date", "datetime", "bool", "string"}
	s.instant = "cast($1 as timestamp)"
	s.clock = map[string]string{
		"current_timestamp": "$1", "current_date": "date($1)", "current_datetime": "datetime($1)", "current_time": "time($1)",
	}
}

func (s *SQL) databricks() {
	s.TextType, s.DoubleType = "string", "double"
	s.quote, s.backslashes, s.fold = "`", true, nil
	s.same = "($1 <=> $2)"
	s.text = map[Family]string{JSON: "to_json($1)", Nested: "to_json($1)", Geometry: "st_asewkt($1)", Binary: "hex($1)"}
	s.hexNumber = "cast(conv($1, 16, 10) as bigint)"
	s.sum = wideSum
	s.seedTypes = seedTypes{"bigint", "double", "date", "timestamp", "boolean", "string"}
	s.instant = "cast($1 as timestamp)"
	delete(s.clock, "localtimestamp")
	s.readClock("$1", "getdate(")
	s.readClock("cast($1 as date)", "curdate(")
}
