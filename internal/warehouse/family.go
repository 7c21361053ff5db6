package warehouse

import "strings"

// Family is a group of types that the checks treat alike in every dialect.
type Family string

// The families.
const (
	Integer   Family = "integer"
	Decimal   Family = "decimal"
	Float     Family = "float"
	Text      Family = "text"
	Boolean   Family = "boolean"
	Date      Family = "date"
	Timestamp Family = "timestamp"
	Time      Family = "time"
	Binary    Family = "binary"
	JSON      Family = "json"
	// Nested holds arrays, structs and maps.
	Nested   Family = "nested"
	Geometry Family = "geometry"
	// Other holds the rest, such as uuid, interval, enums and citext. They compare by their text.
	Other Family = "other"
)

// Numeric reports whether values of the family can be summed.
func (f Family) Numeric() bool { return f == Integer || f == Decimal || f == Float }

// Family returns the family of the column's type.
func (c Column) Family() Family {
	name := strings.ToLower(strings.TrimSpace(c.Type))
	if strings.HasSuffix(name, "]") {
		return Nested
	}
	rest := ""
	if end := strings.IndexAny(name, " (<"); end >= 0 {
		name, rest = name[:end], name[end:]
	}
	// An extension's type is printed with its schema when that is off the search path.
	name = name[strings.LastIndex(name, ".")+1:]
	switch name {
	case "tinyint", "smallint", "int", "integer", "bigint", "hugeint", "int2", "int4", "int8", "int64", "long", "short",
		"byte", "utinyint", "usmallint", "uinteger", "ubigint", "uhugeint":
		return Integer
	case "number":
		if strings.HasSuffix(rest, ",0)") {
			return Integer
		}
		return Decimal
	case "numeric", "decimal", "bignumeric", "bigdecimal", "fixed":
		return Decimal
	case "real", "float", "double", "float4", "float8", "float64":
		return Float
	case "text", "varchar", "char", "character", "string", "bpchar", "nvarchar", "nchar", "name":
		return Text
	case "boolean", "bool":
		return Boolean
	case "date":
		return Date
	case "timestamp", "timestamptz", "datetime", "timestamp_ntz", "timestamp_ltz", "timestamp_tz", "timestamp_s",
		"timestamp_ms", "timestamp_ns":
		return Timestamp
	case "time", "timetz", "time_ns":
		return Time
	case "bytea", "blob", "binary", "varbinary", "varbyte", "bytes":
		return Binary
	case "json", "jsonb", "variant", "object", "super":
		return JSON
	case "array", "struct", "record", "row", "map", "union":
		return Nested
	case "geometry", "geography", "sphericalgeography":
		return Geometry
	}
	return Other
}

// tagged reports whether the type is a union or a variant, or may hold one.
func (c Column) tagged() bool {
	name := strings.ToLower(c.Type)
	return strings.Contains(name, "union(") || strings.Contains(name, "variant")
}
