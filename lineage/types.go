package lineage

import "strings"

// Types are known only where the SQL states them. These stand for results whose family is all that is sure.
const (
	someText    = "some text"
	someInteger = "some integer"
)

// TypeFamily groups the types among which values compare without loss: text, integer, or else the type itself
// without its size.
func TypeFamily(name string) string {
	base, _, _ := strings.Cut(strings.ToLower(name), "(")
	switch base = strings.TrimSpace(base); base {
	case someText, "text", "varchar", "string", "character varying", "nvarchar":
		return "text"
	case someInteger, "int", "int2", "int4", "int8", "int64", "integer", "bigint", "smallint", "tinyint", "hugeint":
		return "integer"
	}
	return base
}

// mayMerge reports whether comparing with a value of the other type is known to convert this one, so that two
// distinct keys, such as '1' and '01', could both match.
func (t sqlType) mayMerge(other sqlType) bool {
	if !t.known() || !other.known() || t == other {
		return false
	}
	own, theirs := TypeFamily(t.String()), TypeFamily(other.String())
	return own != theirs && (own != "numeric" || theirs != "integer")
}

// widens reports whether a value is known to give another a wider type, when USING makes one column of the two.
func (v value) widens(other value) bool {
	if !v.sqlType.known() || v.sqlType == other.sqlType {
		return false
	}
	switch TypeFamily(v.sqlType.String()) {
	case "text", "integer", "date", "bool", "uuid":
		return v.is(converted) && other.is(converted)
	}
	return true
}

// resultType gives the type of a call to one of the functions that keys are commonly made with.
func resultType(function string, arguments []value) sqlType {
	switch function {
	case "lower", "upper", "trim", "btrim", "ltrim", "rtrim", "lpad", "rpad", "concat_ws", "to_char", "split_part":
		return typeNamed(someText)
	case "count", "row_number", "rank", "dense_rank":
		return typeNamed(someInteger)
	case "min", "max", "any_value":
		if len(arguments) == 1 {
			return arguments[0].sqlType
		}
	}
	return sqlType{}
}

func commonType(a, b sqlType) sqlType {
	if a != b {
		return sqlType{}
	}
	return a
}
