package seed

import (
	"strconv"
	"strings"
	"time"
)

// infer gives the column the first type that all its cells have, and puts them in that type's plain form.
func (c *Column) infer(verbatim bool) {
	c.Type = "text"
	if verbatim {
		return
	}
	switch {
	case c.cast(number):
		c.Type = "integer"
		for _, cell := range c.Cells {
			if strings.Contains(cell, ".") {
				c.Type = "number"
			}
		}
	case c.cast(date):
		c.Type = "date"
	case c.cast(plainDatetime), c.cast(isoDatetime):
		c.Type = "datetime"
	case c.cast(boolean):
		c.Type = "boolean"
	}
}

func (c *Column) cast(to func(string) (string, bool)) bool {
	var cells []string
	for _, cell := range c.Cells {
		if cell != "" {
			var ok bool
			if cell, ok = to(strings.TrimSpace(cell)); !ok {
				return false
			}
		}
		cells = append(cells, cell)
	}
	c.Cells = cells
	return true
}

const (
	currencySymbols = "؋$ƒ៛¥₡₱£€¢﷼₪₩₭₮₦฿₤₫"
	// maxExponent keeps a cell such as 1e999999999 from being written out.
	maxExponent = 400
)

// number drops percent and currency signs, group separators and zeros that add nothing: 1200.5 for $1,200.50.
func number(cell string) (string, bool) {
	cell, negative := strings.CutPrefix(strings.Trim(cell, "%"), "-")
	cell = strings.TrimSpace(strings.Trim(cell, currencySymbols))
	cell = strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(cell, ",", ""), "_", ""))
	if rest, ok := strings.CutPrefix(cell, "-"); ok {
		cell, negative = rest, !negative
	} else {
		cell = strings.TrimPrefix(cell, "+")
	}
	switch cell {
	case "nan":
		return "NaN", true
	case "inf", "infinity":
		cell = "Infinity"
	default:
		var ok bool
		if cell, ok = decimal(cell); !ok {
			return "", false
		}
	}
	if negative && cell != "0" {
		cell = "-" + cell
	}
	return cell, true
}

func decimal(text string) (string, bool) {
	mantissa, exponent, scaled := strings.Cut(text, "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits, point := whole+fraction, len(whole)
	if digits == "" || strings.Trim(digits, "0123456789") != "" {
		return "", false
	}
	if scaled {
		shift, err := strconv.Atoi(exponent)
		if err != nil || max(shift, -shift) > maxExponent {
			return "", false
		}
		zeros := strings.Repeat("0", max(shift, -shift))
		digits, point = zeros+digits+zeros, len(zeros)+point+shift
	}
	whole, fraction = strings.TrimLeft(digits[:point], "0"), strings.TrimRight(digits[point:], "0")
	if whole == "" {
		whole = "0"
	}
	if fraction == "" {
		return whole, true
	}
	return whole + "." + fraction, true
}

func date(cell string) (string, bool) {
	parsed, err := time.Parse("2006-1-2", cell)
	return parsed.Format(time.DateOnly), err == nil
}

func plainDatetime(cell string) (string, bool) {
	parsed, err := time.Parse("2006-1-2 15:4:5", cell)
	return parsed.Format(time.DateTime), err == nil && !strings.ContainsAny(cell, ".,")
}

func isoDatetime(cell string) (string, bool) {
	const plain = "2006-01-02 15:04:05.999999"
	if !strings.Contains(cell, "T") {
		return "", false
	}
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02T15", "20060102T150405"} {
		if parsed, err := time.Parse(layout, cell); err == nil {
			return parsed.Format(plain), true
		}
		for _, zone := range []string{"Z07:00", "Z0700", "Z07"} {
			if parsed, err := time.Parse(layout+zone, cell); err == nil {
				return parsed.Format(plain + "-07:00"), true
			}
		}
	}
	return "", false
}

func boolean(cell string) (string, bool) {
	cell = strings.ToLower(strings.ReplaceAll(cell, ",", ""))
	return cell, cell == "true" || cell == "false"
}
