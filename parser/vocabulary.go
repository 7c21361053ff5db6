package parser

import (
	"embed"
	"strconv"
	"strings"
)

// A file in words/ is a list of sections: a [heading], then entries. Lines that start with # are comments. A dialect's
// vocabulary is common.txt and then its own file, where a later entry for a function replaces an earlier one.
//
//go:embed words/*.txt
var wordFiles embed.FS

// vocabulary is the words that mean something in a dialect. It is read on first use and never changed.
type vocabulary struct {
	keywords  map[string]wordClass
	functions map[string]FuncKind
	// columns are those that a function in FROM gives.
	columns map[string][]string
	// slots are the arguments of a function that are keywords.
	slots map[string][]slot
	// types maps an alias to its type's one spelling.
	types map[string]string
	// synonyms does the same for functions.
	synonyms map[string]string
}

// wordClass is the set of roles that a word has.
type wordClass uint16

const (
	reservedWord wordClass = 1 << iota // never a column's name without quotes
	clauseWord                         // never an alias without AS
	notCalled                          // never a function's name
	joinWord                           // can come before JOIN
	matchWord                          // an operator like LIKE
	bareCall                           // a function called without brackets
	structCall                         // a function whose result holds the names of its arguments
	lambdaCall                         // a function whose second argument is a lambda
	readerCall                         // a table function that takes options as name = e
	timeUnit
	pseudoColumn
)

// slot is an argument that is a keyword. It is written name:place, with /count if only calls with so many arguments
// have it, or with ? if a column can stand there too.
type slot struct {
	place, count int
	orColumn     bool
}

func readVocabulary(dialect string) *vocabulary {
	v := &vocabulary{
		keywords:  make(map[string]wordClass, 256),
		functions: make(map[string]FuncKind, 1024),
		columns:   map[string][]string{},
		slots:     map[string][]slot{},
		types:     map[string]string{},
		synonyms:  map[string]string{},
	}
	for _, name := range [...]string{"common", dialect} {
		text, err := wordFiles.ReadFile("words/" + name + ".txt")
		if err != nil {
			panic(err)
		}
		var add func(line string)
		for line := range strings.Lines(string(text)) {
			switch line = strings.TrimSpace(line); {
			case line == "" || line[0] == '#':
			case line[0] == '[':
				add = v.section(strings.Trim(line, "[]"))
			default:
				add(line)
			}
		}
	}
	return v
}

// section returns the function that reads the lines under a heading.
func (v *vocabulary) section(heading string) func(line string) {
	each := func(add func(entry string)) func(string) {
		return func(line string) {
			for entry := range strings.FieldsSeq(line) {
				add(entry)
			}
		}
	}
	classes := map[string]wordClass{
		"reserved": reservedWord, "clauses": clauseWord, "not called": notCalled, "joins": joinWord,
		"pattern operators": matchWord, "called without brackets": bareCall, "structs": structCall,
		"lambdas": lambdaCall, "readers": readerCall, "units": timeUnit, "pseudo-columns": pseudoColumn,
	}
	if class, ok := classes[heading]; ok {
		return each(func(word string) { v.keywords[word] |= class })
	}
	kinds := map[string]FuncKind{
		"scalar": Scalar, "aggregate": Aggregate, "set-returning": SetReturning, "volatile": Volatile, "clock": Clock,
		"scalar or aggregate": ScalarOrAggregate,
	}
	if kind, ok := kinds[heading]; ok {
		return each(func(name string) { v.functions[name] = kind })
	}
	switch heading {
	case "keyword arguments":
		return each(v.addSlot)
	case "columns":
		return func(line string) {
			names, columns, _ := strings.Cut(line, " = ")
			each(func(name string) { v.columns[name] = strings.Fields(columns) })(names)
		}
	case "types":
		return addAliases(v.types)
	case "synonyms":
		return addAliases(v.synonyms)
	}
	panic("unknown section " + heading)
}

// addAliases returns the function that reads lines of the form spelling = alias, alias.
func addAliases(spellings map[string]string) func(line string) {
	return func(line string) {
		spelling, aliases, _ := strings.Cut(line, " = ")
		for alias := range strings.SplitSeq(aliases, ", ") {
			spellings[alias] = spelling
		}
	}
}

func (v *vocabulary) addSlot(entry string) {
	entry, orColumn := strings.CutSuffix(entry, "?")
	name, numbers, _ := strings.Cut(entry, ":")
	place, count, _ := strings.Cut(numbers, "/")
	s := slot{orColumn: orColumn}
	s.place, _ = strconv.Atoi(place)
	s.count, _ = strconv.Atoi(count)
	v.slots[name] = append(v.slots[name], s)
}

// spellType returns the one spelling of a type's name and of its bracketed arguments. A spelling in the list of types
// can hold default arguments, and an alias that ends in (*) is one whose arguments the warehouse ignores.
func (v *vocabulary) spellType(name, arguments string) (string, string) {
	if spelling, ok := v.types[name+"(*)"]; ok {
		return spelling, ""
	}
	spelling, ok := v.types[name]
	if !ok {
		spelling = name
	}
	if arguments == "" {
		return spelling, ""
	}
	name, _, _ = strings.Cut(spelling, "(")
	if name == "numeric" && !strings.Contains(arguments, ",") {
		arguments = strings.TrimSuffix(arguments, ")") + ",0)"
	}
	return name, arguments
}
