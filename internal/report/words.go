package report

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// printable puts text on one line, and spells out the characters that would steer a terminal or reorder the line.
func printable(text string) string {
	if !strings.ContainsFunc(text, isUnprintable) {
		return text
	}
	var b strings.Builder
	for _, c := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case !isUnprintable(c) || c == utf8.RuneError:
			b.WriteRune(c)
		case unicode.IsSpace(c):
			b.WriteByte(' ')
		default:
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		}
	}
	return b.String()
}

func isUnprintable(c rune) bool {
	if c < utf8.RuneSelf {
		return c < ' ' || c == unicode.MaxASCII
	}
	return c == utf8.RuneError || unicode.In(c, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

func isWordRune(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) }

// clip cuts text to at most limit characters.
func clip(text string, limit int) string {
	if len(text) <= limit || utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}

// number groups digits in thousands.
func number[N int | int64](n N) string { return grouped(strconv.FormatInt(int64(n), 10)) }

func grouped(digits string) string {
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// count gives a number with the words that agree with it.
func count[N int | int64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return number(n) + " " + many
}

// percent gives a share that never rounds to nothing.
func percent(value float64) string {
	if value != 0 && value > -0.1 && value < 0.1 {
		return fmt.Sprintf("%+.1g%%", value)
	}
	return fmt.Sprintf("%+.1f%%", value)
}

// figures makes two decimal texts easy to read, unless that would make them look equal.
func figures(base, head string) (string, string) {
	if figure(base) == figure(head) && base != head {
		return base, head
	}
	return figure(base), figure(head)
}

// figure groups and rounds decimal text. The JSON and CSV formats keep every digit.
func figure(decimal string) string {
	const places = 4
	if decimal == "" {
		return null
	}
	// With an exponent, a short text can stand for a number of any length.
	value, isNumber := new(big.Rat), strings.Trim(decimal, "-.0123456789") == ""
	if isNumber {
		_, isNumber = value.SetString(decimal)
	}
	whole, fraction, _ := strings.Cut(value.FloatString(places), ".")
	if fraction = strings.TrimRight(fraction, "0"); !isNumber || strings.Trim(whole, "-0")+fraction == "" {
		return decimal
	}
	return joinSet(".", grouped(whole), fraction)
}

// firstLines keeps the first lines and counts the rest, if that saves any.
func firstLines(lines []string, shown int, more string) []string {
	if len(lines) <= shown+1 {
		return lines
	}
	return append(lines[:shown:shown], "and "+number(len(lines)-shown)+more)
}

// some lists the first few items and counts the rest.
func some(items []string) string {
	const shown = 6
	return strings.Join(firstLines(items, shown, " more"), ", ")
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// groupBy gathers the items that have the same key, in the order of each group's first.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, found := index[k]; !found {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

func joinEach[T any](items []T, separator string, text func(T) string) string {
	return strings.Join(each(items, text), separator)
}

func nonEmpty(texts ...string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" })
}

// joinSet joins the parts that are not empty.
func joinSet(separator string, parts ...string) string {
	return strings.Join(nonEmpty(parts...), separator)
}

// place gives file:line, as editors and terminals link it.
func place(file string, line int) string {
	if file == "" || line <= 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}
