package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/branch"
	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// findFunctions gathers the functions that the project creates, in its run hooks and its functions folder.
func (p *Project) findFunctions(entries []*entry) {
	p.Functions, p.functionPlaces, p.functionReads = map[string]string{}, map[string]Relation{}, map[string][]reference{}
	for _, pkg := range p.packages {
		// What is reached now must not be remembered, since the functions are not yet part of it.
		early := newReaches(pkg)
		for _, hook := range pkg.runHooks() {
			pkg.findHookFunctions(hook.Text, early)
		}
	}
	for _, each := range entries {
		if each.role == "function" {
			p.addFunctionFile(each, entries)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Functions)) {
		p.functionUnits = append(p.functionUnits, &unit{name: name, value: p.Functions[name]})
	}
	// A function changes with those that it calls.
	for _, function := range p.functionUnits {
		for called := []*unit{function}; ; {
			known := len(called)
			for _, each := range called {
				called = addNew(called, p.functionsIn(each.value)...)
			}
			if len(called) == known {
				for _, each := range called[1:] {
					p.Functions[function.name] += each.value
				}
				break
			}
		}
	}
	for _, function := range p.functionUnits {
		function.value = p.Functions[function.name]
	}
}

func (p *Project) addFunctionFile(e *entry, entries []*entry) {
	name, target := e.stem(), p.loader.options.Target
	reached, returns := newReaches(e.pkg).ofCode(e.file.code()), ""
	definition := newDigester().digest(reached.logic)
	settings := e.pkg.projectConfig("function", e.fqn(name))
	for _, other := range entries {
		if other.role != propertiesRole {
			continue
		}
		for _, written := range other.properties.root.Get("functions").List() {
			if written.Get("name").String() == name {
				definition = definition.yaml(written.Get("arguments"), written.Get("returns"))
				settings = settings.with(e.pkg.layerOf(written))
				returns = "returns " + cmp.Or(text(settings.get("type")), "scalar") + " "
			}
		}
	}
	place := Relation{cmp.Or(text(settings.get("database")), target.Database), cmp.Or(text(settings.get("schema")), target.Schema),
		cmp.Or(text(settings.get("alias")), name)}
	p.functionPlaces[name] = place
	for _, key := range addNew([]string{name}, place.Identifier) {
		p.functionReads[strings.ToLower(key)] = reached.references
		p.Functions[strings.ToLower(key)] += e.file.text + "\n-- " + returns + definition.digest(settings.digest()).sum().hex() + "\n"
	}
}

// findHookFunctions renders a run hook on every path. Where that is not exact, each function that the hook's macros
// spell out depends on all of them.
func (pkg *dbtPackage) findHookFunctions(hook string, early *reaches) {
	p, code := pkg.project, pkg.project.loader.snippet(hook)
	var written []string
	for _, each := range early.closure(&unit{code: code}) {
		if each.code != nil && createsFunction(each.code.text) {
			written = append(written, each.code.text)
		}
	}
	if written == nil {
		return
	}
	reached, exact := early.ofCode(code), true
	scripts, complete := branch.Explore(maxPaths, func(path *branch.Path) string {
		s := pkg.newSession(nil, executing, path)
		s.collecting, s.absent = true, reached.absent
		output, err := s.render(code)
		abandonIfSpent(path, err)
		if exact = exact && err == nil && s.opaque == nil; err != nil {
			return strings.Join(s.statements, ";\n")
		}
		return strings.Join(append(s.statements, spellOutput(output, s.consumed)), ";\n")
	})
	for answers, script := range scripts.Reduce(func(a, b string) bool { return a == b }).Leaves {
		p.addDefinitions(script, branch.Describe(answers), reached.references)
	}
	if !exact || !complete {
		for _, text := range written {
			p.addDefinitions(text, "", reached.references)
		}
		for _, script := range scripts.Leaves {
			p.addDefinitions(script, reached.logic.hex(), reached.references)
		}
	}
}

func createsFunction(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "create") && (strings.Contains(text, "function") || strings.Contains(text, "aggregate") ||
		strings.Contains(text, " macro "))
}

// addDefinitions splits a script at each statement that creates a function. One that holds a query may read any of
// the nodes that its hook refers to.
func (p *Project) addDefinitions(script, condition string, references []reference) {
	statement := regexp.MustCompile(`(?i)\bcreate\s+(?:\w+\s+){0,5}?(?:function|macro|aggregate)\s+(?:function\s+)?(?:if\s+not\s+exists\s+)?((?:\{\{.*?\}\}|[^({])+)\(`)
	matches := statement.FindAllStringSubmatchIndex(script, -1)
	for i, match := range matches {
		end := len(script)
		if i+1 < len(matches) {
			end = matches[i+1][0]
		}
		qualified := script[match[2]:match[3]]
		name := strings.ToLower(strings.Trim(qualified[strings.LastIndex(qualified, ".")+1:], "\"` \t\n"))
		if definition := strings.TrimSpace(script[match[0]:end]) + "\n-- " + condition + "\n"; isPlainName(name) && !strings.Contains(p.Functions[name], definition) {
			if p.Functions[name] += definition; len(references) > 0 && mentionsAny(strings.ToLower(definition), []string{"from", "join"}) {
				p.functionReads[name] = addNew(p.functionReads[name], references...)
				p.Functions[name] += fmt.Sprintln(references)
			}
		}
	}
}

// functionsIn lists the project's functions that a text names.
func (p *Project) functionsIn(text string) []*unit {
	if len(p.functionUnits) == 0 {
		return nil
	}
	text = strings.ToLower(text)
	var named []*unit
	for _, function := range p.functionUnits {
		for rest, found := text, true; found; {
			var before string
			before, rest, found = strings.Cut(rest, function.name)
			if found && (before == "" || !isWordByte(before[len(before)-1])) && (rest == "" || !isWordByte(rest[0])) {
				named, found = append(named, function), false
			}
		}
	}
	return named
}

// function is function(), which names a function of the functions folder.
func (s *session) function(state *jinja.State, args jinja.Args) (jinja.Value, error) {
	target, err := newReference("ref", args, state.Str)
	if err != nil {
		return nil, err
	}
	run := s.pkg.project.loader.options.Target
	return s.pkg.project.relation(nil, cmp.Or(s.pkg.project.functionPlaces[target.name], Relation{run.Database, run.Schema, target.name})), nil
}
