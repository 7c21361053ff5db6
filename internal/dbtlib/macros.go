package dbtlib

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// macroFiles holds a file for each dispatch prefix. The macro `default__x` also stands for the `x` that dispatches to
// it, and lends that its parameters. The SQL has the tokens that dbt's adapters give, since validation runs it.
//
//go:embed macros/*.sql
var macroFiles embed.FS

// uncomputedMacros names the rest of the `dbt` namespace, one a line: what builds, alters and lists relations.
//
//go:embed macros/uncomputed.txt
var uncomputedMacros string

// notComputedFunction is the global through which such a macro gives an Unknown.
const notComputedFunction = "_not_computed"

// Macro returns a macro of the `dbt` namespace (dateadd, postgres__dateadd, test_unique), or nil.
func (a *Adapter) Macro(name string) *jinja.Macro {
	a.macrosOnce.Do(a.loadMacros)
	if m, ok := a.macros[name]; ok {
		return m
	}
	if prefix, base, ok := strings.Cut(name, "__"); ok && slices.Contains(a.Prefixes, prefix) {
		if m := a.macros[base]; m != nil && m.File == uncomputedFile {
			return m
		}
	}
	return nil
}

const uncomputedFile = "dbt"

func (a *Adapter) loadMacros() {
	a.macros = make(map[string]*jinja.Macro, 400)
	write := func(file, name, parameters, result string) {
		text := "{% macro " + name + "(" + parameters + ") %}{{ return(" + result + ") }}{% endmacro %}"
		a.macros[name] = jinja.NewMacro(file, jinja.Block{Kind: "macro", Name: name, Text: text, Line: 1})
	}
	for name := range strings.FieldsSeq(uncomputedMacros) {
		write(uncomputedFile, name, "", notComputedFunction+"('the macro "+name+"', varargs, kwargs, caller)")
	}
	for _, prefix := range slices.Backward(a.Prefixes) {
		file := "macros/" + prefix + ".sql"
		source, _ := macroFiles.ReadFile(file)          // a test loads and
		blocks, _ := jinja.Blocks(file, string(source)) // parses them all
		for _, block := range blocks {
			a.macros[block.Name] = jinja.NewMacro("dbt/"+file, block)
			if name, ok := strings.CutPrefix(block.Name, "default__"); ok {
				parameters, arguments := signature(block)
				write("dbt/"+file, name, parameters, fmt.Sprintf("adapter.dispatch('%s', 'dbt')(%s)", name, arguments))
			}
		}
	}
}

// signature returns a macro's parameters as written, and their names. Only the comma between two has a space after it.
func signature(block jinja.Block) (parameters, names string) {
	head, _, _ := strings.Cut(block.Text, "%}")
	parameters = head[strings.IndexByte(head, '(')+1 : strings.LastIndexByte(head, ')')]
	list := strings.Split(parameters, ", ")
	for i, parameter := range list {
		list[i], _, _ = strings.Cut(parameter, "=")
	}
	return parameters, strings.Join(list, ", ")
}
