package parser

import (
	"fmt"
	"strings"
	"sync"
)

// Names lists the dialects.
func Names() []string {
	var names []string
	for _, d := range dialects() {
		names = append(names, d.Name)
	}
	return names
}

// Lookup returns the dialect with the given name.
func Lookup(name string) (*Dialect, error) {
	for _, d := range dialects() {
		if d.Name == name {
			d.words = sync.OnceValue(func() *vocabulary { return readVocabulary(name) })
			return &d, nil
		}
	}
	return nil, fmt.Errorf("unknown dialect %q: use one of %s", name, strings.Join(Names(), ", "))
}

func dialects() []Dialect {
	return []Dialect{{
		Name:              "postgres",
		GroupPrefersAlias: No, NoAliasInOrder: true,
		WholeRow: true, SetsInSelect: true, KeysGroup: true, NamesCalls: true,
		FailsOnUnusedCTE: Yes, NullsSortHigh: Yes,
		nameBytes: maxNameBytes, valuesPrefix: "column", valuesBase: 1,
		syntax: native | nestedComments | escapeStrings | dollarQuotes | digitGroups | freeOperators | strictCommas,
	}, {
		Name: "duckdb", IgnoresCase: true,
		AliasInSelect: true, AliasInWhere: true, AliasInHaving: true, GroupPrefersAlias: No,
		StructFields: true, WholeRow: true, ImplicitLateral: true, SetsInSelect: true, UsingKeepsPlace: true,
		PlusJoins: true, RenamesDuplicates: true, KeepsSourceCase: true, FailsOnUnusedCTE: No, NullsSortHigh: No,
		valuesPrefix: "col",
		syntax: nestedComments | wideSpaces | escapeStrings | dollarQuotes | digitGroups | hashPositions | keepsCase |
			asciiCase | freeOperators | doubleEquals | bracketLists | structLiterals | lambdas |
			chainedCalls | methodCalls | columnsBeforeCalls | emptyCount |
			trailingCommas | prefixAliases | starModifiers | columnsCalls | fromFirst | qualify |
			fileTables | commaJoins | timeTravel | pivots | pivotStatements,
	}, {
		Name: "snowflake", SwapsCase: true,
		AliasInSelect: true, AliasInWhere: true, AliasInHaving: true, GroupPrefersAlias: No,
		AliasInFrom: true, ImplicitRecursion: true, RepeatsCTEs: true, PivotKeepsQuotes: true,
		valuesPrefix: "column", valuesBase: 1,
		syntax: slashComments | backslashes | dollarQuotes | dollarPositions | identifierCalls |
			variantPaths | bracketLists | lambdas | typedLambdas |
			trailingCommas | selectTop | starModifiers | qualify | connectBy | minus |
			commaJoins | bareJoins | matchConditions | shortSamples | timeTravel | pivots,
	}, {
		Name: "bigquery", IgnoresCase: true,
		AliasInHaving: true, GroupPrefersAlias: Yes,
		StructFields: true, WholeRow: true, UnnestOpens: true, PathsInFrom: true,
		NullsSortHigh: No,
		valuesPrefix:  "column", valuesBase: 1,
		syntax: hashComments | wideSpaces | backticks | backslashes | tripleQuotes | keepsCase |
			bracketLists | angleTypes | typedConstructors | intervalExpressions | lambdas | chainedCalls |
			trailingCommas | starModifiers | fromFirst | pipes | qualify | setQuantifiers |
			tablePaths | commaJoins | bareJoins | timeTravel | pivots,
	}, {
		Name: "databricks", IgnoresCase: true,
		AliasInSelect: true, AliasInHaving: true, GroupPrefersAlias: No,
		StructFields: true, UnnestOpens: true, SetsInSelect: true, SubqueryAsRow: true,
		NullsSortHigh: No,
		valuesPrefix:  "col", valuesBase: 1,
		syntax: nestedComments | continuedComments | wideSpaces | backticks | backslashes | dollarQuotes | digitNames |
			keepsCase | softKeywords | identifierCalls | doubleEquals | sparkOperators | jsonPaths | angleTypes | lambdas | columnsBeforeCalls |
			namedTuples | starModifiers | fromFirst | pipes | qualify | minus | hiveClauses |
			commaJoins | bareJoins | timeTravel | pivots,
	}, {
		Name: "redshift", IgnoresCase: true,
		AliasInSelect: true, AliasInWhere: true, AliasInHaving: true, GroupPrefersAlias: No,
		StructFields: true, PathsInFrom: true, NamesCalls: true, PlusJoins: true,
		NullsSortHigh: Yes,
		nameBytes:     127, valuesPrefix: "column", valuesBase: 1,
		syntax: nestedComments | backslashes | escapeStrings | dollarQuotes | freeOperators | convertCasts |
			trailingCommas | selectTop | starModifiers | qualify | connectBy | minus | pivots,
	}, {
		Name: "trino", IgnoresCase: true,
		NoAliasInGroup: true,
		StructFields:   true, UnnestOpens: true, UsingTakesColumns: true, SubqueryAsRow: true,
		FailsOnUnusedCTE: Yes, NullsSortHigh: No,
		valuesPrefix: "_col",
		syntax:       dollarQuotes | digitGroups | angleTypes | lambdas | strictCommas | groupByAuto | timeTravel,
	}}
}
