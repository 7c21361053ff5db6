package yamldoc

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// scalarKind types a scalar by YAML 1.1's rules. The library follows 1.2, where yes is a string and 1e3 a number.
func scalarKind(from *yaml.Node) Kind {
	if tagged := from.Style&yaml.TaggedStyle != 0; tagged && from.Tag == "!!str" || !tagged && from.Style != 0 {
		return String
	}
	return plainKind(from.Value)
}

func plainKind(text string) Kind {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Null
	}
	if _, ok := parseBool(text); ok {
		return Bool
	}
	if strings.IndexByte("+-.0123456789", text[0]) < 0 {
		return String
	}
	if _, ok := parseInt(text); ok {
		return Int
	}
	if _, ok := parseFloat(text); ok {
		return Float
	}
	return String
}

func parseBool(text string) (value, ok bool) {
	switch text {
	case "true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON":
		return true, true
	case "false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF":
		return false, true
	}
	return false, false
}

// parseInt leaves an integer too large for 64 bits to be a string, which prints the same.
func parseInt(text string) (int64, bool) {
	if strings.ContainsAny(text, "oOX") {
		return 0, false
	}
	value, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 0, 64)
	return value, err == nil
}

func parseFloat(text string) (float64, bool) {
	mantissa, exponent, scaled := strings.Cut(strings.ToLower(text), "e")
	signed := strings.HasPrefix(exponent, "+") || strings.HasPrefix(exponent, "-")
	if !strings.Contains(mantissa, ".") || scaled && !signed || strings.Contains(mantissa, "x") {
		return 0, false
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	return value, err == nil
}
