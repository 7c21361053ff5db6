package warehouse

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// SQL spells the expressions that differ between dialects. Its methods take SQL and return SQL, safe to use as an operand.
type SQL struct {
	// Dialect is the name of the dialect.
	Dialect string
	// TextType, DoubleType and TimestampType are for casts.
	TextType, DoubleType, TimestampType string

	// The rest are templates, in which $1 and $2 stand for operands.

	quote string
	// backslashes is whether a backslash escapes in a string, and nameBackslashes in a quoted name.
	backslashes, nameBackslashes bool
	// awkwardString, if set, is the form of a string that holds a backslash, whose plain meaning hangs on a setting.
	awkwardString string
	// fold gives the stored form of a name that was not quoted. It is nil where names are stored as written.
	fold func(string) string
	same string
	// text holds the families that a cast to TextType refuses or garbles.
	text map[Family]string
	// tagged, if set, is the text of a value that holds a union or a variant, whose cast leaves out the member's type.
	tagged string
	// bytewise frees the text $1 of a collation under which different texts are equal.
	bytewise string
	// digest gives the MD5 of a text as 32 lower-case hex digits, and hexNumber reads 15 of them as an integer.
	digest, hexNumber string
	seedTypes         seedTypes
	// jsonRows, if set, selects $1 from each array, named cells, in the JSON text $2. It is for a planner that takes
	// seconds over a long VALUES.
	jsonRows string
	// clock maps each function that reads the clock to its value at the instant $1. A key that ends in ( needs a call.
	clock map[string]string
	// instant reads the string $1, a time in UTC, as a timestamp with a zone.
	instant string
	// createTable makes the table $1 from the query $2, and fence keeps the query $1 from writing.
	createTable, fence string
	// explain, if set, plans the query $1, and analyze gathers the statistics of the table $1.
	explain, analyze string
	// sum adds up the integers $1 without overflow.
	sum string
	// readOnly, if set, is the statement that keeps the rest of a transaction from writing.
	readOnly string
	// writers are the built-in functions that write, in a database with no read-only mode to stop them. One that ends
	// in $ is a prefix.
	writers []string
	// bareSchemas is whether CREATE and DROP SCHEMA refuse the name of the database.
	bareSchemas bool
	// cascades is whether a schema can be dropped with all that it holds.
	cascades bool
}

// seedTypes are the types that a dialect's dbt adapter gives to the columns of a seed.
type seedTypes struct{ integer, number, date, datetime, boolean, text string }

func fill(template string, operands ...string) string {
	pairs := make([]string, 0, 2*len(operands))
	for i, operand := range operands {
		pairs = append(pairs, "$"+strconv.Itoa(i+1), operand)
	}
	return strings.NewReplacer(pairs...).Replace(template)
}

// Name quotes a name, spelled as the database stores it.
func (s *SQL) Name(name string) string {
	if s.nameBackslashes {
		return s.quote + strings.NewReplacer(`\`, `\\`, s.quote, `\`+s.quote).Replace(name) + s.quote
	}
	return s.quote + strings.ReplaceAll(name, s.quote, s.quote+s.quote) + s.quote
}

// Fold returns the name under which the database stores a name that was not quoted.
func (s *SQL) Fold(name string) string {
	if s.fold == nil {
		return name
	}
	return s.fold(name)
}

// ReadOnly returns the statement that keeps the rest of a transaction from writing, or "" if the dialect has none.
func (s *SQL) ReadOnly() string { return s.readOnly }

// Relation quotes each part of a relation's name. It is for names as the database stores them, such as those of scratch.
func (s *SQL) Relation(relation manifest.Relation) string {
	var parts []string
	for _, part := range []string{relation.Database, relation.Schema, relation.Identifier} {
		if part != "" {
			parts = append(parts, s.Name(part))
		}
	}
	return strings.Join(parts, ".")
}

// Path returns the parts of a relation's name as the database stores them, or nil if the SQL is not such a name.
func (s *SQL) Path(relation string) []string {
	quote := regexp.QuoteMeta(s.quote)
	part := regexp.MustCompile(fmt.Sprintf(`^\s*(?:%[1]s((?:[^%[1]s]|%[1]s%[1]s)+)%[1]s|([^\s.()'%[1]s]+))\s*(?:\.|$)`, quote))
	var path []string
	for relation != "" {
		match := part.FindStringSubmatch(relation)
		switch {
		case match == nil:
			return nil
		case match[1] == "":
			path = append(path, s.Fold(match[2]))
		case s.nameBackslashes:
			// One pair of quotes can hold a whole path.
			path = append(path, strings.Split(match[1], ".")...)
		default:
			path = append(path, strings.ReplaceAll(match[1], s.quote+s.quote, s.quote))
		}
		relation = relation[len(match[0]):]
	}
	return path
}

// String quotes a text.
func (s *SQL) String(text string) string {
	if s.backslashes {
		return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`, "\n", `\n`, "\r", `\r`).Replace(text) + "'"
	}
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if s.awkwardString != "" && strings.Contains(text, `\`) {
		return fill(s.awkwardString, strings.ReplaceAll(quoted, `\`, `\\`))
	}
	return quoted
}

// Cast converts a value to a type.
func (s *SQL) Cast(value, typeName string) string { return "cast(" + value + " as " + typeName + ")" }

// Value spells a cell as a value of a type.
func (s *SQL) Value(cell manifest.Cell, typeName string) string {
	if cell.Null {
		return s.Cast("null", typeName)
	}
	return s.Cast(s.String(cell.Text), typeName)
}

// Same is true when two values are equal or both null, and is never null. Pass each through Comparable first.
// Some engines cannot hash a join on it, so join on = where nulls are ruled out, or on a Digest.
func (s *SQL) Same(a, b string) string { return fill(s.same, a, b) }

// Text converts the value of a column to text, whatever its type. Null stays null.
func (s *SQL) Text(value string, column Column) string {
	if s.tagged != "" && column.tagged() {
		return fill(s.tagged, value)
	}
	if template, ok := s.text[column.Family()]; ok {
		return fill(template, value)
	}
	return s.Cast(value, s.TextType)
}

// Sum adds up the values of a numeric column. It does not overflow on 64-bit integers, nor round to 32-bit floats.
func (s *SQL) Sum(value string, column Column) string {
	switch column.Family() {
	case Integer:
		return fill(s.sum, value)
	case Float:
		value = s.Cast(value, s.DoubleType)
	}
	return "sum(" + value + ")"
}

// Comparable returns the value of a column in a form that can be compared, grouped and sorted, and in which values
// that differ are never equal.
func (s *SQL) Comparable(value string, column Column) string {
	switch column.Family() {
	case JSON, Nested, Geometry, Other:
		return fill(s.bytewise, s.Text(value, column))
	case Text:
		return fill(s.bytewise, value)
	}
	return value
}

// Digest gives 32 hex digits that stand for a list of texts. It is never null, and tells ('ab', 'c') from ('a', 'bc')
// and null from any text. The same texts give the same digest in every dialect.
func (s *SQL) Digest(texts ...string) string {
	if len(texts) == 0 {
		return fill(s.digest, "''")
	}
	parts := make([]string, len(texts))
	for i, text := range texts {
		parts[i] = fmt.Sprintf("coalesce(%s || ':' || %s, '-')", s.Cast("length("+text+")", s.TextType), text)
	}
	return fill(s.digest, concatenate(parts))
}

// concatenate joins texts as a balanced tree, since engines limit both an expression's depth and a call's arguments.
func concatenate(parts []string) string {
	if len(parts) == 1 {
		return parts[0]
	}
	half := len(parts) / 2
	return "(" + concatenate(parts[:half]) + " || " + concatenate(parts[half:]) + ")"
}

// Hash is Digest as an integer from 0 to 2^60-1, for sampling.
func (s *SQL) Hash(texts ...string) string {
	return fill(s.hexNumber, "substr("+s.Digest(texts...)+", 1, 15)")
}

// Timestamp spells a time, as its own zone reads it, as a TimestampType.
func (s *SQL) Timestamp(at time.Time) string {
	return s.Cast(s.String(at.Format(timestampLayout)), s.TimestampType)
}

const timestampLayout = "2006-01-02 15:04:05.999999"
