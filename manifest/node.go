package manifest

import (
	"crypto/sha256"
	"fmt"

	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// Kind is dbt's resource type.
type Kind string

// The kinds of Node.
const (
	Model    Kind = "model"
	Seed     Kind = "seed"
	Snapshot Kind = "snapshot"
	Source   Kind = "source"
	Test     Kind = "test"
)

// Digest stands for some content: equal digests mean equal content.
type Digest [sha256.Size]byte

// Node is a model, seed, snapshot, source table or data test. It does not change once loaded.
type Node struct {
	// ID is dbt's unique_id. It pairs a node with itself in another revision.
	ID string
	// Name is what reports call it: orders, orders.v2, package.orders on a clash, source.table.
	Name string
	// Selector picks this node, and no other, in `dbt build --select`.
	Selector string
	Kind     Kind
	Package  string
	// Version is empty unless the model is versioned.
	Version string
	// File is the defining file, from the repository's root. Line is where the node starts in it.
	File string
	Line int
	// Text is the template or Python source, with LF line ends and no BOM.
	Text   string
	Python bool

	// Relation is where the default run builds or finds the node.
	Relation Relation
	// Place is Relation with every alternative that another run could choose, as comparable text.
	Place string
	// Twin is the ID of the seed or model that builds the very table that this source names.
	Twin string

	// External is the SQL that dbt-duckdb puts in place of a source's table, from its external_location.
	External string

	// Parents are the IDs that any rendering refers to, hooks included, sorted. Only nodes that exist are listed.
	Parents []string
	// Implied are those of Parents that dbt does not know of: the SQL spells out their tables' names or calls a function
	// that reads them, or another run would give a ref their names.
	Implied []string
	// Dormant marks a node that is disabled in the default run but enabled in some other.
	Dormant bool
	// Config is the default run's.
	Config *Config
	// Columns are the documented columns, in order. They may be incomplete.
	Columns []DocumentedColumn
	// Catalog is a source's complete column list from --catalog, or nil.
	Catalog []Column

	// Digest covers all that a Rendering depends on, the answers of its ColumnLookup aside: the template or seed
	// file, the macros and vars that it can reach, the versions of their packages, its config, and its own and its
	// parents' IDs and places. It leaves out the file's path and the docs.
	Digest Digest
	// Logic is Digest without Jinja comments, inert config (see Config.Values) and parents' places. It stands for
	// the meaning of a node that cannot be rendered exactly.
	Logic Digest
	// Docs covers descriptions, meta and Columns.
	Docs Digest

	// Check is set on tests only.
	Check *Check

	definition *definition
}

// Relation names a table or view. Parts are spelled as the project spells them, and may be empty.
type Relation struct {
	Database, Schema, Identifier string
}

// DocumentedColumn is a column as YAML declares it.
type DocumentedColumn struct {
	Name   string
	Quoted bool
	Type   string
	// Constraints are the types of its constraints, such as not_null and primary_key.
	Constraints []string
	File        string
	Line        int
}

// Check says what a data test looks at.
type Check struct {
	// Generic is the generic test's name (unique, dbt_utils.expression_is_true), or empty for a singular test.
	Generic string
	// Subject is the ID of the node that a generic test is declared on.
	Subject string
	// Column is the test's column_name as written, or empty.
	Column string
	// Reads lists every column that the test reads. It is nil unless that is known without parsing SQL: dbt's own
	// four tests, on plain column names, with no `where`.
	Reads []ColumnUse
	// Key lists the columns that the test declares unique together, over all rows.
	Key []string
}

// ColumnUse is a place outside SQL that names a node's column.
type ColumnUse struct {
	Node   string // an ID
	Column string
	Quoted bool
	File   string
	Line   int
}

// UnitTest is a dbt unit test on one model.
type UnitTest struct {
	Name   string
	Model  string // an ID
	File   string
	Line   int
	Given  []Fixture
	Expect Fixture
	Digest Digest

	overrides *yamldoc.Node
}

// Fixture is the rows of one input of a unit test, or its expected rows.
type Fixture struct {
	// Node is the ID of the input; for `this` and for the expected rows, of the model.
	Node string
	// SQL is set for format: sql, in place of Columns and Rows.
	SQL     string
	Columns []string
	Rows    [][]Cell
	File    string
	Line    int
}

// Exposure is a declared use of nodes outside dbt.
type Exposure struct {
	Name, Type, Owner, URL string
	Parents                []string // IDs
}

// Note is a message about a place in the user's files.
//
//nolint:errname // Most notes are not errors.
type Note struct {
	File    string
	Line    int
	Message string
}

// Error lets a Note be the error of a Load, a Compile or a Seed.
func (n *Note) Error() string {
	switch {
	case n.File == "":
		return n.Message
	case n.Line == 0:
		return n.File + ": " + n.Message
	}
	return fmt.Sprintf("%s:%d: %s", n.File, n.Line, n.Message)
}

func notef(file string, line int, format string, args ...any) *Note {
	return &Note{file, line, fmt.Sprintf(format, args...)}
}
